"""The face of a region that the chains move on: its equalities, its density, and a start.

A tie is the limit of a narrow band, so the density on the face is that of the prior. Where that
limit would pile all its mass on weights of 0, the band is measured in units of those weights.
"""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.models.stated.region import Cell, Region, Simplex
from prefdsl.compiler.models.stated.start import start_in, without_settled_cells
from prefdsl.compiler.numerics.coordinate_walk import RANK_TOLERANCE, null_space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Face:
    """The rows of its region are, in turn: bounds, soft rows, factors of the density, and ties."""

    region: Region
    is_live: Bools
    """The coordinates that are not always 0."""
    bounded: int
    """So many rows stay above 0. The first are the live weights and gaps."""
    soft: slice
    factors: slice
    powers: Floats
    ties: slice
    """Equalities that depend on the mixes or the cells."""
    fixed: Floats
    """The other equalities, on the top coordinates."""
    start: Floats
    shares: Floats
    """How far through each cell the start is."""
    placed: list[tuple[Cell, float]]
    """The same of cells that the equalities fix. The region holds them as if they were known."""

    @staticmethod
    def of(region: Region, is_soft: Bools, settings: Settings) -> "Face | None":
        """None if no function meets the rows that are not soft."""
        is_soft = np.pad(is_soft, (0, len(region.matrix) - len(is_soft)))
        if (found := start_in(region.take(~is_soft), settings)) is None:
            return None
        inside, shares = found
        is_live, top = ~inside.is_zero, region.top
        is_tight = np.zeros(len(is_soft), dtype=bool)
        is_tight[~is_soft] = inside.is_tight
        region, shares, placed = without_settled_cells(region, is_tight, is_live, shares)
        whole = np.hstack([region.centred(is_live), region.loads])
        tight = whole[is_tight]
        turn, sizes, _ = np.linalg.svd(
            tight[:, top:], full_matrices=tight.shape[1] - top < len(tight)
        )
        ties, fixed = np.split(turn.T @ tight, [np.count_nonzero(sizes > RANK_TOLERANCE)])
        factors, powers = _factors(region, is_live, tight)

        # In an order that follows from what they say, whatever points they were written on.
        bounds, soft = np.flatnonzero(~is_soft & ~is_tight), np.flatnonzero(is_soft)
        bounds = bounds[np.lexsort(whole[bounds].T)]
        axes = np.eye(top, whole.shape[1])
        parts = axes[is_live[:top]], whole[bounds], whole[soft], factors @ axes, ties
        ends = np.cumsum([len(part) for part in parts]).tolist()
        strict = np.zeros(ends[-1], dtype=bool)
        strict[ends[0] : ends[2]] = region.strict[np.append(bounds, soft)]
        matrix, loads = np.hsplit(np.vstack(parts), [region.width])
        simplices = [
            Simplex(each.weight, each.columns[is_live[each.columns]])
            for each in region.simplices
            if is_live[each.weight]
        ]
        return Face(
            region=replace(region.with_rows(matrix, loads, strict), simplices=simplices),
            is_live=is_live,
            bounded=ends[1],
            soft=slice(ends[1], ends[2]),
            factors=slice(ends[2], ends[3]),
            powers=powers,
            ties=slice(ends[3], ends[4]),
            fixed=fixed[:, :top],
            start=inside.point,
            shares=shares,
            placed=placed,
        )

    def moves(self, width: int) -> Floats:
        """A basis of the changes in the first coordinates that keep their equalities.

        The top alone keeps the fixed ones, and all the coordinates keep the ties too.
        """
        region, is_live = self.region, self.is_live[:width]
        fixed = np.pad(self.fixed, ((0, 0), (0, width - region.top)))
        rows = [region.sums[0][:2, :width], fixed]
        if width > region.top:
            rows += [region.sums[0][2:], region.matrix[self.ties]]
        own = null_space(np.vstack(rows)[:, is_live])
        basis = np.zeros((width, own.shape[1]))
        basis[is_live] = own
        return basis

    @property
    def lost_dimensions(self) -> int:
        """The number of independent equalities."""
        region = self.region
        ties = np.hstack([region.matrix, region.loads])[self.ties]
        fixed = np.pad(self.fixed, ((0, 0), (0, ties.shape[1] - region.top)))
        sums = np.pad(region.sums[0] * self.is_live, ((0, 0), (0, len(region.cells))))
        dead = int(np.count_nonzero(~self.is_live))
        placed = sum(not cell.marginal.spline.criterion.levels for cell, _ in self.placed)
        return dead + placed + _rank(np.vstack([ties, fixed, sums]))


def _rank(matrix: Floats) -> int:
    return int(np.count_nonzero(np.linalg.svdvals(matrix) > RANK_TOLERANCE))


def _factors(region: Region, is_live: Bools, tight: Floats) -> tuple[Floats, Floats]:
    """Sums of weights, and the power of each in the density of the weights."""
    top, cells = region.top, np.array([cell.weight for cell in region.cells], dtype=np.int64)
    powers = {
        frozenset([weight]): power
        for weight, power in enumerate((region.concentrations[:top] - 1).tolist())
        if power and is_live[weight]
    }
    owners = np.append(region.owners, cells)
    scaled: dict[frozenset[int], int] = {}
    supports = {frozenset(owners[np.abs(row) > RANK_TOLERANCE].tolist()) for row in tight}
    singles = {frozenset([weight]) for support in supports for weight in support}
    rank = _rank(tight)
    for group in sorted(supports | singles, key=lambda group: (len(group), sorted(group))):
        if 0 < len(group) < is_live[: region.weights].sum() and max(group) < region.weights:
            # With n equalities among them, k weights have mass r^(k − 1 − n) near the size r = 0.
            among = rank - _rank(tight[:, ~np.isin(owners, list(group))])
            lacking = among + 1 - len(group) - sum(n for part, n in scaled.items() if part < group)
            if lacking > 0:
                scaled[group] = lacking
                powers[group] = powers.get(group, 0) + lacking
    rows = np.array([np.isin(np.arange(top), list(group)) for group in powers], np.float64)
    return rows.reshape(-1, top), np.array(list(powers.values()), np.float64)
