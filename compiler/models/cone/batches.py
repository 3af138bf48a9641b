"""Many comparisons under `cone` at once: each adds one row to the same linear program.

The program is solved once, on a working set of its rows. Each comparison starts from that basis.
"""

from functools import cached_property

import numpy as np

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Infeasible, Polyhedron
from prefdsl.compiler.numerics.exact.region import Region
from prefdsl.compiler.numerics.minimal_cores import ABSENT, minimal_cores
from prefdsl.compiler.numerics.row_generation import Violations, evenly_spread, generate_rows
from prefdsl.ir.arrays import Bools, Ints, Objects
from prefdsl.ir.statements import NONE

_FIRST_ROWS = 200
_NOISE = 1e-7
"""Above what the perturbation of a game leaves of a tight row."""


class ComparisonBatches:
    def __init__(self, system: System, non_zero: Objects) -> None:
        """`non_zero` holds any row that must be positive to rule out the zero function."""
        self._system, self._non_zero = system, non_zero
        self._working = evenly_spread(len(system.rows), _FIRST_ROWS)
        self._relaxation = _Relaxation(system, np.flatnonzero(self._working), non_zero)

    def solve(self, leads: Objects, strict: Bools) -> list[Function | Ints]:
        """For each row, a function that meets it, or else statements that rule it out."""
        system = self._system
        leads = _widened(leads, system.features.width)

        def solve(chosen: Ints) -> list[Function | Ints]:
            system.settings.check_time()
            if len(chosen) > self._relaxation.count:
                self._relaxation = _Relaxation(system, chosen, self._non_zero)
            return self._relaxation.solve(leads, strict)

        def violations(outcomes: list[Function | Ints]) -> Violations:
            least, violated = np.zeros(len(system.rows)), np.zeros(len(system.rows), dtype=bool)
            for function in (each for each in outcomes if isinstance(each, Function)):
                signs, slacks = system.features.slacks(system.rows, function)
                np.minimum(least, slacks, out=least)
                violated |= signs < system.rows.strict
            return least, violated

        return generate_rows(self._working, solve, violations)

    def minimal_cores(self, leads: Objects, strict: Bools) -> dict[int, Ints]:
        """For each row that is ruled out, statements that do so and of which none is spare."""
        outcomes = enumerate(self.solve(leads, strict))
        cores = {row: found for row, found in outcomes if not isinstance(found, Function)}
        relaxation, rows = self._relaxation, list(cores)
        if relaxation.gives_minimal_cores:
            return cores
        trials = relaxation.trials(_widened(leads[rows], self._system.features.width), strict[rows])
        shrunk = minimal_cores(
            list(cores.values()),
            lambda some, subsets: relaxation.refute(trials.take(some), subsets),
        )
        return dict(zip(rows, shrunk, strict=True))


class _Relaxation:
    def __init__(self, system: System, chosen: Ints, non_zero: Objects) -> None:
        rows, self._features, self.count = system.rows.take(chosen), system.features, len(chosen)
        matrix = np.vstack([self._features.exact_rows(rows)[0], non_zero])
        bounds = integers(np.append(rows.strict, [True] * len(non_zero)).astype(np.int64))
        self._polyhedron = Polyhedron(matrix, bounds, self._features.signs)
        self._statements = np.append(rows.statement, np.full(len(non_zero), NONE))

    @property
    def gives_minimal_cores(self) -> bool:
        """A basis's certificate has no spare row (Gleeson and Ryan), counting signs as rows."""
        is_one_to_one = len(np.setdiff1d(self._statements, [NONE])) == len(self._statements)
        return is_one_to_one and not self._polyhedron.signs.any()

    def trials(self, leads: Objects, strict: Bools) -> Polyhedron:
        return self._polyhedron.alike(leads, integers(strict.astype(np.int64)))

    def solve(self, leads: Objects, strict: Bools) -> list[Function | Ints]:
        trials = self.trials(leads, strict)
        probes = self._region.probe(trials) if len(trials) > 1 else None
        outcomes: list[Function | Ints] = []
        for index in range(len(trials)):
            if probes and probes.refuted[index]:
                outcomes.append(self._stated(np.flatnonzero(probes.reasons[index])))
            elif isinstance(found := self._region.within(trials.take([index])).find(), Infeasible):
                outcomes.append(self._stated(found.rows[found.rows < len(self._polyhedron)]))
            else:
                outcomes.append(self._features.function(found.point.numerators))
        return outcomes

    def refute(self, trials: Polyhedron, subsets: Ints) -> tuple[Bools, Bools]:
        """Does each row of statements rule out its trial, and which of them are enough?"""
        own = self._rows_of[:, subsets]
        fixed = np.flatnonzero(self._statements == NONE)
        last = len(self._polyhedron) + np.arange(len(trials))[:, None]
        places = np.hstack([*own, np.tile(fixed, (len(trials), 1)), last])
        whole = self._polyhedron + trials
        (coordinate, side), is_there = whole.halves, places != ABSENT
        matrices = (whole.balanced[0][:, coordinate] * side)[places] * is_there[:, :, None]
        needed = (whole.bounds > 0)[places] & is_there
        strategies, blamed = games.play(matrices, needed)
        # A false "feasible" would only leave a spare statement in a reason, so floats may say it.
        slacks = (matrices @ strategies[:, :, None])[:, :, 0]
        is_feasible = (slacks > np.where(needed, 0, -_NOISE)).all(axis=1)
        for game in np.flatnonzero(~is_feasible & ~blamed.any(axis=1)).tolist():
            there = np.flatnonzero(is_there[game])
            if isinstance(found := whole.take(places[game, there]).find(), Infeasible):
                blamed[game, there[found.rows]] = True
        in_subsets = blamed[:, : own.size // len(trials)].reshape(len(trials), len(own), -1)
        return np.asarray(blamed.any(axis=1)), np.asarray(in_subsets.any(axis=1))

    @cached_property
    def _region(self) -> Region:
        return Region(self._polyhedron)

    @cached_property
    def _rows_of(self) -> Ints:
        """A column for each statement, with its one or two rows, and a last one for ABSENT."""
        stated = np.flatnonzero(self._statements != NONE)
        is_second = np.ones(len(stated), dtype=np.int64)
        is_second[np.unique(self._statements[stated], return_index=True)[1]] = 0
        table = np.full((is_second.max(initial=0) + 1, self._statements.max(initial=0) + 2), ABSENT)
        table[is_second, self._statements[stated]] = stated
        return table

    def _stated(self, rows: Ints) -> Ints:
        return np.array(sorted(set(self._statements[rows].tolist()) - {NONE}), dtype=np.int64)


def _widened(leads: Objects, width: int) -> Objects:
    """With a 0 for each threshold."""
    return np.hstack([leads, np.zeros((len(leads), width - leads.shape[1]), dtype=object)])
