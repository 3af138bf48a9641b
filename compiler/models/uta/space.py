"""The parameters of a fit: the increments of a basis, then the steps between thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.basis import Basis
from prefdsl.compiler.families.splines.function import AdditiveFunction, outline
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Shape

_MOST_PARAMETERS = 6000
"""Above the limit on pieces times degree, which does not count levels and listed knots."""
_MOST_FEATURES = 20_000_000
_DUST = 1e-11
"""An increment below this share of the whole is what an interior-point method leaves of 0."""


@dataclass(frozen=True, eq=False)
class Space:
    training: TrainingSet
    basis: Basis

    @staticmethod
    def of(
        training: TrainingSet, shapes: Sequence[Shape], *, weighs_constants: bool = False
    ) -> "Space":
        """`shapes` are in the spec's order.

        No statement bears on a column that never varies, so only a prior can give it a weight.
        """
        own = [shapes[column] for column in training.columns] if shapes else []
        splines = Basis.of(training.criteria, own, training.points).splines
        values = training.spec.points.values
        varies = (values != values[:1]).any(axis=0)[training.columns]
        if not varies.any():
            message = "no criterion varies among the alternatives, so there is nothing to fit"
            hint = "add alternatives that differ"
            raise InputError(Diagnostic("nothing-to-fit", message, splines[0].criterion.span, hint))
        pairs = zip(splines, varies | weighs_constants, strict=True)
        kept = (one if live else Spline(one.criterion, one.breaks[:1]) for one, live in pairs)
        basis = Basis(tuple(kept))
        if basis.size > _MOST_PARAMETERS:
            message = f"the shape has {basis.size:,} parameters; the limit is {_MOST_PARAMETERS:,}"
            hint = "use fewer levels or knots, or give a criterion numbers in the place of levels"
            largest = max(splines, key=lambda spline: spline.size).criterion
            raise InputError(Diagnostic("too-large", message, largest.span, hint))
        return Space(training, basis)

    @property
    def size(self) -> int:
        return self.basis.size + self.training.thresholds

    @property
    def has_free(self) -> bool:
        return not self.basis.monotone.all()

    @property
    def monotone_weight(self) -> Floats:
        """The row that gives the total weight of the criteria with a direction."""
        return np.append(self.basis.monotone, np.zeros(self.training.thresholds))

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
        floors = np.zeros(len(self.basis.splines))
        if self.has_free:
            floors = self.extremes(x)[:, 0]
        marginals = [
            tuple(
                replace(
                    piece, coefficients=(piece.coefficients[0] - floor, *piece.coefficients[1:])
                )
                for piece in marginal
            )
            for marginal, floor in zip(self.basis.marginals(x), floors.tolist(), strict=True)
        ]
        cuts = self.cuts(x) - floors.sum()
        criteria, classes = self.training.spec.criteria, self.training.classes
        in_order = tuple(marginals[place] for place in np.argsort(self.training.columns))
        return AdditiveFunction(criteria, in_order, classes, tuple(cuts.tolist()))
