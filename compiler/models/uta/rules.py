"""The rules, as rows over the weights of the criteria; and the centre of the weights they allow.

A rule's points are at the ends of the ranges, or else its criteria are linear, so it says nothing
of a curve. The centre is that of the largest ellipsoid among the allowed weights. For a ranking of
weights that is the rank-order centroid, and a rule that is far from binding does not move it.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from prefdsl.compiler.numerics.ellipsoid import largest_ellipsoid
from prefdsl.compiler.numerics.exact.numbers import integers, unit_rows
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form, Relation

_MARGIN = 0.2
"""A strict rule keeps this share of the lead that it has at the centre."""
_SLACK = 1e-7
"""What a solver may leave of a broken rule."""
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Rules:
    """matrix @ weights ≥ margins · Σ weights, with the criteria in canonical order."""

    statements: Ints
    matrix: Floats
    tie: Bools
    """The equations, and the other rules that can only just hold."""
    margins: Floats
    is_ruled: Bools
    """The criteria on which some rule bears."""
    centre: Floats
    """Each weight, as a multiple of the mean of those criteria's; 1 for the others."""
    radii: Floats
    """Rows that are 0 at the centre. On the ellipsoid, their norm is those criteria's weight."""

    def __len__(self) -> int:
        return len(self.statements)

    @property
    def rows(self) -> Floats:
        """With the margins taken in, so that they are at least 0."""
        return self.matrix - self.margins[:, None]

    def narrowed(self, share: float) -> "Rules":
        return replace(self, margins=share * self.margins)

    def broken_by(self, weights: Floats) -> Ints:
        """The statements of the rules that weights of sum 1 do not keep."""
        values = self.matrix @ weights
        is_broken = np.where(self.tie, np.abs(values), -values) > _SLACK
        return self.statements[is_broken | ((self.margins > 0) & (values <= 0))]


def rules_of(spec: Spec, columns: Ints, is_live: Bools) -> Rules | None:
    """`columns` is the canonical order. None if the rules need a weight that is not live."""
    chosen = np.flatnonzero(spec.statements.form == Form.RULE)
    if not len(chosen):
        nothing, ones = np.zeros((0, len(columns))), np.ones(len(columns))
        return Rules(chosen, nothing, chosen > 0, np.zeros(0), ones < 0, ones, nothing)
    rows, relations = _rows(spec, chosen)[:, columns] * is_live, spec.statements.relation[chosen]
    # Each rule once, in the order of its content.
    first = dict(zip(zip(map(tuple, rows), relations.tolist(), strict=True), chosen, strict=True))
    distinct = tuple(sorted(first))
    has_free = not all(criterion.direction for criterion in spec.criteria)
    found = _centred(distinct, tuple(is_live.tolist()), has_free)
    return found and replace(found, statements=np.array([first[each] for each in distinct]))


def _rows(spec: Spec, chosen: Ints) -> Objects:
    """In lowest terms."""
    criteria, rules = spec.criteria, spec.statements.take(chosen)
    assert rules.factors is not None
    ends = Points(np.array([(each.low, each.high) for each in criteria]).T)
    cells = spec.points.take(rules.points.ravel()).followed_by(ends).integers()[0]
    gains = (integers(rules.factors)[:, :, None] * cells[:-2].reshape(len(rules), 4, -1)).sum(
        axis=1
    )
    spans = (cells[-1] - cells[-2]) * [int(each.direction) for each in criteria]
    common = math.lcm(*filter(None, spans))
    rows = gains * integers([span and common // span for span in spans])
    return integers(rows // integers([[math.gcd(*row) or 1] for row in rows]))


@lru_cache(maxsize=16)
def _centred(
    rules: tuple[tuple[tuple[int, ...], int], ...], is_live: tuple[bool, ...], has_free: bool
) -> Rules | None:
    """The people of a survey mostly share their rules, so this is kept."""
    exact, relations = integers([row for row, _ in rules]), np.array([each for _, each in rules])
    matrix, is_ruled, count = unit_rows(exact), (exact != 0).any(axis=0), len(rules)
    signs = np.eye(is_ruled.sum(), dtype=np.int64)
    rows = np.vstack([exact[:, is_ruled], integers(signs)])
    is_tight, inside = _relative_interior(
        rows, np.append(relations == Relation.TIE, np.zeros(len(signs), dtype=bool))
    )
    is_strict, has_others = relations == Relation.STRICT, (is_live & ~is_ruled).any()
    if is_tight[:count][is_strict].any() or not (inside.any() or has_others or has_free):
        return None
    centre, radii = np.ones(len(is_live)), np.zeros(matrix.shape)
    centre[is_ruled] = 0.0
    if inside.any():
        shares, stiffness = _centre(unit_rows(rows), is_tight, inside / inside.sum())
        centre[is_ruled] = len(shares) * shares * ~is_tight[count:]
        leads = matrix[:, is_ruled] @ shares
        radii = np.sqrt(stiffness[:count, None]) * (matrix - leads[:, None]) * is_ruled
    margins = _MARGIN * is_strict * (matrix @ centre) / max(sum(is_live), 1)
    radii = radii[~is_tight[:count]]
    return Rules(np.arange(count), matrix, is_tight[:count], margins, is_ruled, centre, radii)


def _relative_interior(rows: Objects, is_tight: Bools) -> tuple[Bools, Floats]:
    """The rows that are 0 wherever all hold, and weights at which the others are above 0.

    This is facial reduction: the rows of a Farkas proof that there are no such weights are all 0.
    """
    if not rows.shape[1]:
        return np.ones(len(rows), dtype=bool), np.zeros(0)
    sizes, signs = np.abs(rows).max(axis=1), np.ones(rows.shape[1], dtype=np.int64)
    is_tight = is_tight | (sizes == 0)
    while True:
        matrix, bounds = np.vstack([rows, -rows[is_tight]]), sizes * ~is_tight
        outcome = Polyhedron(matrix, np.append(bounds, bounds[is_tight]), signs).find()
        if isinstance(outcome, Feasible):
            return is_tight, outcome.point.floats()
        is_tight[outcome.rows[outcome.rows < len(rows)]] = True


def _centre(rows: Floats, is_tight: Bools, inside: Floats) -> tuple[Floats, Floats]:
    """Weights of sum 1, and each row's stiffness in the ellipsoid about them."""
    _, sizes, axes = np.linalg.svd(np.vstack([rows[is_tight], np.ones(len(inside))]))
    free = axes[np.count_nonzero(sizes > _ROUNDING) :].T
    slopes, stiffness = -rows @ free, np.zeros(len(rows))
    can_bind = ~is_tight & (np.abs(slopes).max(axis=1, initial=0.0) > _ROUNDING)
    move, stiffness[can_bind] = largest_ellipsoid(slopes[can_bind], rows[can_bind] @ inside)
    return inside + free @ move, stiffness
