"""A taxi on a street map."""

from collections.abc import Collection

import numpy as np

from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips
from qcogni.envs.base import WorldEnv
from qcogni.envs.task import MOST_ACTIONS
from qcogni.envs.world import World, taxi_task
from qcogni.errors import InputError

MISUSE_M = 500.0  #: what an action that does nothing costs, in metres of driving
_MOST_EXITS = MOST_ACTIONS - 2


class StreetTaxiEnv(WorldEnv):
    """Drive to a passenger, pick them up, drive to their destination and drop them off.

    Actions: ``exit_1`` ... ``exit_k`` take a junction's streets clockwise from north; ``pickup``; ``dropoff``.

    Rewards, in metres: minus the street's length for a move, 0 for a pickup or dropoff that works, and minus
    `MISUSE_M` for one that does not, or for an exit that the junction lacks. A ``closed`` street looks like
    any other, and costs as much, but the taxi turns back and ends where it began.

    Starts: one of ``trips``, or any two junctions if there are none. TLC does not record where a taxi came
    from, so each trip's taxi begins at a junction drawn with ``seed``.

    Endings: terminated on delivery; truncated after twice as many steps as there are junctions, which is
    enough for any trip.
    """

    def __init__(
        self, streets: StreetMap, trips: Trips | None = None, *, seed: int = 0, closed: Collection[int] = ()
    ) -> None:
        self.streets, self.closed = streets, frozenset(closed)
        places = streets.junctions
        exits = np.diff(streets.first_exit).astype(np.int64)
        moves = int(exits.max())
        if moves > _MOST_EXITS:
            junction = streets.node_ids[exits.argmax()]
            raise InputError(f"Junction {junction} has {moves} exits. The most allowed is {_MOST_EXITS}.")
        slot = np.arange(streets.streets) - streets.first_exit[streets.tail]
        next_place = np.repeat(np.arange(places), moves).reshape(places, moves, 1)
        is_closed = np.isin(np.arange(streets.streets), list(closed))
        next_place[streets.tail, slot, 0] = np.where(is_closed, streets.tail, streets.head)
        cost = np.full((places, moves), MISUSE_M)
        cost[streets.tail, slot] = streets.length_m

        starts = np.empty((trips.kept if trips else 0, 3), dtype=np.int64)
        if trips:
            starts[:, 0] = np.random.default_rng([seed, places]).integers(places, size=trips.kept)
            starts[:, 1:] = trips.table[["origin", "destination"]]
        names = {f"exit_{n}": f"Take exit {n}" for n in range(1, moves + 1)}
        super().__init__(
            taxi_task(streets.name, names, places, reward_unit="metres", discount=1.0),
            World(
                next_place,
                np.ones(next_place.shape),
                cost,
                exits,
                np.zeros(places, dtype=bool),
                starts,
                boarding_reward=0.0,
                delivery_reward=0.0,
                misuse_reward=-MISUSE_M,
                step_limit=max(200, 2 * places),
            ),
        )

    def street(self, junction: int, action: int) -> int | None:
        """The street that ``action`` takes from ``junction``, or None if it takes none."""
        return (
            int(self.streets.first_exit[junction]) + action if action < self.world.exits[junction] else None
        )
