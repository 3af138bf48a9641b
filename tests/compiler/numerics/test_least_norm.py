"""The float proposals of least-norm programming, against its exact answers."""

import numpy as np
import pytest

from prefdsl.compiler.numerics.exact.least_norm import LeastNorm
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron


@pytest.mark.parametrize("price", [1, 10**4, 10**7])
@pytest.mark.parametrize("seed", range(4))
def test_floats_keep_their_digits_whatever_the_units(seed, price):
    random, units = np.random.default_rng(seed), np.array([price, 1, 1, price, 1, 1])
    rows = random.integers(-9, 10, (10, 6))
    rows *= np.sign(rows @ [7.1, 3.3, 5.7, 2.9, 4.3, 1.9]).astype(np.int64)[:, None]
    polyhedron = Polyhedron(integers((rows * units).tolist()), integers([1] * 10), np.ones(6, int))
    solver, squares = LeastNorm(polyhedron), random.integers(1, 10, (20, 6))
    near = solver.exact(integers([1] * 6))
    exact = [solver.exact(integers(each), near).point.floats() for each in squares.tolist()]
    assert solver.rough(squares / 9, near) * units == pytest.approx(exact * units, abs=1e-8)
