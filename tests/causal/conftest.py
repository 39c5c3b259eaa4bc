import numpy as np
import pytest

from qcogni.causal.constraints import Constraints
from qcogni.causal.patterns import Patterns

STATE = ("here", "there", "holding")
ACTIONS = ("left", "right", "up", "take", "drop")


@pytest.fixture(scope="session")
def gates():
    """One-hot actions and two rare AND gates: here, take -> taken; there, holding, drop -> done."""

    def sample(size=20_000, seed=0):
        rng = np.random.default_rng(seed)
        holding = rng.random(size) < 0.4
        here, there = (rng.random(size) < 0.1) & ~holding, rng.random(size) < 0.1
        action = np.eye(len(ACTIONS), dtype=bool)[rng.integers(len(ACTIONS), size=size)]
        taken, done = here & action[:, 3], there & holding & action[:, 4]
        rows = np.column_stack([here, there, holding, action, taken, done])
        return Patterns.from_rows((*STATE, *ACTIONS, "taken", "done"), rows)

    return sample


@pytest.fixture(scope="session")
def time_order():
    return Constraints(tiers=(STATE + ACTIONS, ("taken",), ("done",)))


@pytest.fixture(scope="session")
def true_edges():
    return {("here", "taken"), ("take", "taken"), ("there", "done"), ("holding", "done"), ("drop", "done")}


@pytest.fixture(scope="session")
def weather():
    """Season (3 levels) confounds rain and slow (3 levels); slow causes late; coin is unrelated."""
    rng = np.random.default_rng(0)
    size = 8000
    season = rng.integers(3, size=size)
    rain = rng.random(size) < np.array([0.1, 0.7, 0.3])[season]
    slow = rng.binomial(2, np.array([0.2, 0.6, 0.1])[season] + 0.25 * rain)
    late = rng.random(size) < np.array([0.1, 0.3, 0.8])[slow]
    rows = np.column_stack([season, rain, slow, late, rng.integers(2, size=size)])
    return Patterns.from_rows(("season", "rain", "slow", "late", "coin"), rows)
