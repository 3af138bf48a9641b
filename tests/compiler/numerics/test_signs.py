"""Signs that floats prove, against the integer vector that the floats were rounded from."""

import numpy as np
import pytest

from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.signs import nearby_signs


def signs(x, matrix):
    floats = np.array(matrix, dtype=float)
    rough = np.array([x], dtype=float) / 3
    own, products, is_sure = nearby_signs(rough, floats[None], np.array([0]), [integers(matrix)])
    return (own[0].tolist(), products[0].tolist()) if is_sure[0] else None


@pytest.mark.parametrize("size", [2, 10**6])
@pytest.mark.parametrize("copies", [0, 2])
def test_products_that_are_exactly_zero_are_proved_so(size, copies):
    random, proved = np.random.default_rng(size), 0
    for _ in range(30):
        x = np.append(1, random.integers(-9, 10, 4))
        matrix = random.integers(-size, size + 1, (5, 9))
        matrix[0, :4] -= x @ matrix[:, :4]
        matrix = np.hstack([matrix, -matrix[:, :copies]])
        if found := signs(x, matrix.tolist()):
            assert found == (np.sign(x).tolist(), np.sign(x @ matrix).tolist())
            proved += 1
    assert proved > 20


def test_two_products_that_only_floats_make_zero_together_are_not():
    big = 10**20
    assert signs([1, 1], [[big, big], [-big, -big]]) == ([1, 1], [0, 0])
    assert signs([1, 1], [[big, big], [-big, 1 - big]]) is None
