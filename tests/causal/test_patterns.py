from collections import Counter

import numpy as np
import pytest

from qcogni.causal.patterns import Patterns
from qcogni.errors import InputError


@pytest.mark.parametrize("levels", [(2, 2, 2), (2, 5, 3), (200, 200, 200), (2,) * 70])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_collapsing_counts_every_row(levels, dtype):
    rows = np.random.default_rng(0).integers(levels, size=(3000, len(levels))).astype(dtype)
    patterns = Patterns.from_rows([f"v{i}" for i in range(len(levels))], np.asfortranarray(rows))
    assert dict(zip(map(tuple, patterns.rows), patterns.counts, strict=True)) == Counter(map(tuple, rows))
    assert (patterns.levels, patterns.total, patterns.count({})) == (levels, 3000, 3000)
    assert patterns.count({"v2": 1, "v0": 0}) == ((rows[:, 2] == 1) & (rows[:, 0] == 0)).sum()


def test_levels_that_never_occur_can_be_declared():
    patterns = Patterns.from_rows("ab", np.array([[True, False], [True, False]]), levels=(2, 3))
    assert patterns.crosstab("ab").tolist() == [[0, 0, 0], [2, 0, 0]]


@pytest.mark.parametrize(
    ("names", "rows", "levels", "message"),
    [
        ("aa", [[0, 1]], None, "a is repeated"),
        ("ab", [[0, 1, 0]], None, "each of 2 variables"),
        ("ab", np.zeros((0, 2), dtype=int), None, "no rows"),
        ("ab", [[0.5, 1]], None, "whole numbers"),
        ("ab", [[0, -1]], None, "b has a negative level"),
        ("ab", [[0, 256]], None, "b has 257 levels"),
        ("ab", [[0, 3]], (2, 3), "b has 3 levels, but a row holds level 3"),
        ("ab", [[0, 1]], (2,), "levels for each of 2"),
    ],
)
def test_bad_rows_are_refused(names, rows, levels, message):
    with pytest.raises(InputError, match=message):
        Patterns.from_rows(names, np.array(rows), levels)
