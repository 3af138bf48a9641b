"""The rescale-optimal weights as a complementarity program (Wilson and Montazery, section 5.2).

Weights w that meet the statements have maximum margin under some rescaling exactly when a
non-negative combination θ of the tight statements has the sign of w in every coordinate. These are
the Karush-Kuhn-Tucker conditions of the margin program, and SOS1 sets state their complementarity.
The weights, with the gap of a strict statement, form a cone, and so do the multipliers. So "not 0"
is written "at least 1".
"""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, Term, dense, each
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.programs.formulation import BIG_M, Formulation
from prefdsl.compiler.models.programs.kinds import Ranges, SetPrograms
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.statements.operands import lead, sides
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.points import Points

_SIDES, _WORDS = np.array([1, -1]), ("positive", "negative")
_ALIKE = 30
"""Columns whose scales differ by no larger a factor are easy for any solver."""
_FURTHEST = 1e100
"""A ratio of scales whose square is still a float."""
_ACCURACY = 1e-3
"""Of an end, relative to the largest."""


class RescalePrograms(SetPrograms):
    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.model.spec.criteria)

    def formulation(self, points: Points | None) -> Formulation:
        return self._formulation(points, closed=False)

    def whole(self) -> Program:
        return self.formulation(None).program

    def comparison(self, operands: Points) -> Program:
        made, (left, right) = self.formulation(operands), sides(operands)
        builder = ProgramBuilder.extending(made.program)
        builder.title = f"{self.title}: a counterexample to {left} > {right}"
        builder.comments.insert(
            0, f"It is infeasible exactly when {left} > {right} under every rescaling."
        )
        reversal = made.conditions(lead(operands, -1, strict=False)).balanced()
        reversal.add_to(builder, "not_better", lambda: [f"{left} against {right}"])
        return builder.build()

    def ranges(self) -> Ranges:
        made, names = self._formulation(None, closed=True), list(self.family.names)
        ends = np.zeros((len(names), 2))
        for column, axis in enumerate(np.eye(len(names))):
            self.model.settings.step("weight ranges", column, len(names))
            ends[column] = [self.extreme(made.program, side * axis)[column] for side in _SIDES]
        scales = np.array(made.features.scales, dtype=np.float64)
        return Ranges(names, ends / scales[:, None], _ACCURACY * np.abs(ends).max() / scales)

    def limitation(self) -> str | None:
        scales = Regression(self.family, self.model.spec).scales
        if self.model.declaration.within is None or scales.max() <= _ALIKE * scales.min():
            return None
        return "under `within`, the criteria's units are too far apart for a solver's digits"

    def _formulation(self, points: Points | None, *, closed: bool) -> Formulation:
        """`closed` gives the closure of the set, with a gap of exactly 1."""
        regression = Regression(self.family, self.model.kept, points)
        within = self.model.declaration.within
        builder, features = regression.functions(self.title), regression.features
        # In balanced units, `within` makes θ / w go with the inverse square of a column's scale.
        ratios = np.minimum(self._leading_scale(regression) / regression.scales, _FURTHEST) ** 2
        units = np.ones(len(ratios)) if within is None else 1 / np.maximum(ratios, 1)
        features = replace(
            features,
            scales=[
                scale / Fraction(unit) for scale, unit in zip(features.scales, units, strict=True)
            ],
            rough=lambda: regression.features.floats * units,
        )
        builder.comments.append("Each feasible point is rescale-optimal.")
        theta = _add_multipliers(builder, regression, units, closed=closed)
        parts = _SignedParts(builder, self.family, theta)
        if within is None:
            parts.match_signs(closed=closed)
        else:
            parts.bound_ratios(ratios * units, float(within) ** 2)
        made = Formulation(builder.build(), features)
        return made.with_units_stated(self.family.names, "weight / gap")

    def _leading_scale(self, regression: Regression) -> float:
        """That of the criteria that make up most of the norm at maximum margin.

        Those of a smaller scale have next to no weight, and need smaller units to be seen.
        """
        if not self.limitation():
            return float(regression.scales.min())
        own = Regression(self.family, self.model.kept, own_units=True)
        weights = self.optimum(own.least_norm(self.title))[: len(own.scales)]
        return float(np.abs(weights * own.scales).max() / np.linalg.norm(weights))


class _SignedParts:
    """Each weight as a positive part less a negative part, where its direction allows them.

    θ is split likewise. It may point against a weight of 0, which the direction then holds there.
    """

    def __init__(self, builder: ProgramBuilder, family: LinearFamily, theta: Term) -> None:
        names, width = family.names, len(family.names)
        side, self._columns = np.nonzero(_SIDES[:, None] * family.signs >= 0)
        self._builder = builder
        self._names = [
            f"{names[at]} {_WORDS[way]}" for way, at in zip(side, self._columns, strict=True)
        ]
        self._size = self._variables("size")
        parts = (self._columns, self._size, _SIDES[side]), each(np.arange(width), -1)
        builder.constraints("weight_is", width, lambda: names, *parts, lower=0, upper=0)
        up, down = (
            builder.variables(f"theta_{word}", width, lambda: names, lower=0) for word in _WORDS
        )
        terms = theta, each(up, -1), each(down)
        builder.constraints("theta_is", width, lambda: names, *terms, lower=0, upper=0)
        self._along, self._against = np.array([up, down])[[side, 1 - side], self._columns]

    def match_signs(self, *, closed: bool) -> None:
        """A part is on, with θ along it, or off. In the closure, θ may be along one that is off."""
        on, off = self._variables("on"), self._variables("off")
        self._builder.sos1("on_or_off", lambda: self._names, on, off, big_m=BIG_M)
        self._rows("size_only_if_on", each(on), each(self._size, -1))
        self._rows("theta_against_only_if_off", each(off), each(self._against, -1))
        self._rows("theta_along_unless_off", each(self._along), each(off), at_least=1)
        if not closed:
            self._rows("theta_along_only_if_on", each(on), each(self._along, -1))
            self._rows("size_unless_off", each(self._size), each(off), at_least=1)

    def bound_ratios(self, least: Floats, factor: float) -> None:
        """θ / w lies between `least` and `factor` times that, in each coordinate."""
        size, ratios = self._size, least[self._columns]
        self._builder.sos1("same_sign", lambda: self._names, size, self._against, big_m=BIG_M)
        self._rows("least_rescaling", each(self._along), each(size, -ratios))
        self._rows("most_rescaling", each(size, factor * ratios), each(self._along, -1))

    def _variables(self, name: str) -> Ints:
        return self._builder.variables(name, len(self._names), lambda: self._names, lower=0)

    def _rows(self, name: str, *terms: Term, at_least: float = 0.0) -> None:
        count = len(self._names)
        self._builder.constraints(name, count, lambda: self._names, *terms, lower=at_least)


def _add_multipliers(
    builder: ProgramBuilder, regression: Regression, units: Floats, *, closed: bool
) -> Term:
    """The statements, each with a slack and a multiplier of which one is 0. Returns θ."""
    stated, ascending, classes = regression.statements, regression.ascending, regression.classes
    matrix = np.vstack([stated.balanced().matrix, ascending.matrix])
    count, width = len(matrix), regression.features.width

    def labels() -> list[str]:
        return [*regression.row_texts(), *(f"threshold of {name}" for name in classes[1:])]

    gap = builder.variables("gap", 1, lambda: ["strict"], lower=1, upper=1 if closed else np.inf)
    slack = builder.variables("slack", count, labels, lower=0)
    multiplier = builder.variables("multiplier", count, labels, lower=0)
    gaps = dense(-(stated.strict / stated.sizes)[:, None], gap)
    in_units = matrix * np.append(units, np.ones(len(classes)))
    terms = dense(in_units, np.arange(matrix.shape[1])), gaps, each(slack, -1)
    builder.constraints("statement", count, labels, *terms, lower=0, upper=0)
    builder.sos1("complementary", labels, slack, multiplier, big_m=BIG_M)
    # A threshold has no part in the norm, so the multipliers on it cancel.
    balance = dense(matrix[:, width:].T, multiplier)
    builder.constraints("balance", len(classes), lambda: classes, balance, lower=0, upper=0)
    return dense(matrix[:, :width].T, multiplier)
