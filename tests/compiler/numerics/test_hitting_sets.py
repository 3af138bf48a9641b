"""Minimum hitting sets, against a mixed-integer program."""

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from prefdsl.compiler.numerics.hitting_sets import Held, HittingSet


@pytest.mark.parametrize("seed", range(2))
def test_the_lightest_cover_equals_a_mixed_integer_program(seed):
    generator = np.random.default_rng(seed)
    cores = np.array([generator.permutation(22) < 4 for _ in range(500)])
    weights = generator.integers(1, 1 + 2 * (seed % 2), 22, endpoint=True)

    def check(kept):
        broken = ~np.isin(np.arange(22), kept)
        missed = cores[~(cores & broken).any(axis=1)]
        return np.flatnonzero(missed[0]) if len(missed) else Held(broken)

    fewest = HittingSet(weights, check, lambda: None)
    fewest.improve(int(weights.sum()))
    cover = LinearConstraint(cores, 1)
    expected = milp(weights, integrality=np.ones(22), bounds=Bounds(0, 1), constraints=cover).fun
    assert fewest.weight(fewest.best) == round(expected)
