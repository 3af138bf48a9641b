"""The likelihood of the statements, with its gradient, for all people and chains at once.

A case is one choice, ranking or assignment: a few rows, each a linear form in the parameters.
Cases of one kind and about one size are padded into a block, which is one matrix product.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.models.bayes.logits import ABSENT, Loss, Ranking, between, choice
from prefdsl.compiler.numerics.hamiltonian import Singles, products
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.colours import Colours
from prefdsl.ir.statements import NONE

_PADDING = 1.5
"""A bundle holds at most so many times the cases of an average person."""


@dataclass(frozen=True, eq=False)
class Cases:
    """Laid end to end."""

    rows: Singles
    sizes: Ints
    owners: Ints
    """The person, or NONE for a case that all share."""
    colours: Colours
    """A hash of each case's content."""
    levels: Ints | None = None
    """Of each row of a ranking, best first. Tied rows have the same."""

    def owned_by(self, numbers: Ints) -> "Cases":
        """In the order of their new owners and of their content, which `Likelihood` needs."""
        owners = numbers[self.owners]
        kept = np.flatnonzero(owners >= NONE)
        kept = kept[np.lexsort((self.colours[kept], owners[kept]))]
        sizes, ends = self.sizes[kept], np.cumsum(self.sizes)[kept]
        rows = np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        levels = None if self.levels is None else self.levels[rows]
        return Cases(self.rows[rows], sizes, owners[kept], self.colours[kept], levels)


@dataclass(frozen=True, eq=False)
class _Block:
    """A bundle is up to so many cases of one person. Shared cases are one bundle for everybody."""

    loss: Loss
    rows: Singles
    """[bundle, row of a case × case, parameter]"""
    padding: Singles | None
    longest: int
    owners: Ints | None
    """Of each bundle; None if that is every person in turn."""

    def add_to(self, z: Singles, value: NDArray[Any] | None, gradient: Singles) -> None:
        values = products(self.rows, z if self.owners is None else z.take(self.owners, axis=1))
        cases = values.reshape(self.longest, -1, *values.shape[1:])
        if self.padding is not None:
            cases += self.padding
        terms, slopes = self.loss(cases, value is not None)
        self._gather(gradient, products(self.rows.mT, slopes.reshape(values.shape)))
        if value is not None:
            self._gather(value[None], terms.sum(axis=0, dtype=np.float64)[None])

    def _gather(self, total: NDArray[Any], parts: NDArray[Any]) -> None:
        if self.owners is None:
            total += parts
            return
        starts = np.flatnonzero(np.diff(self.owners, prepend=NONE))
        is_split = len(starts) < len(self.owners)
        total[:, self.owners[starts]] += (
            np.add.reduceat(parts, starts, axis=1) if is_split else parts
        )


class Likelihood:
    def __init__(self, choices: Cases, ranges: Cases, rankings: Cases, people: int) -> None:
        self.people = people
        self._blocks = [
            *_blocks(choices, people, lambda _: choice),
            *_blocks(ranges, people, lambda _: between),
            *_blocks(rankings, people, Ranking),
        ]
        self.rows = sum(
            len(cases.rows) + (people - 1) * int(cases.sizes[cases.owners == NONE].sum())
            for cases in (choices, ranges, rankings)
        )

    def __call__(self, z: Singles, with_value: bool) -> tuple[Any, Singles]:
        """Of the parameters [parameter, person, chain]: the log likelihood and its gradient."""
        value, gradient = np.zeros(z.shape[1:]) if with_value else None, np.zeros_like(z)
        for block in self._blocks:
            block.add_to(z, value, gradient)
        return value, gradient


def _blocks(cases: Cases, people: int, loss: Callable[[Ints], Loss]) -> Iterator[_Block]:
    kinds = 2 * np.frexp(cases.sizes)[1] + (cases.owners == NONE)
    for kind in np.unique(kinds):
        yield _block(cases, kinds == kind, people, loss)


def _block(cases: Cases, is_taken: Bools, people: int, loss: Callable[[Ints], Loss]) -> _Block:
    owners, sizes = cases.owners[is_taken], cases.sizes[is_taken]
    turn = np.arange(len(owners)) - np.searchsorted(owners, owners)
    width = min(int(turn.max()) + 1, int(_PADDING * len(owners) / np.count_nonzero(turn == 0)))
    is_new = turn % width == 0
    case = np.repeat(np.arange(len(owners)), sizes)
    place = np.arange(len(case)) - np.searchsorted(case, case)
    source = np.full((sizes.max(), width, is_new.sum()), NONE)
    source[place, (turn % width)[case], (np.cumsum(is_new) - 1)[case]] = np.flatnonzero(
        np.repeat(is_taken, cases.sizes)
    )
    is_real, flat = source != NONE, source.reshape(-1, source.shape[2]).T
    rows = np.ascontiguousarray(cases.rows[flat] * (flat != NONE)[:, :, None])
    padding = None if is_real.all() else (ABSENT * ~is_real[..., None]).astype(np.float32)
    levels = source if cases.levels is None else np.where(is_real, cases.levels[source], NONE)
    is_everybody = owners[0] == NONE or np.array_equal(owners[is_new], np.arange(people))
    return _Block(
        loss(levels), rows, padding, len(source), None if is_everybody else owners[is_new]
    )
