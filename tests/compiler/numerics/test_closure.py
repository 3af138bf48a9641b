"""The bit sets, against powers of Boolean matrices."""

import numpy as np
import pytest

from prefdsl.compiler.numerics.closure import Closure

NODES = 70


def random_orders(seed):
    """A closure with some pairs of a hidden order with ties, and its true weak and strict parts."""
    generator = np.random.default_rng(seed)
    heights = generator.integers(0, 20, NODES)
    weak = (heights[:, None] >= heights) & (generator.random((NODES, NODES)) < 0.08)
    strict = weak & (heights[:, None] > heights) & (generator.random((NODES, NODES)) < 0.2)
    closure = Closure(NODES)
    closure.add_table(weak.T, strict=False)
    closure.add(*np.nonzero(strict), strict=True)
    weak = np.linalg.matrix_power(weak | np.eye(NODES, dtype=bool), NODES)
    return closure, weak, weak @ strict @ weak


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("by_warshall", [False, True])
def test_chains_of_any_length_are_followed(seed, by_warshall):
    closure, weak, strict = random_orders(seed)
    upper, lower = np.indices((NODES, NODES)).reshape(2, -1)
    if by_warshall:
        closure.close_through(np.arange(NODES))
    else:
        for _ in range(7):
            closure.derive(upper, lower, strict=False)
    for is_strict, expected in (False, weak), (True, strict):
        assert (expected == closure.table(strict=is_strict).T).all()
        assert (closure.holds(upper, lower, strict=is_strict) == expected.ravel()).all()
        assert (closure.derive(upper, lower, strict=is_strict) == expected.ravel()).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_maximal_nodes_cover_all_even_round_a_cycle(seed):
    closure, weak, _ = random_orders(seed)
    maximal = closure.maximal(NODES)
    assert weak[maximal].any(axis=0).all()
    assert len(maximal) < NODES / 2
