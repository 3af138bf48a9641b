"""The programs of `robust`: ordinal regression over the additive functions."""

from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import ProgramBuilder, dense, each, numbers
from prefdsl.compiler.families.additive import AdditiveFamily
from prefdsl.compiler.models.ordinal.program import OrdinalPrograms
from prefdsl.compiler.models.programs.formulation import HomogeneousRows
from prefdsl.compiler.models.programs.kinds import Ranges
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.ir.arrays import Ints

_ACCURACY = 1e-5


class RobustPrograms(OrdinalPrograms):
    @cached_property
    def family(self) -> AdditiveFamily:
        declaration = self.model.declaration
        return AdditiveFamily(self.model.spec, declaration.shapes, declaration.span)

    def ranges(self) -> Ranges | None:
        """The shares of the total weight, over the closure of the set: no statement is strict."""
        regression, criteria = Regression(self.family, self.model.kept), self.model.spec.criteria
        features, rows = regression.features, regression.statements.balanced()
        if features.admits_zero:
            return None
        builder = regression.functions(self.title)
        HomogeneousRows(rows.matrix, rows.strict & False).add_to(
            builder, "statement", regression.row_texts
        )
        names = [criterion.name for criterion in criteria]
        share = builder.variables("share", len(names), lambda: names, lower=0)
        builder.constraints("total", 1, lambda: ["shares"], (0, share, 1), lower=1, upper=1)
        for index, criterion in enumerate(criteria):
            steps = np.flatnonzero(features.owners == index)
            span = steps, features.directions[steps]
            if len(steps) and not criterion.direction:
                span = _add_span(builder, f"free_{index}", steps)
            terms = (0, *span), (0, share[index], -1)
            builder.constraints(f"share_{index}", 1, numbers(1), *terms, lower=0, upper=0)
        program = builder.build()
        ends = np.zeros((len(names), 2))
        for index, high in np.ndindex(ends.shape):
            row = (1.0 - 2 * high) * (np.arange(len(program.cost)) == share[index])
            spans = self.family.spans(features, self.extreme(program, row)[: features.width])
            ends[index, high] = spans[index] / spans.sum()
        return Ranges(names, ends, _ACCURACY, is_inner=not features.directions.all())


def _add_span(builder: ProgramBuilder, name: str, steps: Ints) -> tuple[Ints, Ints]:
    """The highest less the lowest running total of the steps, as variables and their signs.

    A binary picks where each is reached. The shares add up to 1, so no two totals differ by more.
    """
    count, labels, signs = len(steps) + 1, numbers(len(steps) + 1), np.array([1, -1])
    totals, ends = np.tri(count, len(steps), -1), builder.variables(name, 2, numbers(2))
    for end, sign, word in zip(ends, signs, (f"{name}_high", f"{name}_low"), strict=True):
        here = builder.variables(f"{word}_at", count, labels, lower=0, upper=1, integer=True)
        room = each(np.full(count, end), sign), dense(-sign * totals, steps)
        builder.constraints(f"{word}_bounds", count, labels, *room, lower=0)
        builder.constraints(f"{word}_reached", count, labels, *room, each(here), upper=1)
        builder.constraints(f"{word}_once", 1, numbers(1), (0, here, 1), lower=1, upper=1)
    return ends, signs
