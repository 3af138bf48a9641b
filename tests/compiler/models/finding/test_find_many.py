"""Whole-table queries on a set that offers `find` alone: a few functions, with no convex hull."""

import numpy as np
import pytest
from ranked_tables import spec

from prefdsl.compiler.models.function_set import Found, FunctionSet, Refuted
from prefdsl.compiler.queries.pairs import verdicts
from prefdsl.compiler.queries.rank_ranges import rank_ranges
from prefdsl.compiler.queries.winners import winners
from prefdsl.compiler.settings import Settings, Tuning
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import VERDICTS, verdict_of


class Listed(FunctionSet):
    """Linear functions, of which `find` may fail to decide a share of the questions."""

    conflicts = fit = None

    def __init__(self, seed, failing, tuning):
        self.generator, self.failing = np.random.default_rng(seed), failing
        self.weights = self.generator.integers(0, 3, (self.generator.integers(1, 6), 3))
        like = spec(self.generator.integers(0, 5, (25, 3)) / 4, "cone").model("m").compiled()
        super().__init__(like.spec, like.declaration, Settings(tuning=tuning))

    @property
    def kept(self):
        return self.spec

    def ranks(self, points):
        scores = self.weights @ points.values.T
        return 1 + (scores[:, None] > scores[:, :, None]).sum(axis=2)

    def find(self, points, conditions):
        if self.generator.random() < self.failing:
            raise UncertainError(Diagnostic("borderline-spline", "not decided"))
        for ranks in self.ranks(points):
            if (conditions.over(-ranks[:, None])[:, 0] >= conditions.strict).all():
                return Found(ranks)
        return Refuted(np.arange(len(conditions)))


@pytest.mark.parametrize("tuning", [Tuning(), Tuning(points_at_once=3, pairs_at_once=100)])
@pytest.mark.parametrize("failing", [0, 0.3])
@pytest.mark.parametrize("seed", range(8))
def test_what_is_settled_is_right_and_only_a_failure_leaves_anything_open(seed, failing, tuning):
    model = Listed(seed, failing, tuning)
    points = model.spec.alternatives
    ranks = model.ranks(points)
    higher = (ranks[:, :, None] < ranks[:, None]).any(axis=0)
    level = (ranks[:, :, None] == ranks[:, None]).any(axis=0)
    for (a, b), code in np.ndenumerate(verdicts(model, points)):
        expected = verdict_of(higher=higher[a, b], lower=higher[b, a], level=level[a, b])
        assert VERDICTS[code] is expected or (failing and VERDICTS[code] is Verdict.UNKNOWN)

    found = winners(model, points)
    expected = (ranks == 1).any(axis=0), (ranks == 1).all(axis=0), (higher | level).all(axis=1)
    for flags, true in zip(
        (found.possible, found.necessary, found.undominated), expected, strict=True
    ):
        assert ((flags == true) | (found.unknown & ~flags)).all()
    assert failing or not found.unknown.any()

    ranges = rank_ranges(model, points)
    slacks = np.array([ranks.min(axis=0) - ranges.best, ranges.worst - ranks.max(axis=0)])
    assert (slacks >= 0).all()
    assert not slacks[:, ~ranges.unknown].any()
    assert failing or not ranges.unknown.any()
