"""The parameters of a fit: the increments of a basis, then the steps between thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.interior.matrices import Matrix
from prefdsl.compiler.backends.interior.penalty import Penalty
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.program import Block
from prefdsl.compiler.families.splines.basis import Basis
from prefdsl.compiler.families.splines.function import AdditiveFunction, outline
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.uta.evidence import Evidence
from prefdsl.compiler.models.uta.matrix import matrix_of
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Shape

_MOST_PARAMETERS = 6000
"""Above the limit on pieces times degree, which does not count levels and listed knots."""
_DUST = 1e-11
"""An increment below this share of the whole is what an interior-point method leaves of 0."""


@dataclass(frozen=True, eq=False)
class Space:
    evidence: Evidence
    basis: Basis

    @staticmethod
    def of(evidence: Evidence, shapes: Sequence[Shape]) -> "Space":
        """`shapes` are in the spec's order. A column that never varies gets no parameters."""
        own = [shapes[column] for column in evidence.columns] if shapes else []
        splines = Basis.of(evidence.criteria, own, evidence.points).splines
        values = evidence.spec.points.values
        varies = (values != values[:1]).any(axis=0)[evidence.columns]
        if not varies.any():
            message = "no criterion varies among the alternatives, so there is nothing to fit"
            hint = "add alternatives that differ"
            raise InputError(Diagnostic("nothing-to-fit", message, splines[0].criterion.span, hint))
        pairs = zip(splines, varies, strict=True)
        kept = (one if live else Spline(one.criterion, one.breaks[:1]) for one, live in pairs)
        basis = Basis(tuple(kept))
        if basis.size > _MOST_PARAMETERS:
            message = f"the shape has {basis.size:,} parameters; the limit is {_MOST_PARAMETERS:,}"
            hint = "use fewer levels or knots, or give a criterion numbers in the place of levels"
            largest = max(splines, key=lambda spline: spline.size).criterion
            raise InputError(Diagnostic("too-large", message, largest.span, hint))
        return Space(evidence, basis)

    @property
    def training(self) -> Evidence:
        return self.evidence

    @property
    def size(self) -> int:
        return self.basis.size + self.evidence.thresholds

    @property
    def has_free(self) -> bool:
        return not self.basis.monotone.all()

    @property
    def monotone_weight(self) -> Floats:
        """The row that gives the total weight of the criteria with a direction."""
        return np.append(self.basis.monotone, np.zeros(self.evidence.thresholds))

    def splines_in_spec_order(self) -> list[Spline]:
        return [self.basis.splines[place] for place in np.argsort(self.evidence.columns)]

    def matrix(self, conditions: Conditions) -> Matrix:
        return matrix_of(conditions, self.basis, self.evidence.points, self.evidence.thresholds)

    def problem(self) -> Problem:
        """Monotone marginals and ordered thresholds, and nothing else."""
        basis, count = self.basis, self.evidence.thresholds
        steps = np.zeros(count)
        # A free marginal is anchored at its left end, so values and thresholds may be negative.
        steps[:1] = -np.inf if self.has_free else 0.0
        blocks = [
            Block("increment", basis.size, basis.labels),
            Block("threshold_step", count, lambda: self.evidence.classes[1:]),
        ]
        polynomials = basis.polynomials()
        return Problem.over(blocks, np.append(basis.lower, steps), polynomials)

    def roughness(self, weights: ArrayLike = 1.0) -> Penalty:
        """The integrals of the squared slopes, least for equal straight lines."""
        terms = []
        factors = np.broadcast_to(weights, len(self.basis.splines))
        for (spline, part), factor in zip(self.basis.parts(), factors, strict=True):
            if spline.size:
                # Halfway to even widths, so that a narrow piece among dense data may be steep.
                blocks = factor * spline.energies((spline.widths + 1 / spline.pieces) / 2)
                local = part.start + spline.local
                terms.append((local[:, :, None], local[:, None, :], blocks))
        return Penalty.of_terms(self.size, *terms)

    def unevenness(self, total: Floats) -> Penalty:
        """The classes' squared widths, given the row of the total weight."""
        steps = np.arange(self.basis.size, self.size)
        last = np.tile(total, (min(len(steps), 1), 1))
        last[:, steps] -= 1.0
        return replace(Penalty.of_terms(len(total), (steps, steps, 1.0)), rows=last)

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
        x = np.where(np.abs(x) < _DUST, 0.0, np.maximum(x, self.problem().lower))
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
        cuts = np.cumsum(x[self.basis.size :]) - floors.sum()
        criteria, classes = self.evidence.spec.criteria, self.evidence.classes
        in_order = tuple(marginals[place] for place in np.argsort(self.evidence.columns))
        return AdditiveFunction(criteria, in_order, classes, tuple(cuts.tolist()))


@dataclass(frozen=True, eq=False)
class Fitted:
    space: Space
    function: AdditiveFunction
    problem: Problem
    """The first stage; under `predict`, the quadratic program."""
    notes: tuple[str, ...]
    x: Floats
    error: float | None = None
    """The sum of the error terms; None under `predict`, which has none."""
