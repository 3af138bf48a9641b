"""The batched dual simplex method, against `linprog`."""

import numpy as np
import pytest
from scipy.optimize import linprog

from prefdsl.compiler.numerics.sparse_simplex import SparseSimplex
from prefdsl.compiler.settings import Settings


@pytest.mark.parametrize("seed", range(4))
def test_the_simplex_method_equals_linprog(seed):
    rng = np.random.default_rng(seed)
    shared, own, last = (
        1.0 * rng.integers(-1, 2, size) for size in [(24, 12), (20, 2, 24), (20, 14)]
    )
    shared += rng.random(shared.shape) < 0.15
    bounds = 1.0 * (rng.random((20, 25)) < 0.3)
    bounds[:, -1] = 1
    found = SparseSimplex(shared, Settings()).solve(own, last, bounds)
    for program, (solution, mix) in enumerate(zip(found.solutions, found.multipliers, strict=True)):
        rows = np.vstack([np.hstack([shared, own[program].T]), last[program]])
        solution, mix = solution.round(), mix.round()
        if linprog(np.zeros(14), -rows, -bounds[program]).status == 0:
            assert min(*solution, *(rows @ solution - bounds[program])) >= 0
        else:
            assert min(*mix, *(-mix @ rows)) >= 0 < mix @ bounds[program]
