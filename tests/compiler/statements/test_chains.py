"""Rankings found in comparisons, against SciPy's graph routines."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, shortest_path

from prefdsl.compiler.statements.chains import components, decompose

COUNT = 12


def adjacency(*links):
    matrix = np.zeros((COUNT, COUNT))
    matrix[tuple(np.vstack(links).T)] = 1
    return matrix


def random_links(rng):
    worth = rng.integers(0, 8, COUNT)
    pairs = rng.integers(0, COUNT, (rng.integers(1, 30), 2))
    lead = worth[pairs[:, 0]] - worth[pairs[:, 1]]
    return np.vstack([pairs[lead > 0], pairs[lead < 0, ::-1]]), pairs[lead == 0]


def parts(strict, ties):
    found = decompose(strict, ties)
    links = found.chains.links()
    pairs = links.points[:, :2]
    return found, np.vstack([pairs[~links.tie], found.others]), pairs[links.tie]


def reach(strict, ties):
    return np.isfinite(shortest_path(adjacency(strict, ties, ties[:, ::-1])))


@pytest.mark.parametrize("seed", range(30))
def test_components_are_scipys(seed):
    edges = np.random.default_rng(seed).integers(0, COUNT, (seed % 12, 2))
    labels = connected_components(adjacency(edges), directed=False)[1]
    assert components(COUNT, edges).tolist() == [labels.tolist().index(each) for each in labels]


@pytest.mark.parametrize("seed", range(60))
def test_chains_and_other_links_say_the_same_whatever_the_points_numbers(seed):
    rng = np.random.default_rng(seed)
    strict, ties = random_links(rng)
    found, own_strict, own_ties = parts(strict, ties)
    assert len(own_strict) == len(strict)
    assert (reach(own_strict, own_ties) == reach(strict, ties)).all()

    def members(chains, names):
        return {frozenset(names[chains.point[chains.chain == each]]) for each in chains.chain}

    names = rng.permutation(COUNT)
    renamed = decompose(names[strict], names[ties])
    assert members(renamed.chains, np.arange(COUNT)) == members(found.chains, names)


def test_a_ranking_stays_whole_beside_other_pairs_and_a_cycle_gives_none():
    strict = np.array([[3, 1], [1, 4], [4, 0], [3, 4], [2, 0]])
    found = decompose(strict, np.array([[1, 5]]))
    assert found.chains.point[found.chains.chain == 0].tolist() == [3, 1, 5, 4, 0]
    assert found.depth == 3
    assert decompose(strict, np.array([[3, 0]])) is None
