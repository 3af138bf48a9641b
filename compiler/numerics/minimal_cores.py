"""A core from which no member can be spared."""

from collections.abc import Callable

import numpy as np

from prefdsl.ir.arrays import Ints


def minimal(core: Ints, core_within: Callable[[Ints], Ints | None]) -> Ints:
    """`core_within` gives a core among some members, or None if they hold together."""
    for member in core[::-1].tolist():
        if member in core and (smaller := core_within(core[core != member])) is not None:
            core = smaller
    return np.sort(core)
