"""`rescale`: the queries, in the user's names."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.comparing import Claim, Lead
from prefdsl.compiler.models.cone.membership import why_not
from prefdsl.compiler.models.cone.shares import LinearShares
from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.finding.ratios import Ratio
from prefdsl.compiler.models.finding.route import Route
from prefdsl.compiler.models.function_set import Found, FunctionSet, Refuted
from prefdsl.compiler.models.linear.constraints import WorkingSet
from prefdsl.compiler.models.linear.problem import MaximumMargin
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale import ranges as weight_ranges
from prefdsl.compiler.models.rescale.comparing import Comparisons
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.optimal_set import OptimalSet, point_of
from prefdsl.compiler.models.rescale.ranks import FaceChecks
from prefdsl.compiler.models.rescale.route import FrontierRoute, SearchRoute
from prefdsl.compiler.models.rescale.scaling import mildest_scaling, multipliers
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError, PrefError
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote
from prefdsl.results.comparison import Admission
from prefdsl.results.fit import Fit

MOST_WEIGHTS = 100
_QUESTIONS_IN_A_FIT, _QUESTIONS_IN_RANGES = 500, 150
_RANGED_SIZES = (12, math.inf), (16, 16), (20, 9), (40, 5), (MOST_WEIGHTS, 3)
"""With no more weights and constraints than one of these, ranges take seconds at most."""
_QUESTIONS_IN_A_RANK = 10
_QUESTIONS_IN_A_RATIO = 50
_BRIEFLY = 100
"""Nodes of search for a note, which no answer should wait for."""
_MOST_SCORES = 10_000_000
"""Vertices times points, for ranks face by face."""


class RescaleModel(MaximumMargin, FunctionSet):
    rests_on = "maximum margin"
    _last_scorer: Scorer | None = None

    @cached_property
    def optimal(self) -> OptimalSet:
        if (count := len(self.features.names)) > MOST_WEIGHTS:
            message = f"`rescale` takes at most {MOST_WEIGHTS} weights, and this model has {count}"
            hint = "each step of `levels` counts as one; `cone` and `margin` take more"
            raise InputError(Diagnostic("too-large", message, self.declaration.span, hint))
        optimal = OptimalSet(self.solved, self.declaration.within, self.settings)
        optimal.expect(1)
        return optimal

    @cached_property
    def _comparisons(self) -> Comparisons:
        return Comparisons(self.optimal, LinearShares(self.features), self.difference)

    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        return self._comparisons.find(operands, side, strict)

    def easy_comparisons(self, asked: list[Points]) -> Iterator[list[Points]]:
        return self._comparisons.easy_batches(asked)

    def implying(self, claims: list[Claim]) -> dict[Claim, tuple[Quote, ...]]:
        return self.cone.implying(claims)

    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        return self.optimal.find_on(self._scorer(points), conditions)

    def route(self, known: Knowledge) -> Route | None:
        optimal, scorer = self.optimal, self._scorer(known.all_points)
        if not known.has_thresholds:
            return FrontierRoute(known, optimal, scorer)
        if optimal.within is None:
            # Questions on thresholds are strict, so a limit of admitted functions is a witness.
            for ranks in optimal.vertex_ranks(scorer, slice(2 * known.count)):
                known.add_ranks(ranks)
        return SearchRoute(known, optimal, scorer)

    def rank_checks(self, points: Points, *, for_all: bool) -> RankChecks | None:
        if not for_all or self.declaration.within is not None:
            return None
        self.optimal.expect(_QUESTIONS_IN_A_RANK * len(points), by_odds=False)
        frontier = self.optimal.frontier
        is_small = frontier.is_complete and len(frontier) * len(points) <= _MOST_SCORES
        if not is_small:
            return None
        largest = self.optimal.faces.largest(self.settings.tuning.faces_a_point * len(points))
        return (
            None
            if largest is None
            else FaceChecks(self.find, self._scorer(points), self.optimal, largest)
        )

    def sample(self, points: Points) -> Floats:
        weights = self.optimal.refits.pool.points
        weights = weights[np.isfinite(weights).all(axis=1)]
        if not len(weights):
            weights = self.optimal.refits.unscaled.point.floats()[None]
        return np.asarray(weights @ self._scorer(points).floats.T)

    def fit(self, *, ranges: bool) -> Fit:
        optimal, named = self.optimal, self.features.named
        optimal.expect(_QUESTIONS_IN_A_FIT)
        if weight_ranges.is_unique(optimal):
            weights = named(self.solved.nearest.point.floats())
            bounds = {name: (weight, weight) for name, weight in weights.items()}
            return Fit(unique=True, weights=weights, ranges=dict(bounds))
        if not ranges and not self._has_quick_ranges():
            note = (
                "The weights' ranges take a long search at this size: ask with `query fit ranges`."
            )
            return Fit(unique=False, notes=(note,))
        if optimal.within is None:
            optimal.expect(_QUESTIONS_IN_RANGES, by_odds=False)
        is_listed = optimal.frontier.is_complete and optimal.within is None
        low, high = (weight_ranges.from_frontier if is_listed else weight_ranges.by_search)(optimal)
        ends = zip(named(low).values(), named(high).values(), strict=True)
        return Fit(unique=False, ranges=dict(zip(named(low), ends, strict=True)))

    def _has_quick_ranges(self) -> bool:
        """Earlier queries may have walked further, and must not change this answer."""
        optimal, width = self.optimal, len(self.features.names)
        height = self.solved.constraints.count
        if any(width <= weights and height <= rows for weights, rows in _RANGED_SIZES):
            return True
        most = optimal.vertices_for(_QUESTIONS_IN_A_FIT)
        return optimal.frontier.is_complete and optimal.frontier.least_cost <= most

    def least_ratio(self, ratio: Ratio) -> float:
        optimal = self.optimal
        optimal.expect(_QUESTIONS_IN_A_RATIO)
        sides = ratio.sides.over(self._scorer(ratio.points).exact)
        return float(weight_ranges.least_ratio(optimal, sides))

    def admits(self, weights: tuple[Fraction, ...]) -> Admission:
        point, within = self.features.in_columns(weights), self.declaration.within
        named, system = self.features.named, self._covering(point)
        fault = why_not(self.solved.content, self.features, point)
        if fault is None and (scaling := mildest_scaling(system.polyhedron, point, within)):
            factors = multipliers([factor / min(scaling) for factor in scaling])
            return Admission(admitted=True, weights=named(point.floats()), scaling=named(factors))
        if fault is None and within and (scaling := mildest_scaling(system.polyhedron, point)):
            needed = multipliers([max(scaling) / min(scaling)])[0]
            fault = f"the mildest rescaling that gives them needs within = {needed:.6g}"
        fault = fault or "they fit the statements, but no rescaling gives them maximum margin"
        return Admission(admitted=False, weights=named(point.floats()), why_not=fault)

    def _covering(self, weights: Vector) -> WorkingSet:
        """With every constraint that the weights touch, unless they break one."""
        constraints, working = self.solved.constraints, self.solved.system
        while working.polyhedron.contains(weights) and (
            wider := constraints.widened(working, weights.floats()[None])
        ):
            working = wider
        return working

    def unweighted(self) -> Bools:
        """Only whole criteria are tried."""
        owners, signs = self.features.criterion, self.features.signs

        def is_idle(point: Vector) -> Bools:
            return ~np.isin(owners, owners[point.signs() != 0])

        is_zero = is_idle(self.solved.nearest.point)
        way, columns = np.nonzero([is_zero & (signs >= 0), is_zero & (signs <= 0)])
        rows = integers(np.eye(len(owners), dtype=np.int64)[columns] * (1 - 2 * way[:, None]))
        asked = [Inequalities.on_sign(row, strict=True) for row in rows]
        is_open, is_refuted = np.ones(len(asked), dtype=bool), np.zeros(len(asked), dtype=bool)
        with suppress(PrefError):
            for at, found in self.optimal.find_each(asked, _BRIEFLY, is_open, limits=True):
                if point := point_of(found):
                    is_open &= is_idle(point)[columns]
                is_refuted[at] = not point
        is_zero[columns[~is_refuted]] = False
        return is_zero

    def _scorer(self, points: Points) -> Scorer:
        if self._last_scorer is None or self._last_scorer.points is not points:
            self._last_scorer = Scorer(points, self.features)
        return self._last_scorer
