"""A function and values of the unknown cells, strictly inside a region where that can be."""

from dataclasses import replace
from itertools import compress

import numpy as np

from prefdsl.compiler.models.distribution.interior import Interior, interior
from prefdsl.compiler.models.stated.region import Cell, Region
from prefdsl.compiler.numerics.coordinate_walk import RANK_TOLERANCE, null_space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats

_LEVEL_TRIALS = 30
_REFINEMENTS = 3
_GRID = np.linspace(0, 1, 257)
_LAST_SHARE = np.nextafter(1, 0)


def start_in(region: Region, settings: Settings) -> tuple[Interior, Floats] | None:
    """The point, and how far through each cell it is. None if none is found.

    With each cell's value as one more coordinate, between those of its ends, all is linear.
    """
    count, height, (sums, totals) = len(region.cells), len(region.matrix), region.sums
    bounds = np.zeros((count, 2, region.width + count))
    for index, cell in enumerate(region.cells):
        bounds[index][:, cell.runs.columns] = cell.features(np.array([0, _LAST_SHARE])).T
        bounds[index, :, region.width + index] = -1
        bounds[index, 0] *= -1
    rows = np.vstack([np.hstack([region.matrix, region.loads]), *bounds])
    scales = np.append(region.means, np.zeros(count))
    inside = interior(rows, np.pad(sums, ((0, 0), (0, count))), totals, scales, settings)
    if inside is None or not count:
        return (inside, np.zeros(0)) if inside else None

    point, values = np.split(inside.point, [region.width])
    shares = np.array(list(map(_share_at, region.cells, values, [point] * count)))
    is_level = np.array([bool(cell.marginal.spline.criterion.levels) for cell in region.cells])
    generator = np.random.default_rng(0)
    for trial in range(1 + _LEVEL_TRIALS * is_level.any()):
        # A level cannot have just any value, so its neighbours are tried too.
        moved = shares + is_level * generator.normal(0, trial / _LEVEL_TRIALS, count)
        moved = np.clip(moved, 0, _LAST_SHARE)
        features = [cell.features(moved[[at]])[:, 0] for at, cell in enumerate(region.cells)]
        found = interior(region.with_cells(features), sums, totals, region.means, settings)
        if (
            found
            and np.array_equal(found.is_tight, inside.is_tight[:height])
            and np.array_equal(found.is_zero, inside.is_zero[: region.width])
        ):
            return found, moved
    return None


def _share_at(cell: Cell, value: float, point: Floats) -> float:
    """How far through the cell the function has this value, by a search on ever finer grids."""
    low, high = 0.0, _LAST_SHARE
    for _ in range(_REFINEMENTS):
        shares = low + _GRID * (high - low)
        values = point[cell.runs.columns] @ cell.features(shares)
        above = int(np.clip(np.searchsorted(values, value), 1, len(shares) - 1))
        low, high = shares[above - 1], shares[above]
    return float(np.interp(value, values[above - 1 : above + 1], [low, high]))


def without_settled_cells(
    region: Region, is_tight: Bools, is_live: Bools, shares: Floats
) -> tuple[Region, Floats, list[tuple[Cell, float]]]:
    """With the shares of the cells that are left; and the cells that have one place, with theirs.

    A cell has one place if the equalities say that its value is the one at the start. A cell also
    goes if its marginal is flat all over it, as the rows then say nothing of its place.
    """
    if not region.cells:
        return region, shares, []
    features = [cell.features(shares[[at]])[:, 0] for at, cell in enumerate(region.cells)]
    ends = (cell.features(np.array([0, _LAST_SHARE])) for cell in region.cells)
    rises = zip(region.cells, map(np.diff, ends), strict=True)
    is_flat = np.array([not rise[is_live[cell.runs.columns]].any() for cell, rise in rises])
    equalities = np.vstack([region.with_cells(features)[is_tight], region.sums[0][2:]])
    vanishing = null_space(equalities[:, is_live].T)[: is_tight.sum()].T
    freedom = null_space(vanishing @ region.loads[is_tight] * ~is_flat)
    is_placed = np.linalg.norm(freedom, axis=1) < RANK_TOLERANCE
    is_left = ~is_flat & ~is_placed
    matrix = region.with_cells([own * ~left for own, left in zip(features, is_left, strict=True)])
    placed = list(compress(zip(region.cells, shares.tolist(), strict=True), is_placed))
    cells = list(compress(region.cells, is_left))
    return replace(region, matrix=matrix, cells=cells), shares[is_left], placed
