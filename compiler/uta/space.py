"""The parameters of a fit: the increments of a basis, then the steps between thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.additive.basis import Basis
from prefdsl.compiler.additive.function import AdditiveFunction, outline
from prefdsl.compiler.additive.spline import Spline
from prefdsl.compiler.program import Block
from prefdsl.compiler.uta.conditions import Conditions
from prefdsl.compiler.uta.evidence import Evidence
from prefdsl.compiler.uta.problem import Problem
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Shape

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
        return Space(evidence, Basis(tuple(kept)))

    @property
    def size(self) -> int:
        return self.basis.size + self.evidence.thresholds

    @cached_property
    def features(self) -> Floats:
        return self.basis.features(self.evidence.points)

    @property
    def has_free(self) -> bool:
        return not self.basis.monotone.all()

    @property
    def monotone_weight(self) -> Floats:
        """The row that gives the total weight of the criteria with a direction."""
        return np.append(self.basis.monotone, np.zeros(self.evidence.thresholds))

    def splines_in_spec_order(self) -> list[Spline]:
        return [self.basis.splines[place] for place in np.argsort(self.evidence.columns)]

    def matrix(self, conditions: Conditions) -> Floats:
        return conditions.matrix(self.features, self.evidence.thresholds)

    def values(self, conditions: Conditions, x: Floats) -> Floats:
        """`matrix(conditions) @ x`, without the matrix."""
        increments, steps = np.split(x, [self.basis.size])
        scores = (self.features @ increments)[:, None]
        return np.asarray(conditions.matrix(scores, len(steps)) @ np.append(1.0, steps))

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
        polynomials = basis.polynomials(np.arange(basis.size))
        return Problem.over(blocks, np.append(basis.lower, steps), polynomials)

    def roughness(self) -> Floats:
        """The matrix of the integrals of the squared slopes, least for equal straight lines."""
        energy = np.zeros((self.size, self.size))
        for spline, part in self.basis.parts():
            if spline.size:
                # Halfway to even widths, so that a narrow piece among dense data may be steep.
                energy[part, part] = spline.energy((spline.widths + 1 / spline.pieces) / 2)
        return energy

    def unevenness(self, total: Floats) -> Floats:
        """The matrix of the classes' squared widths, given the row of the total weight."""
        steps = np.eye(len(total))[self.basis.size : self.size]
        widths = np.vstack([steps, total - steps.sum(axis=0)]) if len(steps) else steps
        return widths.T @ widths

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
