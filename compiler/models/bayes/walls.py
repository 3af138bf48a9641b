"""The rules, as walls around the coordinates of the weights.

The equations that all people share take coordinates away. A person's own equations are kept by
moving only along them.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.bayes.prior import RULED_SPREAD, Prior, on_grid
from prefdsl.compiler.models.uta.rules import Rules, rules_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.coordinate_walk import null_space
from prefdsl.compiler.numerics.hamiltonian import Singles, Walls, singles
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.colours import Colours, hashed
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form

_FLAT = 1e-9


@dataclass(frozen=True, eq=False)
class Region:
    """One person's weights: rows @ x + offsets ≥ 0, and equations @ (x − inside) = 0."""

    rows: Floats
    offsets: Floats
    equations: Floats
    """Orthonormal."""
    inside: Floats


@dataclass(frozen=True, eq=False)
class RuledWeights:
    """The link's weights are origin + axes @ x, up to `RULED_SPREAD`, and their mean is 1."""

    origin: Floats
    axes: Floats
    regions: list[Region]
    """The first is that of the rules that all share."""
    region: Ints
    """Of each person."""

    @property
    def colours(self) -> Colours:
        """A hash of each region."""
        parts = (np.concatenate(list(vars(one).values()), axis=None) for one in self.regions)
        return hashed([zlib.crc32(on_grid(each).tobytes()) for each in parts])

    @staticmethod
    def of(spec: Spec, space: Space, prior: Prior) -> "RuledWeights | None":
        """`space` has only the rules that all share."""
        statements, splines = spec.statements, space.basis.splines
        is_rule = statements.form == Form.RULE
        if not (is_rule.any() and prior.monotone):
            return None
        is_live = np.array([spline.size > 0 for spline in splines])
        is_weight = is_live & [not spline.is_free for spline in splines]
        units = np.array([part.columns[: space.basis.size, 0].sum() for part in prior.weighted])
        units = units[: prior.monotone]

        def polytope(rules: Rules | None) -> tuple[Floats, Floats, Floats]:
            """Inequalities, directions and a point inside, in the link's weights."""
            assert rules is not None, "rules that contradict each other were refused"
            inside = rules.centre[is_weight] / units
            rows = np.vstack([rules.matrix[:, is_weight] * units, np.eye(len(units))])
            is_tight = np.append(rules.tie, inside == 0)
            free = null_space(np.vstack([rows[is_tight], np.ones(len(units))]))
            return rows[~is_tight], free, inside / (inside.mean() or 1)

        polytopes = [polytope(space.rules)]
        region = np.zeros(max(len(spec.groups), 1), dtype=np.int64)
        for group in np.unique(statements.group[is_rule & (statements.group != NONE)]).tolist():
            own = spec.keeping(is_rule & np.isin(statements.group, (NONE, group)))
            region[group] = len(polytopes)
            polytopes.append(polytope(rules_of(own, space.training.columns, is_live)))
        _, free, inside = polytopes[0]
        axes, origin = _settled(free), inside + free @ (free.T @ (1 - inside))
        return RuledWeights(
            origin, axes, [_region(*each, origin, axes) for each in polytopes], region
        )


@dataclass(frozen=True, eq=False)
class Bounds:
    """The regions of the people in a sampler, over all the coordinates."""

    walls: Walls | None
    equations: Floats | None
    inside: Singles
    """[coordinate, person or 1, 1]"""
    is_walled: Bools
    """The coordinates of the weights, which come after the scale's."""

    @staticmethod
    def of(regions: Sequence[Region], size: int) -> "Bounds":
        """There is no region, one for all, or one for each person."""
        own = slice(1, 1 + max((len(one.inside) for one in regions), default=0))
        walls = max((len(one.rows) for one in regions), default=0)
        tight = max((len(one.equations) for one in regions), default=0)
        rows, equations = (np.zeros((len(regions), count, size)) for count in (walls, tight))
        # A wall that only pads is never met.
        offsets, inside = np.ones((walls, len(regions), 1)), np.zeros((size, len(regions) or 1, 1))
        for index, region in enumerate(regions):
            rows[index, : len(region.rows), own] = region.rows
            offsets[: len(region.rows), index, 0] = region.offsets
            equations[index, : len(region.equations), own] = region.equations
            inside[own, index, 0] = region.inside
        is_walled = np.zeros(size, dtype=bool)
        is_walled[own] = True
        found = Walls(singles(rows), singles(offsets)) if walls else None
        return Bounds(
            found, singles(equations).astype(float) if tight else None, singles(inside), is_walled
        )

    @property
    def are_personal(self) -> bool:
        return bool(self.inside.shape[1] > 1)


def _region(rows: Floats, free: Floats, inside: Floats, origin: Floats, axes: Floats) -> Region:
    slopes = RULED_SPREAD * rows @ axes
    can_bind = np.abs(rows @ free).max(axis=1, initial=0) > _FLAT
    equations = _settled(null_space(free.T @ axes)).T
    inside = (inside - origin) @ axes / RULED_SPREAD
    return Region(slopes[can_bind], rows[can_bind] @ origin, equations, inside)


def _settled(basis: Floats) -> Floats:
    """Orthonormal columns of the same span, which rounding does not turn as it does an SVD's."""
    generic = on_grid(np.random.default_rng(0).standard_normal(basis.shape))
    projected = basis @ (basis.T @ generic)
    return np.asarray(np.linalg.solve(np.linalg.cholesky(projected.T @ projected), projected.T).T)
