"""The routes through the frontier's faces, against brute force and against the search alone."""

import os

import numpy as np
import pytest
import tuned
from rescale_oracle import Instance, Oracle, degenerate_instance

import prefdsl
from prefdsl.compiler.models.rescale.bases import Bases
from prefdsl.compiler.models.rescale.pivoting import Pivoting
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron

INSTANCES = int(os.environ.get("PREFDSL_INSTANCES", "120"))


@pytest.mark.parametrize("start", range(2))
def test_the_largest_faces_are_those_of_the_brute_force(start):
    for seed in range(start, INSTANCES, 2):
        instance, _ = degenerate_instance(seed)
        model = prefdsl.loads(instance.text("model m = rescale")).model("m").compiled()
        optimal, columns = model.optimal, [each.position for each in model.spec.criteria]
        optimal.expect(10**6)
        vertices = [
            tuple(np.array(optimal.frontier.vertex(index).fractions())[columns])
            for index in range(len(optimal.frontier))
        ]
        found = [
            frozenset(vertices[index] for index in np.flatnonzero(face).tolist())
            for face in optimal.faces.largest(10**6)
        ]
        admitted = set(map(frozenset, Oracle(instance).faces.values()))
        largest = {face for face in admitted if not any(face < other for other in admitted)}
        assert set(found) == largest, seed
        assert len(found) == len(largest)


def spread_instance(seed):
    random = np.random.default_rng(seed)
    hidden = random.normal(size=4)
    rows = random.integers(-99, 100, (5, 4))
    statements = [(tuple(row), ">") for row in (rows * np.sign(rows @ hidden)[:, None]).astype(int)]
    return Instance((np.sign(hidden) * (seed % 2)).astype(int).tolist(), statements), random


def answers(instance, table, kind, **tuning):
    header = " ".join(["name", *(f"c{j}" for j in range(table.shape[1]))])
    rows = [f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(table.tolist())]
    lines = "alternatives {", header, *rows, "}", f"model m = {kind}"
    model = tuned.loaded(instance.text(*lines), **tuning).model("m")
    return [query().to_dict() for query in (model.rank, model.dominance, model.best)]


@pytest.mark.parametrize("kind", ["rescale", "rescale(within = 2)"])
@pytest.mark.parametrize(("make", "values"), [(degenerate_instance, 3), (spread_instance, 100)])
def test_whole_table_queries_do_not_depend_on_the_route(kind, make, values):
    widest = 0
    for seed in range(INSTANCES // 20):
        instance, random = make(seed)
        table = random.integers(0, values, (12, len(instance.directions)))
        walked = answers(instance, table, kind)
        assert answers(instance, table, kind, frontier_vertices=0) == walked, seed
        widest = max(widest, *(p["worst_rank"] - p["best_rank"] for p in walked[0]["ranking"]))
    assert widest > 3


@pytest.mark.parametrize("tuning", [{"faces_a_point": 0}, {"quick_routes": False}])
def test_with_too_many_faces_ranks_come_from_the_general_search(tuning):
    instance, random = spread_instance(0)
    table = random.integers(0, 100, (12, 4))
    by_faces = answers(instance, table, "rescale")
    assert answers(instance, table, "rescale", **tuning) == by_faces


@pytest.mark.parametrize(
    "rows",
    [
        [(1, -1, 3), (1, 1, -1), (1, 3, -2), (1, -1, 1), (2, -1, 1)],
        [(0, -2, 3, -3), (3, 1, -3, 0), (-1, 3, -1, 2), (2, 2, -3, -3)],
    ],
)
def test_a_known_corner_past_a_free_weights_zero_hides_no_neighbour(rows):
    free = np.zeros(len(rows[0]), dtype=np.int64)
    pivoting = Pivoting(Polyhedron(integers(rows), integers([1] * len(rows)), free))
    waiting = [pivoting.first()]
    every = set(waiting[0].keys())
    while len(waiting[-1]):
        waiting.append(pivoting.expand(waiting[-1], every)[2])
    corners = Bases.joined(waiting)
    assert len(corners) > 3
    for index in range(len(corners)):
        corner = corners.take(slice(index, index + 1))
        for key in Bases.keys(pivoting.expand(corner, set())[2]):
            assert pivoting.expand(corner, every - {key})[2].keys() == [key]
