from fractions import Fraction

import numpy as np
import pytest
from scipy.interpolate import BPoly

from prefdsl.compiler.numerics.bernstein import subdivision


@pytest.mark.parametrize("degree", range(9))
def test_subdivision_gives_the_same_polynomial_on_the_part(degree):
    coefficients, t = np.random.default_rng(degree).normal(size=degree + 1), np.linspace(0, 1, 11)
    (rows,) = subdivision(degree, np.array([[0.8, 0.2]]), np.array([[0.25, 0.75]]))
    part = BPoly((rows @ coefficients)[:, None], [0, 1])
    assert part(t) == pytest.approx(BPoly(coefficients[:, None], [0, 1])(0.2 + 0.55 * t))
    (exact,) = subdivision(degree, np.array([[4, 1]], object), np.array([[1, 3]], object))
    shares = [[float(Fraction(cell, sum(row))) for cell in row] for row in exact]
    assert shares == pytest.approx(rows)
