"""Streets that close and reopen under a trained agent, which is not told."""

import copy
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcogni.agents.agent import Agent
from qcogni.agents.loops import DECISION
from qcogni.city.streets import StreetMap
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.world import State
from qcogni.routing.drives import Drive, drive
from qcogni.routing.names import streets_from

#: Where catching up gives up. Only an agent that has lost sharing comes near it.
MOST_STEPS = 20_000_000


@dataclass(frozen=True, eq=False)
class Adjustment:
    """An agent that has caught up with a changed map, and what that took."""

    env: StreetTaxiEnv
    agent: Agent
    first_drive: Drive  #: the trip that it set out on knowing nothing of the change
    first_steps: int
    steps: int  #: of that drive, and of practising each trip that then failed
    settled: bool  #: False if it ran out of steps
    reopened: bool

    @property
    def closures_met(self) -> int:
        """On the first drive."""
        taken = self.first_drive.decisions[["place", "action"]][: self.first_steps].tolist()
        return len({self.env.street(*move) for move in taken} & self.env.closed)


def both_ways(streets: StreetMap, street: int) -> frozenset[int]:
    """``street``, and the one that runs back between the same junctions if there is one."""
    back = (
        other
        for other in streets_from(streets, streets.head[street])
        if streets.head[other] == streets.tail[street]
    )
    return frozenset([street, *back])


def adjust(agent: Agent, env: StreetTaxiEnv, closed: Collection[int], start: State) -> Adjustment:
    """Let a copy of ``agent``, which knows ``env``, carry on with only the ``closed`` streets closed.

    It finds a closure by driving into it. Of a street that has reopened it is told only to forget what it
    knew. It drives ``start`` first, and then those of the environment's trips that it can no longer deliver.
    """
    streets, agent = env.streets, agent.copy()
    changed = StreetTaxiEnv(streets, closed=closed)
    changed.world = changed.world._replace(starts=env.world.starts)
    reopened = env.closed - changed.closed
    for street in reopened:
        junction = int(streets.tail[street])
        agent.forget(junction, street - int(streets.first_exit[junction]))
    steps_before = agent.env_steps
    first_drive = _learning_drive(agent, changed, start)
    first_steps = agent.env_steps - steps_before
    settled = _catch_up(agent, changed, np.vstack([[start], env.world.starts]), steps_before + MOST_STEPS)
    return Adjustment(
        changed, agent, first_drive, first_steps, agent.env_steps - steps_before, settled, bool(reopened)
    )


def _learning_drive(agent: Agent, env: StreetTaxiEnv, start: State) -> Drive:
    env = copy.copy(env)  # stepping changes an environment, and this one may be shared
    lived = agent.learn_episode(env, options={"start": start})
    decisions = np.array(
        [(s.sight.place, s.sight.goal, s.sight.context, s.sight.actions, s.action, s.rule) for s in lived],
        DECISION,
    )
    worth = np.reshape([step.worth for step in lived], (-1, len(env.task.actions)))
    delivered = bool(agent.episodes["delivered"][-1])
    if not delivered:  # end with what it makes of the place where it stopped
        last = next(drive(agent, env, env.state))
        decisions, worth = np.append(decisions, last.decisions[:1]), np.vstack([worth, last.worth[:1]])
    return Drive(env, start.passenger, start.destination, delivered, decisions, worth)


def _catch_up(agent: Agent, env: StreetTaxiEnv, starts: NDArray[np.int64], last_step: int) -> bool:
    """A trip that is delivered without meeting a closure would teach nothing, so it is not driven."""
    if agent.learner.memory.tally[0]["open"]:  # a forgotten street lay beyond the first drive's reach
        agent.practise(env, starts, most_steps=last_step - agent.env_steps)
    while True:
        steps_before = agent.env_steps
        for start in starts[~agent.score(env, starts)["delivered"]]:
            if agent.env_steps >= last_step:
                return False
            now = next(drive(agent, env, start))
            if not (now.delivered or now.unreachable):
                agent.practise(env, start[None], most_steps=last_step - agent.env_steps)
        if agent.env_steps == steps_before:
            return True
