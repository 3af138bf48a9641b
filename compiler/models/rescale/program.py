"""The rescale-optimal weights as a complementarity program (Wilson and Montazery, section 5.2).

Weights w that meet the statements have maximum margin under some rescaling exactly when a
non-negative combination θ of the tight statements has the sign of w in every coordinate. These are
the Karush-Kuhn-Tucker conditions of the margin program, and SOS1 sets state their complementarity.
The weights, with the gap of a strict statement, form a cone, and so do the multipliers. So "not 0"
is written "at least 1".
"""

from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, Term, dense, each
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.formulation import BIG_M, Formulation
from prefdsl.compiler.models.programs import Ranges, SetPrograms, Solve, extreme
from prefdsl.compiler.models.regression import Regression
from prefdsl.compiler.statements.operands import lead, sides
from prefdsl.ir.criteria import Points

_SIDES, _WORDS = np.array([1, -1]), ("positive", "negative")
_ACCURACY = 1e-3
"""Of a range, relative to its larger end. Under `within`, bisection reaches a tenth of it."""


class RescalePrograms(SetPrograms):
    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.model.spec.criteria)

    def formulation(self, points: Points | None) -> Formulation:
        regression = Regression(self.family, self.model.kept, points)
        return Formulation(self._program(regression, closed=False), regression.features)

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

    def ranges(self, solve: Solve) -> Ranges:
        regression = Regression(self.family, self.model.kept)
        program, scales = self._program(regression, closed=True), regression.scales
        ends = np.array(
            [
                [extreme(program, side * axis, solve)[column] for side in (1, -1)]
                for column, axis in enumerate(np.eye(len(scales)))
            ]
        )
        sizes = np.maximum(np.abs(ends).max(axis=1), _ACCURACY * np.abs(ends).max())
        return Ranges(regression.names, ends / scales[:, None], _ACCURACY * sizes / scales)

    def _program(self, regression: Regression, *, closed: bool) -> Program:
        """`closed` gives the closure of the set, with a gap of exactly 1."""
        builder, scales = regression.functions(self.title), regression.scales
        builder.comments += [
            "Each feasible point is rescale-optimal. A weight in its criterion's own units is"
            " weight / gap, divided by:",
            *(
                f"  {name}: {scale!r}"
                for name, scale in zip(self.family.names, scales.tolist(), strict=True)
            ),
        ]
        theta = _add_multipliers(builder, regression, closed=closed)
        signs, names, within = self.family.signs, self.family.names, self.model.declaration.within

        # Each weight and each entry of θ is a positive part less a negative part.
        part, column = np.nonzero(_SIDES[:, None] * signs >= 0)
        count, width = len(column), len(signs)

        def labels() -> list[str]:
            return [f"{names[at]} {_WORDS[way]}" for way, at in zip(part, column, strict=True)]

        size = builder.variables("size", count, labels, lower=0)
        parts = (column, size, _SIDES[part]), each(np.arange(width), -1)
        builder.constraints("weight_is", width, lambda: names, *parts, lower=0, upper=0)
        up, down = (
            builder.variables(f"theta_{word}", width, lambda: names, lower=0) for word in _WORDS
        )
        terms = theta, each(up, -1), each(down)
        builder.constraints("theta_is", width, lambda: names, *terms, lower=0, upper=0)
        # A direction can hold a weight at 0 against a θ that points the other way.
        along, against = np.array([up, down])[[part, 1 - part], column]
        builder.sos1("same_sign", labels, size, against, big_m=BIG_M)

        if within is not None:
            # In the criteria's own units, θ / w lies between c and K²·c, for one c.
            ratios = ((scales.min() / scales) ** 2)[column]
            least, most = each(size, -ratios), each(size, -ratios * float(within) ** 2)
            builder.constraints("least_rescaling", count, labels, each(along), least, lower=0)
            builder.constraints("most_rescaling", count, labels, each(along), most, upper=0)
            return builder.build()
        unused = builder.variables("unused", count, labels, lower=0, upper=1)
        builder.constraints("theta_if_used", count, labels, each(along), each(unused), lower=1)
        builder.sos1("no_size_if_unused", labels, size, unused, big_m=BIG_M)
        if not closed:
            builder.constraints("size_if_used", count, labels, each(size), each(unused), lower=1)
            builder.sos1("no_theta_if_unused", labels, along, unused, big_m=BIG_M)
        return builder.build()


def _add_multipliers(builder: ProgramBuilder, regression: Regression, *, closed: bool) -> Term:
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
    terms = dense(matrix, np.arange(matrix.shape[1])), gaps, each(slack, -1)
    builder.constraints("statement", count, labels, *terms, lower=0, upper=0)
    builder.sos1("complementary", labels, slack, multiplier, big_m=BIG_M)
    # A threshold has no part in the norm, so the multipliers on it cancel.
    balance = dense(matrix[:, width:].T, multiplier)
    builder.constraints("balance", len(classes), lambda: classes, balance, lower=0, upper=0)
    return dense(matrix[:, :width].T, multiplier)
