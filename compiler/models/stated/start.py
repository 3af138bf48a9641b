"""A function and values of the unknown cells, strictly inside a region where that can be."""

import numpy as np

from prefdsl.compiler.models.distribution.interior import Interior, interior
from prefdsl.compiler.models.stated.region import Cell, Region
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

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
