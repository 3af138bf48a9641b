"""The linear family: a weight for each criterion, or for each step of its levels."""

from fractions import Fraction

import numpy as np

from prefdsl.compiler.families.features import Family, Features, Integers
from prefdsl.compiler.families.linear_columns import LinearFeatures
from prefdsl.compiler.numerics.exact.numbers import EPSILON
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, Points

_EAGER_CELLS = 50_000
_TINIEST = float(np.finfo(np.float64).smallest_subnormal)


class LinearFamily(Family):
    noun = "linear function"
    admits_zero = True

    def __init__(self, criteria: tuple[Criterion, ...]) -> None:
        self.linear = LinearFeatures(criteria)
        self.order = np.argsort(
            np.argsort(canonical_order(criteria))[self.linear.criterion], kind="stable"
        )
        """The columns of `linear`, as they are ordered here."""

    def written(self, points: Points) -> tuple[Floats, list[str]]:
        names = [self.linear.names[column] for column in self.order]
        return self.linear.floats(points)[:, self.order], names

    def features(self, points: Points) -> Features:
        """They are measured from the first point, as an offset would swamp the differences."""
        halves = self.written(points)[0] / 2  # so that no difference overflows
        moved = halves - halves[:1]
        sizes = np.abs(halves).max(axis=0, initial=_TINIEST)
        spans = np.abs(moved).max(axis=0, initial=0)
        spans = np.where(spans > 0, spans, np.maximum(sizes, 1))

        def exact(chosen: Ints) -> tuple[Integers, int]:
            if not len(chosen):
                return np.zeros((0, len(spans)), dtype=object), 1
            cells, denominator = self.linear.exact(points.take(np.append(0, chosen)))
            return (cells[1:] - cells[0])[:, self.order], denominator

        whole = exact(np.arange(len(points))) if halves.size <= _EAGER_CELLS else None
        return Features(
            exact=exact if whole is None else lambda chosen: (whole[0][chosen], whole[1]),
            scales=[2 * Fraction(span) for span in spans.tolist()],
            rough=lambda: moved / spans,
            error=float((4 * (EPSILON * sizes + _TINIEST) / spans).max(initial=0)),
            owners=self.linear.criterion[self.order],
            directions=self.linear.signs[self.order],
            equalities=np.zeros((0, len(spans)), dtype=object),
        )
