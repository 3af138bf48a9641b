"""Row generation: solve with a working set of the rows, add the most violated others, and repeat.

Most rows of a long table are slack at any solution, so the programs stay small.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from prefdsl.ir.arrays import Bools, Floats, Ints

Outcome = TypeVar("Outcome")
Violations = tuple[Floats, Bools]
"""Each row's rough slack, which only orders them, and whether it is violated."""

_FIRST_ROWS = 64


def evenly_spread(count: int, most: int = _FIRST_ROWS) -> Bools:
    """Rows to begin with: all of them, if there are fewer than `most`."""
    return np.asarray(np.arange(count) % (count // most + 1) == 0)


def add_most_violated(working: Bools, slacks: Floats, violated: Bools, most: int) -> bool:
    """Extend `working` in place. False if it holds every violated row already."""
    new = np.flatnonzero(violated & ~working)
    working[new[np.argsort(slacks[new], kind="stable")[:most]]] = True
    return bool(len(new))


def add_worst_of_each(working: Bools, slacks: Floats, violated: Bools, most: int = 1) -> Bools:
    """For a batch of solutions, a row of slacks each. True where a new row was violated."""
    is_new = violated & ~working
    extending = np.asarray(is_new.any(axis=1))
    if extending.any():
        is_new = is_new[extending]
        ranked, most = np.where(is_new, slacks[extending], np.inf), min(most, len(working))
        worst = np.argpartition(ranked, most - 1, axis=1)[:, :most]
        working[worst[np.take_along_axis(is_new, worst, axis=1)]] = True
    return extending


def generate_rows(
    working: Bools,
    solve: Callable[[Ints], Outcome],
    violations: Callable[[Outcome], Violations | None],
    rows_a_round: int = 8,
) -> Outcome:
    """The first outcome that violates no other row. `working` grows in place, for the next call.

    `violations` gives None for an outcome that more rows would not change, such as infeasibility.
    A round adds `rows_a_round` rows and a quarter of those it had, so rounds are few.
    """
    while True:
        chosen = np.flatnonzero(working)
        outcome = solve(chosen)
        found = None if len(chosen) == len(working) else violations(outcome)
        if found is None or not add_most_violated(working, *found, rows_a_round + len(chosen) // 4):
            return outcome
