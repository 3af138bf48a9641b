"""Cores of a system's rows that a fractional hitting set covers too little.

Floats propose Farkas multipliers, and the system confirms them in integers.
"""

from functools import cached_property

import numpy as np

from prefdsl.compiler.families.slopes import Grid
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.cheap_cores import CheapCores
from prefdsl.compiler.numerics.exact.numbers import unit_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

_CORES_A_SOLVE = 2
_SLOPE_INTERVALS = 8


class Separator:
    def __init__(self, system: System, owners: Ints) -> None:
        """Each row belongs to one condition, or to NONE if it always holds."""
        self._system, self._owners = system, owners

    def __call__(self, shares: Floats, kept: Bools) -> tuple[list[Ints], Bools]:
        proposed, met = self._program.propose(shares, kept, _CORES_A_SOLVE)
        confirmed = (self._system.core_near(each[: len(self._owners)]) for each in proposed)
        cores = (np.setdiff1d(self._owners[core.rows], [NONE]) for core in confirmed if core)
        return list(cores), met

    @cached_property
    def _program(self) -> CheapCores:
        features, rows = self._system.features, self._system.rows
        if isinstance(features, StepFeatures):
            tops, sides = features.useful_steps(rows)
            cells = features.balanced(rows, tops, features.cells(rows, tops, sides))
        else:
            slopes = Grid(features, _SLOPE_INTERVALS).necessary() * features.inverse_units
            stated = rows.over(features.floats) / np.reshape(rows.sizes, (-1, 1))
            cells = np.vstack([stated, unit_rows(slopes)])
            cells = np.hstack([cells[:, features.signs >= 0], -cells[:, features.signs <= 0]])
        further = (0, len(cells) - len(rows))
        owners = np.pad(self._owners, further, constant_values=NONE)
        return CheapCores(cells, owners, np.pad(rows.strict, further))
