"""One additive value function, which scores and sorts points with no spec and no solver."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise

import numpy as np

from prefdsl.compiler.families.splines.i_splines import locate
from prefdsl.compiler.families.splines.means import at_cells, ends_of
from prefdsl.compiler.families.splines.unfolding import unfolded
from prefdsl.compiler.numerics.bernstein import powers_to_bernstein, turning_points
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, CriterionSet, Curvature
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote
from prefdsl.results.fit import Piece

TIE = 1e-9
"""Scores no further apart than this are equal."""

_SLACK = 1e-7
"""What rounding may leave of a fault in normalisation, continuity or shape."""
_SAMPLES = 8
"""A piece's curvature is checked on so many chords."""

_LEAST_END_SLOPE = 0.1
"""As a share of the end piece's mean slope. A curve that levels off just at the end of its range
would else tie all values beyond it, however bad."""

Marginal = tuple[Piece, ...]


@dataclass(frozen=True, eq=False)
class AdditiveFunction:
    criteria: tuple[Criterion, ...]
    marginals: tuple[Marginal, ...]
    class_names: tuple[str, ...] = ()
    """Worst first."""
    cuts: tuple[float, ...] = ()
    """The least score of each class but the worst."""
    groups: tuple[CriterionSet, ...] = ()
    requirements: tuple[Quote, ...] = ()
    """The `require` lines, which knock rows out of a table before it is ranked."""

    def shown_marginals(self) -> dict[str, Marginal]:
        """Against the user's own values, where those of `near` criteria are against distances."""
        return {
            criterion.name: unfolded(marginal, criterion.near) if criterion.near else marginal
            for criterion, marginal in zip(self.criteria, self.marginals, strict=True)
        }

    def contributions(self, points: Points) -> Floats:
        """Each point's score, split into a column for each criterion.

        Past its range a marginal goes on in a straight line. A cell that is not known has the
        marginal's mean over its interval.
        """
        columns = zip(self.criteria, self.marginals, ends_of(points, self.criteria), strict=True)
        return np.column_stack([_at_cells(*column) for column in columns])

    def scores(self, points: Points) -> Floats:
        return np.asarray(self.contributions(points).sum(axis=1))

    def ranks(self, points: Points) -> Ints:
        return ranks_of(self.scores(points))

    def classes(self, points: Points) -> Ints:
        """Each point's index into `class_names`."""
        return np.searchsorted(self.cuts, self.scores(points) + TIE, side="right")

    def thresholds(self) -> dict[str, float]:
        return dict(zip(self.class_names[1:], self.cuts, strict=True))

    def weights(self) -> dict[str, float]:
        pairs = zip(self.criteria, map(np.ndarray.tolist, self._outlines), strict=True)
        return {criterion.name: max(values) - min(values) for criterion, values in pairs}

    @cached_property
    def _outlines(self) -> list[Floats]:
        return [outline(marginal)[1] for marginal in self.marginals]

    def fault(self) -> str | None:
        """Why this is no normalised, continuous function of the declared shapes, if it is not."""
        total = 0.0
        for criterion, marginal, values in zip(
            self.criteria, self.marginals, self._outlines, strict=True
        ):
            signed = criterion.direction * values
            if (np.maximum.accumulate(signed) - signed).max() > _SLACK:
                return f"the marginal of {criterion.name} is not {criterion.direction.name.lower()}"
            jumps = (sum(a.coefficients) - b.coefficients[0] for a, b in pairwise(marginal))
            if any(abs(jump) > _SLACK for jump in jumps):
                return f"the marginal of {criterion.name} jumps at a knot"
            if _is_misshapen(criterion.curvature, marginal):
                return f"the marginal of {criterion.name} is not {criterion.curvature}"
            if not abs(values.min()) <= _SLACK:
                return f"the marginal of {criterion.name} is not 0 at its worst value"
            total += values.max()
        if not abs(total - 1) <= _SLACK:
            return f"the weights sum to {total:.9g}, not to 1"
        if not (np.isfinite(self.cuts).all() and (np.diff(self.cuts) >= 0).all()):
            return "the thresholds are not ascending numbers"
        return None


def ranks_of(scores: Floats) -> Ints:
    """1 for the best; ties share the better rank."""
    order = np.argsort(-scores)
    is_first = np.diff(scores[order], prepend=np.inf) < -TIE
    ranks = np.empty(len(scores), dtype=np.int64)
    ranks[order] = np.maximum.accumulate(np.where(is_first, np.arange(len(scores)), 0)) + 1
    return ranks


def outline(marginal: Marginal) -> tuple[Floats, Floats]:
    """The knots and the roots of the slope, with the marginal's values. It is monotone between."""
    if len(marginal[0].coefficients) == 2:
        pieces = [(each.from_, each.to, *accumulate(each.coefficients)) for each in marginal]
        table = np.array(pieces)
        return table[:, :2].ravel(), table[:, 2:].ravel()
    places, values = [], []
    for piece in marginal:
        t, at_t = turning_points(
            piece.coefficients @ powers_to_bernstein(len(piece.coefficients) - 1)
        )
        places.append(np.clip(piece.from_ * (1 - t) + piece.to * t, piece.from_, piece.to))
        values.append(at_t)
    return np.concatenate(places), np.concatenate(values)


def _is_misshapen(curvature: Curvature, marginal: Marginal) -> bool:
    """Is a sample on the wrong side of its neighbours' chord? Slopes would magnify rounding."""
    if curvature is Curvature.ANY or marginal[0].from_ == marginal[-1].to:
        return False
    halves = _breaks(marginal) / 2
    halves = np.unique(np.linspace(halves[:-1], halves[1:], _SAMPLES + 1))
    rises, runs = np.diff(_values(marginal, 2 * halves)), np.diff(halves)
    bulges = rises[:-1] - (rises[:-1] + rises[1:]) * (runs[:-1] / (runs[:-1] + runs[1:]))
    faults = {Curvature.CONCAVE: -bulges, Curvature.CONVEX: bulges}.get(curvature, np.abs(bulges))
    return bool((faults > _SLACK).any())


def _at_cells(criterion: Criterion, marginal: Marginal, cells: tuple[Floats, Floats]) -> Floats:
    curve, degree = partial(_extended, criterion, marginal), len(marginal[0].coefficients) - 1
    return at_cells(curve, criterion, _breaks(marginal), degree, *cells)


def _breaks(marginal: Marginal) -> Floats:
    return np.array([marginal[0].from_, *(each.to for each in marginal)])


def _extended(criterion: Criterion, marginal: Marginal, values: Floats) -> Floats:
    low, high = marginal[0].from_, marginal[-1].to
    if low == high:
        return np.full(len(values), marginal[0].coefficients[0])
    if low <= values.min(initial=high) and values.max(initial=low) <= high:
        return _values(marginal, values)
    nearest = np.clip(values, low, high)
    total = _values(marginal, nearest)
    for piece, t, is_past in (marginal[0], 0, values < low), (marginal[-1], 1, values > high):
        if is_past.any():
            slope = _end_slope(piece, t, criterion) / (piece.to - piece.from_)
            total[is_past] += (values - nearest)[is_past] * slope
    return total


def _end_slope(piece: Piece, t: int, criterion: Criterion) -> float:
    """du/dt with which the marginal leaves the piece at t = 0 or t = 1."""
    rises = piece.coefficients[1:]
    slope = sum(order * rise * t ** (order - 1) for order, rise in enumerate(rises, start=1))
    if direction := criterion.direction:
        # A steeper line than the tangent would break a curvature.
        least = _LEAST_END_SLOPE * (criterion.curvature is Curvature.ANY)
        slope = direction * max(direction * slope, direction * sum(rises) * least, 0)
    # What a solver leaves of 0 must not grow into a preference.
    return float(slope) if abs(slope) > TIE else 0.0


def _values(marginal: Marginal, values: Floats) -> Floats:
    powers = np.array([piece.coefficients for piece in marginal]).T
    piece, t = locate(_breaks(marginal), values)
    total: Floats = powers[-1][piece]
    for coefficients in powers[-2::-1]:
        total = total * t + coefficients[piece]
    return total
