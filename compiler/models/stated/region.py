"""The functions that meet some rows, as a polytope in few coordinates.

The coordinates are the weights, the gaps between thresholds, and each weight times its mix. The
first two are the top of the hierarchy. Shapes of a mix that no row tells apart share a coordinate,
whose Dirichlet concentration is their number; so a few statements give few coordinates, however
many knots there are.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.stated.marginals import Marginal
from prefdsl.compiler.models.stated.table import Table
from prefdsl.compiler.statements.rows import Rows, above, stacked
from prefdsl.compiler.statements.thresholds import threshold_columns
from prefdsl.ir.arrays import Bools, Floats, Ints

_RULE_BITS = 44
"""A trade-off's row has a factor that depends on the units. Its last bits are left by that."""


@dataclass(frozen=True, eq=False)
class Simplex:
    weight: int
    columns: Ints


@dataclass(frozen=True, eq=False)
class Runs:
    """How one marginal's shapes are merged."""

    starts: Ints
    columns: Ints
    """Each run's coordinate. One that is a whole simplex has its weight's."""


@dataclass(frozen=True, eq=False)
class Cell:
    """An unknown cell that some row speaks of. Its value is features · x[columns]."""

    weight: int
    source: int
    marginal: Marginal
    """At the cell's point alone."""
    runs: Runs
    loads: Floats
    """The value's factor in each row."""

    def features(self, shares: Floats) -> Floats:
        """A column for each share of the way through the cell."""
        return self.marginal.features(self.marginal.position(0, shares))[:, self.runs.starts].T


@dataclass(frozen=True, eq=False)
class Region:
    matrix: Floats
    """The rows, but for their unknown cells."""
    strict: Bools
    concentrations: Floats
    owners: Ints
    """Each coordinate's weight. One of the top owns itself."""
    weights: int
    top: int
    """The number of weights, and that of weights and gaps."""
    simplices: list[Simplex]
    runs: list[Runs]
    cells: list[Cell]

    @staticmethod
    def of(table: Table, rows: Rows) -> "Region":
        """The given rows come first, and then those that keep the marginals' shapes."""
        shaping = [each.shape_rows() for each in table.marginals]
        firsts = len(rows) + np.cumsum([0, *map(len, shaping)])
        blank = above(np.zeros(firsts[-1] - len(rows), np.int64), 0, strict=False)
        rows = stacked(rows, blank)
        weights, gaps = len(table.marginals), table.thresholds and table.thresholds + 1
        top = np.zeros((len(rows), weights + gaps))
        top[:, weights:] = threshold_columns(rows, table.thresholds) @ np.tri(
            table.thresholds, gaps
        )
        concentrations = [each.concentration for each in table.marginals] + [1.0] * gaps
        blocks, simplices, all_runs, cells = [top], [], [], []
        used, places = np.unique(rows.points, return_inverse=True)
        rows = replace(rows, points=places.reshape(-1, 4))
        for weight, whole in enumerate(table.marginals):
            marginal = whole.at_points(used)
            block = rows.over(marginal.features(marginal.known))
            block[firsts[weight] : firsts[weight + 1]] = shaping[weight]
            loads = _loads(rows, marginal, table.source[used])
            starts = _run_starts(block, marginal.at_points(np.array(list(loads), np.int64)))
            runs = Runs(starts, np.full(len(starts), weight))
            lengths = np.diff(starts, append=marginal.size)
            edges = np.flatnonzero(starts % marginal.simplex_size == 0)
            for own in np.split(np.arange(len(starts)), edges[1:]):
                if len(own) == 1:
                    top[:, weight] += block[:, starts[own[0]]]
                else:
                    runs.columns[own] = len(concentrations) + np.arange(len(own))
                    simplices.append(Simplex(weight, runs.columns[own]))
                    blocks.append(block[:, starts[own]])
                    concentrations += lengths[own].tolist()
            all_runs.append(runs)
            cells += [
                Cell(weight, table.source[used[at]], marginal.at_points(np.array([at])), runs, load)
                for at, load in loads.items()
            ]
        owners = np.arange(len(concentrations))
        for simplex in simplices:
            owners[simplex.columns] = simplex.weight
        return Region(
            matrix=np.hstack(blocks),
            strict=rows.strict,
            concentrations=np.array(concentrations),
            owners=owners,
            weights=weights,
            top=weights + gaps,
            simplices=simplices,
            runs=all_runs,
            cells=cells,
        )._normalised()

    @property
    def width(self) -> int:
        return len(self.concentrations)

    @cached_property
    def means(self) -> Floats:
        """Each coordinate's, before any statement."""
        means = self.concentrations.copy()
        for part in slice(self.weights), slice(self.weights, self.top):
            means[part] /= means[part].sum()
        for simplex in self.simplices:
            means[simplex.columns] *= means[simplex.weight] / means[simplex.columns].sum()
        return means

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """Rows and their values: the weights sum to 1, so do the gaps, and a mix to its weight."""
        sums, totals = np.zeros((2 + len(self.simplices), self.width)), [1, self.top > self.weights]
        sums[0, : self.weights] = sums[1, self.weights : self.top] = 1
        for row, simplex in zip(sums[2:], self.simplices, strict=True):
            row[simplex.columns], row[simplex.weight] = 1, -1
        return sums, np.append(totals, np.zeros(len(self.simplices)))

    @property
    def loads(self) -> Floats:
        """A column for each cell."""
        return np.column_stack([self.matrix[:, :0], *(cell.loads for cell in self.cells)])

    def centred(self, is_live: Bools) -> Floats:
        """The rows on these coordinates. What all of a mix's shapes share goes to its weight."""
        matrix = self.matrix.copy()
        for simplex in self.simplices:
            shared = self.matrix[:, simplex.columns[is_live[simplex.columns].argmax()]]
            matrix[:, simplex.columns] -= shared[:, None]
            matrix[:, simplex.weight] += shared
        return matrix * is_live

    def with_cells(self, features: list[Floats]) -> Floats:
        """The rows, given each cell's features."""
        matrix = self.matrix.copy()
        for cell, own in zip(self.cells, features, strict=True):
            matrix[:, cell.runs.columns] += np.outer(cell.loads, own)
        return matrix

    def with_rows(self, matrix: Floats, loads: Floats, strict: Bools) -> "Region":
        cells = [replace(cell, loads=own) for cell, own in zip(self.cells, loads.T, strict=True)]
        return replace(self, matrix=matrix, strict=strict, cells=cells)

    def take(self, rows: Ints | Bools) -> "Region":
        return self.with_rows(self.matrix[rows], self.loads[rows], self.strict[rows])

    def _normalised(self) -> "Region":
        sizes = np.abs(np.hstack([self.matrix, self.loads])).max(axis=1, keepdims=True)
        sizes[sizes == 0] = 1
        fractions, exponents = np.frexp(self.matrix / sizes)
        matrix = np.ldexp(np.rint(np.ldexp(fractions, _RULE_BITS)), exponents - _RULE_BITS)
        return self.with_rows(matrix, self.loads / sizes, self.strict)


def _loads(rows: Rows, marginal: Marginal, sources: Ints) -> dict[int, Floats]:
    """Of each unknown cell that some row needs, by one of the points that have it."""
    unknown = marginal.unknown
    _, firsts, cell = np.unique(sources[unknown], return_index=True, return_inverse=True)
    marks = np.zeros((len(sources), len(firsts)))
    marks[unknown, cell] = 1
    pairs = zip(unknown[firsts].tolist(), rows.over(marks).T, strict=True)
    return {point: load for point, load in pairs if load.any()}


def _run_starts(block: Floats, cells: Marginal) -> Ints:
    """Where a simplex starts, or a shape that the rows may tell from the one before."""
    lows, highs = cells.features(cells.lows), cells.features(cells.highs)
    is_start = np.diff(np.vstack([block, lows]), axis=1, prepend=0).any(axis=0)
    is_varying = (lows != highs).any(axis=0)
    is_start |= is_varying | np.roll(is_varying, 1)
    is_start[:: cells.simplex_size] = True
    return np.flatnonzero(is_start)
