"""What a set of functions answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Ints
from prefdsl.ir.points import Points

YES, UNKNOWN, NO = 1, 0, -1
Answers = NDArray[np.int8]
"""Three-valued logic: the maximum is "or", the minimum is "and", and the negative is "not"."""


@dataclass(frozen=True, eq=False)
class Found:
    """An admitted function meets the conditions."""

    ranks: Ints
    """Each point's exact rank under it: 1 for the best, and ties share the better rank."""


@dataclass(frozen=True, eq=False)
class Refuted:
    """No admitted function meets the conditions."""

    core: Ints
    """Conditions that are enough to rule every function out."""


Find = Callable[[Points, Rows], Found | Refuted]
