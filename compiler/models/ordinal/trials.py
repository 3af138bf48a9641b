"""The questions that one comparison asks: can a side lead, under all or some statements?"""

from typing import Protocol

import numpy as np

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Infeasible, Polyhedron
from prefdsl.compiler.numerics.exact.region import Region
from prefdsl.compiler.statements.operands import lead
from prefdsl.ir.arrays import Ints, Objects
from prefdsl.ir.criteria import Points
from prefdsl.ir.statements import NONE


class Trials(Protocol):
    def ask(self, side: int, strict: bool, among: Ints | None = None) -> Function | Ints:
        """A function that puts the left side (1) or the right (-1) ahead, or at least level.

        If there is none, statements that rule it out. Only those `among` count, if given.
        """

    def side(self, function: Function) -> int:
        """The side that it puts ahead; 0 for neither."""


class SystemTrials:
    def __init__(self, system: System, operands: Points) -> None:
        """The operands are the system's first points."""
        self._system, self._operands = system, operands

    def ask(self, side: int, strict: bool, among: Ints | None = None) -> Function | Ints:
        system = self._system if among is None else self._system.keeping(among)
        outcome = system.solve(lead(self._operands, side, strict=strict))
        return outcome if isinstance(outcome, Function) else system.statements(outcome)

    def side(self, function: Function) -> int:
        return int(self._system.features.slacks(lead(self._operands), function)[0][0])


class Compiled:
    """The statements solved once, for a family whose columns do not depend on the points."""

    def __init__(self, system: System) -> None:
        self.system = system
        rows, features = system.rows, system.features
        bounds = integers(rows.strict.astype(np.int64))
        self.polyhedron = Polyhedron(features.exact_rows(rows)[0], bounds, features.signs)
        self.region = Region(self.polyhedron)


class RegionTrials:
    def __init__(self, compiled: Compiled, gains: Objects) -> None:
        """`gains` is in proportion to the left side's lead in each column but the thresholds."""
        self._compiled = compiled
        self._row = np.zeros(compiled.system.features.width, dtype=object)
        self._row[: len(gains)] = gains

    def ask(self, side: int, strict: bool, among: Ints | None = None) -> Function | Ints:
        system, polyhedron = self._compiled.system, self._compiled.polyhedron
        system.settings.check_time()
        trial = polyhedron.alike(side * self._row[None], int(strict))
        statements = system.rows.statement
        if among is None:
            outcome = self._compiled.region.within(trial).find()
        else:
            chosen = (statements[:, None] == np.append(among, NONE)).any(axis=1)
            outcome, statements = (polyhedron.take(chosen) + trial).find(), statements[chosen]
        if isinstance(outcome, Infeasible):
            core = np.append(statements, NONE)[outcome.rows]
            return np.unique(core[core != NONE])
        return system.features.function(outcome.point.numerators)

    def side(self, function: Function) -> int:
        difference = self._row @ function.exact
        return int(difference > 0) - int(difference < 0)
