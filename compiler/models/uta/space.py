"""The parameters of a fit: the increments of a basis, then the steps between thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.families.splines.basis import Basis
from prefdsl.compiler.families.splines.function import AdditiveFunction, Marginal, outline
from prefdsl.compiler.families.splines.spline import Spline, spline_of
from prefdsl.compiler.models.uta.rules import Rules, rules_of
from prefdsl.compiler.models.uta.samples import varies
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec

_MOST_PARAMETERS = 6000
"""Above the limit on pieces times degree, which does not count levels and listed knots."""
_MOST_FEATURES = 20_000_000
_DUST = 1e-11
"""An increment below this share of the whole is what an interior-point method leaves of 0."""


class Categories(NamedTuple):
    """The first one's value is 0, and has no variable. So all else is measured from their mean."""

    variables: Ints
    is_judged: Bools

    @property
    def mean(self) -> Floats:
        """The row that gives the mean value of the judged ones."""
        return self.is_judged[1:] / max(int(self.is_judged.sum()), 1)

    @property
    def deviations(self) -> Floats:
        """The rows that give each one's value, less the mean of all."""
        count = len(self.is_judged)
        return np.asarray(np.eye(count)[:, 1:] - 1 / count)


@dataclass(frozen=True, eq=False)
class Space:
    training: TrainingSet
    basis: Basis
    rules: Rules

    @staticmethod
    def of(
        training: TrainingSet, shapes: Sequence[Shape], *, weighs_constants: bool = False
    ) -> "Space":
        """`shapes` are in the spec's order.

        No statement bears on a column that never varies, so only a prior or a rule can give it a
        weight.
        """
        spec, columns = training.spec, training.columns
        splines = [
            _spline(training, at, shapes[at] if shapes else Shape()) for at in columns.tolist()
        ]
        is_live = varies(spec, training.is_given)
        has_range = np.array([one.size > 0 for one in splines])
        if not (is_live.any() or (training.has_rules and has_range.any())):
            message = "no criterion varies among the alternatives, so there is nothing to fit"
            hint = "add alternatives that differ"
            raise InputError(Diagnostic("nothing-to-fit", message, splines[0].criterion.span, hint))
        weighs_constants |= not is_live.any()
        is_live = (_with_those_named(spec, is_live)[columns] | weighs_constants) & has_range
        if (rules := rules_of(spec, columns, is_live)) is None:
            is_live, rules = has_range, rules_of(spec, columns, has_range)
        assert rules is not None, "rules that contradict each other were refused"
        pairs = zip(splines, is_live & (rules.centre > 0), strict=True)
        kept = (one if live else Spline(one.criterion, one.breaks[:1]) for one, live in pairs)
        basis = Basis(tuple(kept))
        if basis.size > _MOST_PARAMETERS:
            message = f"the shape has {basis.size:,} parameters; the limit is {_MOST_PARAMETERS:,}"
            hint = "use fewer levels or knots, or give a criterion numbers in the place of levels"
            largest = max(splines, key=lambda spline: spline.size).criterion
            raise InputError(Diagnostic("too-large", message, largest.span, hint))
        return Space(training, basis, rules)

    @cached_property
    def size(self) -> int:
        return self.basis.size + self.training.thresholds

    @cached_property
    def has_free(self) -> bool:
        return not self.basis.monotone.all()

    @property
    def monotone_weight(self) -> Floats:
        """The row that gives the total weight of the criteria with a direction."""
        return np.append(self.basis.monotone, np.zeros(self.training.thresholds))

    @cached_property
    def weight_rows(self) -> Floats:
        """For each criterion, the row that gives its weight; zeros if it has no direction."""
        rows = np.zeros((len(self.basis.splines), self.size))
        rows[self.basis.owners, np.arange(self.basis.size)] = self.basis.monotone
        return rows

    @cached_property
    def categories(self) -> list[Categories]:
        """Of each criterion that has them."""
        pairs = zip(self.basis.parts(), self.training.columns.tolist(), strict=True)
        return [
            Categories(np.arange(part.start, part.stop), self.training.judges_levels(column))
            for (spline, part), column in pairs
            if spline.size and not spline.criterion.is_ordered
        ]

    @property
    def first_threshold(self) -> tuple[Floats, Ints]:
        """One row and its variables, which give it as measured from the mean judged category."""
        row = np.concatenate([*(-each.mean for each in self.categories), [1.0]])
        variables = [*(each.variables for each in self.categories), np.array([self.basis.size])]
        return row[None], np.concatenate(variables)

    def splines_in_spec_order(self) -> list[Spline]:
        return [self.basis.splines[place] for place in np.argsort(self.training.columns)]

    @cached_property
    def lower(self) -> Floats:
        """A free marginal is anchored at its left end, so the first threshold may be negative."""
        steps = np.zeros(self.training.thresholds)
        steps[:1] = -np.inf if self.has_free else 0.0
        return np.append(self.basis.lower, steps)

    @cached_property
    def features(self) -> Floats:
        """A row for each judged point."""
        return self.basis.features(self.training.points)

    def scores(self, x: Floats) -> Floats:
        """Of the judged points, not normalised."""
        points = self.training.points
        if len(points) * self.size > _MOST_FEATURES:
            return AdditiveFunction(self.basis.criteria, self.basis.marginals(x)).scores(points)
        return self.features @ x[: self.basis.size]

    def cuts(self, x: Floats) -> Floats:
        return np.cumsum(x[self.basis.size : self.size])

    def extremes(self, x: Floats) -> Floats:
        """Each marginal's least and greatest value."""
        outlines = (outline(marginal)[1] for marginal in self.basis.marginals(x))
        return np.array([(values.min(), values.max()) for values in outlines])

    def span(self, x: Floats) -> float:
        """The best value less the worst."""
        if self.has_free:
            return float(np.diff(self.extremes(x)).sum())
        return float(x[: self.basis.size].sum())

    def function(self, x: Floats) -> AdditiveFunction:
        """Normalised, with the criteria in the spec's order."""
        x = x[: self.size] / self.span(x)
        x = np.where(np.abs(x) < _DUST, 0.0, np.maximum(x, self.lower))
        x /= self.span(x)
        marginals, cuts = self.basis.marginals(x), self.cuts(x)
        if self.has_free:
            floors = self.extremes(x)[:, 0]
            marginals, cuts = tuple(map(_lowered, marginals, floors.tolist())), cuts - floors.sum()
        criteria, classes = self.training.spec.criteria, self.training.classes
        in_order = tuple(marginals[place] for place in np.argsort(self.training.columns))
        groups = self.training.spec.criterion_groups
        return AdditiveFunction(criteria, in_order, classes, tuple(cuts.tolist()), groups)


def _lowered(marginal: Marginal, drop: float) -> Marginal:
    return tuple(
        replace(piece, coefficients=(piece.coefficients[0] - drop, *piece.coefficients[1:]))
        for piece in marginal
    )


def _spline(training: TrainingSet, column: int, shape: Shape) -> Spline:
    values = training.judged[column] if shape.knots == "quantile" else np.zeros(0)
    return spline_of(training.spec.criteria[column], shape, values)


def _with_those_named(spec: Spec, is_live: Bools) -> Bools:
    """Also the criteria of each side of a rule that would else have no weight."""
    named = is_live.copy()
    for rule in spec.written.rules if spec.written else ():
        for side in rule.left, rule.right:
            named[list(side.criteria)] |= not is_live[list(side.criteria)].any()
    return named
