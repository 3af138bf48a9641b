"""The admitted functions as a program, for export and for weight ranges."""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.program import (
    NonNegativePolynomial,
    Program,
    ProgramBuilder,
    dense,
    each,
)
from prefdsl.compiler.families.features import Family
from prefdsl.compiler.models.formulation import Formulation
from prefdsl.compiler.models.programs import SetPrograms
from prefdsl.compiler.models.regression import Regression
from prefdsl.compiler.statements.codes import joined
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.operands import lead, operand_signs, sides
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.statements import NONE


@dataclass(frozen=True, eq=False)
class Draft:
    builder: ProgramBuilder
    weights: Ints
    owners: Ints
    directions: Ints
    operands: Floats
    """The features of the points that were given."""


def draft(
    title: str, family: Family, content: Content, points: Points, *, gap: float, balanced: bool
) -> Draft:
    """A strict statement asks for `gap`. `balanced` scales each column to the range of its data."""
    everything = joined(points, content.points)
    features = family.features(everything)
    written, names = family.written(everything)
    values = features.floats if balanced else written
    builder = ProgramBuilder(title)
    signs = features.signs
    lower, upper = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    weights = builder.variables("weight", len(names), lambda: names, lower=lower, upper=upper)

    spec, rows = content.distinct, content.rows
    assigned = np.flatnonzero(rows.threshold != NONE)
    classes = spec.classes if len(assigned) else ()
    thresholds = builder.variables("threshold", len(classes[1:]), lambda: classes[1:])
    builder.constraints(
        "statement",
        len(rows),
        lambda: _statement_names(content),
        dense(rows.over(values[len(points) :]), weights),
        (assigned, thresholds[rows.threshold[assigned]], -rows.signs[assigned, 0]),
        lower=gap * rows.strict,
    )
    ascending = each(thresholds[1:]), each(thresholds[:-1], -1)
    builder.constraints("ascending", len(classes[2:]), lambda: classes[2:], *ascending, lower=0)

    builder.polynomials += [
        NonNegativePolynomial(slope.name, weights[slope.columns], slope.floats)
        for slope in features.slopes
    ]
    return Draft(builder, weights, features.owners, features.directions, values[: len(points)])


def exported(title: str, family: Family, content: Content, operands: Points | None) -> Program:
    """Every function is a multiple of one whose strict statements hold by 1 or more."""
    points = operands or content.points.take(slice(0))
    made = draft(title, family, content, points, gap=1, balanced=False)
    builder = made.builder
    builder.comments.append("Each feasible point is an admitted function, at some scale.")
    if not family.admits_zero and not content.rows.strict.any():
        if made.directions.all():
            total = (0, made.weights, made.directions)
            builder.constraints("non_zero", 1, lambda: ["weights"], total, lower=1)
        else:
            builder.comments.append("A relaxation: it admits the zero function too.")
    if operands is None:
        return builder.build()
    left, right = sides(operands)
    builder.comments.append(
        f"The optimum is above 0 if {left} always beats {right}, 0 if it can tie but never lose,"
        " and -1 if it can lose."
    )
    name = [f"{left} over {right}"]
    difference = builder.variables("difference", 1, lambda: name, lower=-1, cost=1)
    gains = (0, made.weights, -np.array(operand_signs(operands)) @ made.operands)
    builder.constraints("comparison", 1, lambda: name, each(difference), gains, lower=0)
    return builder.build()


def _statement_names(content: Content) -> list[str]:
    texts = [""] * len(content)
    for original in content.originals(np.arange(len(content))).tolist():
        texts[content.place[original]] = content.source.statement_text(original)
    statements = content.rows.statement
    is_first = np.zeros(len(statements), dtype=bool)
    is_first[np.unique(statements, return_index=True)[1]] = True
    return [
        texts[statement] + ("" if first else " (other side)")
        for statement, first in zip(statements.tolist(), is_first.tolist(), strict=True)
    ]


class OrdinalPrograms(SetPrograms):
    exports_own_units = False

    def formulation(self, points: Points) -> Formulation:
        regression = Regression(self.family, self.model.kept, points)
        return regression.admitted(self.title, unit_gaps=False)

    def whole(self) -> Program:
        return self._exported(None).program

    def comparison(self, operands: Points) -> Program:
        made, (left, right) = self._exported(operands), sides(operands)
        builder, name = ProgramBuilder.extending(made.program), [f"{left} over {right}"]
        builder.comments.append(
            f"The optimum is above 0 if {left} always beats {right}, 0 if it can tie but never"
            " lose, and -1 if it can lose."
        )
        difference = builder.variables("difference", 1, lambda: name, lower=-1, cost=1)
        gains = dense(-made.conditions(lead(operands)).matrix, np.arange(made.features.width))
        builder.constraints("comparison", 1, lambda: name, each(difference), gains, lower=0)
        return builder.build()

    def _exported(self, points: Points | None) -> Formulation:
        own_units = self.exports_own_units
        regression = Regression(self.family, self.model.kept, points, own_units=own_units)
        return regression.admitted(self.title)
