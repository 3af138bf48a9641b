"""The float results of a batch of programs, as integers that are yet to be checked.

With small cells the simplex method's results are near whole, and are rounded all at once. With
hinges or large factors, each is put back on its tight planes in exact arithmetic.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.families.features import Integers
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.ordinal.steps.functions import SparseFunctions
from prefdsl.compiler.numerics.exact.rounding import on_tight_planes
from prefdsl.compiler.numerics.sparse_simplex import Proposals
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints

_LARGEST = 2**44
"""Sums of this size over all the criteria fit a machine integer."""
_NOISE = 1e-11

Certificate = tuple[Rows, Integers, int]
"""Rows, their Farkas multipliers, and the positive one of a pair."""


@dataclass(frozen=True, eq=False)
class Solved:
    features: StepFeatures
    rows: Rows
    tops: Ints
    sides: Ints
    """For each program, the shared columns and then its own."""
    shared: Integers
    own: Integers
    """The rows' exact cells: [row, column] and [row, program, column]."""
    leads: Integers
    """Those of each program's last row, which is its pair."""
    proposals: Proposals

    def whole_marginals(self) -> Ints:
        """A column for each program."""
        sizes = _whole(self.proposals.solutions)
        program, column = np.nonzero(sizes > 0)
        rises = np.zeros((len(self.features.chain), len(sizes)), dtype=np.int64)
        places = self.tops[program, column], program
        np.add.at(rises, places, (sizes * self.sides)[program, column])
        return np.cumsum(rises, axis=0)

    def functions(self, is_bound: Bools) -> SparseFunctions:
        """`is_bound` has the rows that each program must meet."""
        solutions, shared = _cleaned(self.proposals.solutions), self.shared.shape[1]
        tops = np.zeros((len(solutions), np.count_nonzero(solutions, axis=1).max()), np.int64)
        sizes = np.zeros(tops.shape, dtype=object)
        for at in np.flatnonzero(solutions.any(axis=1)).tolist():
            used = np.flatnonzero(solutions[at])
            parts = (
                self.shared[:, used[used < shared]],
                self.own[:, at, used[used >= shared] - shared],
            )
            planes = np.vstack([np.hstack(parts), self.leads[at, used]])[is_bound[at]]
            tops[at, : len(used)] = own = self.tops[at, used]
            whole = on_tight_planes(planes, solutions[at, used], self.features.knot_units[own])
            sizes[at, : len(used)] = np.abs(whole) * self.sides[at, used]
        return SparseFunctions(self.features, tops, sizes)

    def certificates(self, is_whole: bool) -> list[Certificate]:
        multipliers, found = (_whole if is_whole else _cleaned)(self.proposals.multipliers), []
        units = np.append(np.broadcast_to(self.rows.sizes, len(self.rows)), 1.0)
        for at in np.flatnonzero(multipliers[:, -1] > 0).tolist():
            used = np.flatnonzero(multipliers[at] > 0)
            shares, stated = multipliers[at, used], used[:-1]
            if not is_whole:
                cells = np.hstack([self.shared[stated], self.own[stated, at]])
                planes = -np.vstack([cells, self.leads[at]]).T
                shares = np.abs(on_tight_planes(planes, shares, units[used]))
            if shares[-1]:
                found.append((self.rows.take(stated), shares[:-1], int(shares[-1])))
        return found


def _whole(rows: Floats) -> Ints:
    """The nearest integers; 0 for a row that is too large, or not a number."""
    is_small = np.abs(rows).sum(axis=1, keepdims=True) < _LARGEST
    return np.rint(np.where(is_small, rows, 0)).astype(np.int64)


def _cleaned(rows: Floats) -> Floats:
    """Each over its largest entry, with 0 for noise and for what is not a number."""
    with np.errstate(all="ignore"):
        rows = rows / rows.max(axis=1, keepdims=True, initial=0)
    return np.where(rows > _NOISE, rows, 0)
