"""The deletion filter (Chinneck and Dravnieks), which shrinks a core until no member can go."""

from collections.abc import Callable

import numpy as np

from prefdsl.ir.arrays import Bools, Ints

ABSENT = -1


def minimal_cores(
    cores: list[Ints], refute: Callable[[Ints, Ints], tuple[Bools, Bools]]
) -> list[Ints]:
    """Many cores in lockstep, so that each round of tests is one batch.

    `refute` takes the numbers of some cores, and a row for each of the members to test, padded with
    ABSENT. It says which rows are still cores, and which of their members are enough.
    """
    members = np.full((len(cores), max(map(len, cores), default=0)), ABSENT)
    for row, core in zip(members, cores, strict=True):
        row[: len(core)] = np.sort(core)
    for column in reversed(range(members.shape[1])):
        if len(tried := np.flatnonzero(members[:, column] != ABSENT)):
            subsets = members[tried]
            subsets[:, column] = ABSENT
            is_core, is_needed = refute(tried, subsets)
            members[tried[is_core]] = np.where(is_needed, subsets, ABSENT)[is_core]
    return [row[row != ABSENT] for row in members]


def minimal(core: Ints, core_within: Callable[[Ints], Ints | None]) -> Ints:
    """`core_within` gives a core among some members, or None if they hold together."""

    def refute(_: Ints, subsets: Ints) -> tuple[Bools, Bools]:
        smaller = core_within(subsets[subsets != ABSENT])
        return np.array([smaller is not None]), np.isin(subsets, [] if smaller is None else smaller)

    return minimal_cores([core], refute)[0]
