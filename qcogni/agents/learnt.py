"""What an agent has learnt, as plain values and named arrays, and the way back.

Only knowledge is kept: cost-to-go and all workspace follow from it. Compiled code checks no bounds, so
`learner_from` checks everything that it is given.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from qcogni.agents.learner import Learner
from qcogni.agents.loops import EPISODE
from qcogni.agents.memory import Memory
from qcogni.agents.q_table import QTable
from qcogni.agents.settings import Ending
from qcogni.errors import InputError

Arrays = Mapping[str, NDArray[Any]]

_Hex = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{1,32}$")]
_MEMORY = ("count", "cost", "squares", "successor", "hits", "untried")
_DAMAGED = "The saved agent is damaged, or was made for another environment: {}."
_LARGEST = 2**53  # of any count or amount, so that no sum of them overflows


class Progress(msgspec.Struct):
    """How far training has come."""

    train_seconds: Annotated[float, msgspec.Meta(ge=0, le=1e12)]
    ending: Ending | None
    epsilon: Annotated[float, msgspec.Meta(ge=0, le=1)]
    quiet: Annotated[int, msgspec.Meta(ge=0, le=_LARGEST)]
    explored: bool  #: in the last episode
    generators: tuple[_Hex, _Hex]  #: each one's position in its sequence

    @classmethod
    def of(
        cls, learner: Learner, rngs: Sequence[np.random.Generator], seconds: float, ending: Ending | None
    ) -> "Progress":
        status = learner.status[0]
        first, second = (f"{rng.bit_generator.state['state']['state']:x}" for rng in rngs)
        explored = bool(status["tried_before"] != learner.memory.tally[0]["tried"])
        return cls(seconds, ending, float(status["epsilon"]), int(status["quiet"]), explored, (first, second))

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> "Progress":
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            raise InputError(_DAMAGED.format(error)) from error

    def resume(self, learner: Learner, rngs: Sequence[np.random.Generator]) -> None:
        learner.status["epsilon"], learner.status["quiet"] = self.epsilon, self.quiet
        learner.status["tried_before"] = -1 if self.explored else 0
        for rng, position in zip(rngs, self.generators, strict=True):
            state = dict(rng.bit_generator.state)
            rng.bit_generator.state = state | {"state": state["state"] | {"state": int(position, 16)}}


def arrays_of(learner: Learner, episodes: NDArray[np.void]) -> dict[str, NDArray[Any]]:
    used = np.flatnonzero(learner.q.keys >= 0)
    used = used[learner.q.keys[used].argsort()]
    return {
        **{f"move_{name}": getattr(learner.memory, name).copy() for name in _MEMORY},
        "q_keys": learner.q.keys[used],
        "q_values": learner.q.q[used],
        "tried": learner.tried.copy(),
        "worked": learner.worked.copy(),
        **{f"episode_{name}": episodes[name].copy() for name in EPISODE.names or ()},
    }


def episodes_from(arrays: Arrays) -> NDArray[np.void]:
    episodes = np.zeros(_length(arrays, "episode_steps"), EPISODE)
    for name in EPISODE.names or ():
        episodes[name] = _like(episodes[name], arrays, f"episode_{name}")
    _require(_within(episodes["steps"], 0) and _within(episodes["return"]), "an episode is out of range")
    return episodes


def learner_from(untrained: Learner, arrays: Arrays, budget_bytes: int) -> Learner:
    """A learner with the shapes and rules of ``untrained``, and the knowledge in ``arrays``."""
    tried, worked = _like(untrained.tried, arrays, "tried"), _like(untrained.worked, arrays, "worked")
    _require(_within(tried, 0) and _within(worked, 0) and (worked <= tried).all(), "its tries do not add up")

    rows, actions = _length(arrays, "q_keys"), len(untrained.worth)
    keys = _like(np.empty(rows, np.int64), arrays, "q_keys")
    q = _like(np.empty((rows, actions), np.float32), arrays, "q_values")
    _require((keys >= 0).all() and (np.diff(keys) > 0).all(), "its Q-table's keys are out of order")
    _require(not np.isinf(q).any(), "a Q-value is infinite")
    table = QTable(keys, q, np.array([rows])).with_room(0, budget_bytes) if rows else QTable.blank(1, actions)
    _require(table is not None, "its Q-table is over the memory budget")
    return untrained._replace(q=table, memory=_memory(untrained.memory, arrays), tried=tried, worked=worked)  # type: ignore[arg-type]


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise InputError(_DAMAGED.format(fault))


def _memory(like: Memory, arrays: Arrays) -> Memory:
    memory = Memory.blank(*like.successor.shape)
    for name in _MEMORY:
        getattr(memory, name)[...] = _like(getattr(like, name), arrays, f"move_{name}")
    places, actions = memory.count.shape
    known = memory.successor >= 0
    _require(_within(memory.successor, -1, places - 1), "a move leads off the map")
    _require(_within(memory.untried, -1, (1 << actions) - 1), "an untried action does not exist")
    _require(_within(memory.cost) and _within(memory.squares, -1, 1e300), "a move's cost is out of range")
    _require(
        _within(memory.hits, 0)
        and np.array_equal(known, memory.hits > 0)
        and (known[..., :-1] >= known[..., 1:]).all()
        and np.array_equal(memory.hits.sum(axis=2), memory.count)
        and not memory.count[memory.untried < 0].any(),
        "its moves do not add up",
    )
    memory.tally["seen"], memory.tally["open"] = (memory.untried >= 0).sum(), (memory.untried > 0).sum()
    return memory


def _length(arrays: Arrays, name: str) -> int:
    _require(name in arrays and arrays[name].ndim == 1, f"{name} is missing or has the wrong shape")
    return len(arrays[name])


def _like(model: NDArray[Any], arrays: Arrays, name: str) -> NDArray[Any]:
    _require(name in arrays, f"{name} is missing")
    found = arrays[name]
    _require((found.shape, found.dtype) == (model.shape, model.dtype), f"{name} has the wrong shape or type")
    return np.array(found, order="C")


def _within(array: NDArray[Any], least: float = -_LARGEST, most: float = _LARGEST) -> bool:
    return bool(((array >= least) & (array <= most)).all())
