"""What an environment tells a learner: its variables, its sub-goals, and what can be seen at each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

MOST_ACTIONS = 62  #: the actions in a state are the bits of one integer


@dataclass(frozen=True)
class SubGoal:
    """An event that the agent works towards."""

    name: str
    at_target: str | None = None  #: the state variable that is true at its target place, if it has one


@dataclass(frozen=True)
class Task:
    """The variables of one step, all of them true or false."""

    title: str
    state: tuple[str, ...]  #: known before the step
    actions: tuple[str, ...]  #: one flag per action, in the action space's order
    goals: tuple[SubGoal, ...]  #: known after the step, in the order in which they must happen
    labels: Mapping[str, str]  #: each variable in plain language
    places: int  #: how many values ``Sight.place`` and ``Sight.target`` can take
    reward_unit: str
    discount: float  #: the discount rate that suits these rewards
    random: bool = False  #: whether one move can have different outcomes or costs

    @property
    def goal_names(self) -> tuple[str, ...]:
        return tuple(goal.name for goal in self.goals)

    @property
    def has_targets(self) -> bool:
        """If not, a `Sight`'s place is the whole state, and its target an extra one that stands for success."""
        return self.goals[0].at_target is not None

    @property
    def variables(self) -> tuple[str, ...]:
        return self.state + self.actions + self.goal_names

    @property
    def tiers(self) -> tuple[tuple[str, ...], ...]:
        """Time order: the state and the randomly chosen action, then each sub-goal in turn."""
        return (self.state + self.actions, *((name,) for name in self.goal_names))

    @property
    def contexts(self) -> int:
        """How many combinations of the state variables there are."""
        return 1 << len(self.state)

    def state_values(self, context: int) -> dict[str, int]:
        """Unpack ``Sight.context``."""
        return {name: context >> bit & 1 for bit, name in enumerate(self.state)}


class Sight(NamedTuple):
    """All that an agent is told about a state. It says nothing of where an action leads."""

    state: int  #: the state's id
    context: int  #: bit ``i`` is the value of ``Task.state[i]``
    actions: int  #: bit ``a`` is set if action ``a`` exists here
    goal: int  #: index of the first sub-goal that is not yet achieved
    place: int  #: where the agent is
    target: int  #: where that sub-goal can be achieved
