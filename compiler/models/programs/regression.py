"""Ordinal regression as a linear program: the functions of a family that meet the statements.

The variables are the weights of the family's features, and then the class thresholds.
"""

from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from prefdsl.compiler.backends.program import (
    NonNegativePolynomial,
    Program,
    ProgramBuilder,
    each,
)
from prefdsl.compiler.families.features import Family, Features
from prefdsl.compiler.models.programs.formulation import (
    BIG_M,
    Formulation,
    HomogeneousRows,
    add_elastic,
    coefficients,
)
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.compiler.statements.thresholds import threshold_columns
from prefdsl.ir.arrays import Floats
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE


class Regression:
    """The parts of the program, over some points and those of the statements."""

    def __init__(
        self, family: Family, spec: Spec, points: Points | None = None, *, own_units: bool = False
    ) -> None:
        if spec.points.upper is not None:
            # A fit keeps its intervals, but its conflicts are those of the kindest values.
            spec = lowered(spec, kindest=True)
        self.content, self.own_units, self._family = Content.of(spec), own_units, family
        points = spec.points.take(slice(0)) if points is None else points
        self._offset, self._points = len(points), points.followed_by(self.content.points)
        self.features: Features = family.features(self._points)
        is_sorted = (self.content.rows.threshold != NONE).any()
        self.classes = spec.classes[1:] if is_sorted else ()
        """Those that have a threshold."""

    @cached_property
    def names(self) -> list[str]:
        return self._family.column_names(self._points)

    @property
    def scales(self) -> Floats:
        """A weight in the criteria's own units, times its scale, is a balanced one."""
        return np.array(self.features.scales, dtype=np.float64)

    @cached_property
    def statements(self) -> HomogeneousRows:
        rows = self.content.rows
        moved = replace(rows, points=np.where(rows.signs != 0, rows.points + self._offset, NONE))
        thresholds = threshold_columns(rows, len(self.classes))
        weights = coefficients(self.features, moved, self.own_units)
        return HomogeneousRows(np.hstack([weights, thresholds]), rows.strict)

    @property
    def ascending(self) -> HomogeneousRows:
        matrix = np.diff(np.eye(len(self.classes)), axis=0)
        matrix = np.pad(matrix, ((0, 0), (self.features.width, 0)))
        return HomogeneousRows(matrix, np.zeros(len(matrix), dtype=bool))

    def texts(self) -> list[str]:
        """Of the distinct statements."""
        originals = self.content.originals(np.arange(len(self.content)))
        in_order = originals[np.argsort(self.content.place[originals])]
        return [self.content.source.statement_text(original) for original in in_order.tolist()]

    def row_texts(self) -> list[str]:
        statements, texts = self.content.rows.statement, self.texts()
        firsts = set(np.unique(statements, return_index=True)[1].tolist())
        return [
            texts[statement] + ("" if row in firsts else " (other side)")
            for row, statement in enumerate(statements.tolist())
        ]

    def functions(self, title: str) -> ProgramBuilder:
        """The variables, and the rows that make them a function of the family."""
        builder, features = ProgramBuilder(title), self.features
        lower = np.where(features.signs > 0, 0, -np.inf)
        upper = np.where(features.signs < 0, 0, np.inf)
        builder.variables("weight", features.width, lambda: self.names, lower=lower, upper=upper)
        builder.variables("threshold", len(self.classes), lambda: self.classes)
        self.ascending.add_to(builder, "ascending", lambda: self.classes[1:])
        builder.polynomials += [
            NonNegativePolynomial(slope.name, slope.columns, slope.floats)
            for slope in features.slopes
        ]
        return builder

    def consistent(self, title: str, *, unit_gaps: bool = True) -> ProgramBuilder:
        """Each strict statement holds by 1 or, without `unit_gaps`, by its largest coefficient."""
        builder = self.functions(title)
        rows = self.statements if unit_gaps else self.statements.balanced()
        rows.add_to(builder, "statement", self.row_texts)
        return builder

    def admitted(self, title: str, *, unit_gaps: bool = True) -> Formulation:
        """The same without the zero function, which a strict comparison rules out by itself."""
        builder, rows = self.consistent(title, unit_gaps=unit_gaps), self.content.rows
        builder.comments.append("Each feasible point is an admitted function, at some scale.")
        if not (rows.strict & (rows.threshold == NONE)).any():
            self._leave_out_zero(builder)
        return Formulation(builder.build(), self.features, self.own_units)

    def least_norm(self, title: str) -> Program:
        builder, weights = self.consistent(title), np.arange(self.features.width)
        builder.comments.append(
            "The optimum is half the squared norm of the weights of maximum margin."
        )
        return builder.build(quadratic=(weights, weights, 1.0))

    def smallest_drop(self, title: str) -> Program:
        builder, content = self.functions(title), self.content
        builder.comments.append("The optimum is the fewest statements to drop; 0 if none conflict.")
        self._leave_out_zero(builder)
        count, owners, rows = content.droppable, content.rows.statement, self.statements
        copies, is_rule = np.bincount(content.place, minlength=count)[:count], owners >= count
        rules = rows.take(is_rule).balanced()
        rules.add_to(builder, "rule", lambda: list(compress(self.row_texts(), is_rule)))
        stated = rows.take(~is_rule)
        add_elastic(builder, stated, owners[~is_rule], copies, lambda: self.texts()[:count])
        return builder.build()

    def _leave_out_zero(self, builder: ProgramBuilder) -> None:
        """The weights' sizes add up to 1 or more. A free weight is a rise or a fall, not both."""
        features = self.features
        if features.admits_zero:
            return
        sizes = self.scales if self.own_units else np.ones(features.width)
        free = np.flatnonzero(features.on_range & (features.directions == 0))

        def labels() -> list[str]:
            return [self.names[column] for column in free.tolist()]

        rise, fall = (
            builder.variables(way, len(free), labels, lower=0) for way in ("rise", "fall")
        )
        parts = each(free, sizes[free]), each(rise, -1), each(fall)
        builder.constraints("rise_or_fall", len(free), labels, *parts, lower=0, upper=0)
        builder.sos1("one_way", labels, rise, fall, big_m=BIG_M)
        total = 0, np.arange(features.width), sizes * features.directions * features.on_range
        terms = total, (0, rise, 1), (0, fall, 1)
        builder.constraints("non_zero", 1, lambda: ["weights"], *terms, lower=1)
