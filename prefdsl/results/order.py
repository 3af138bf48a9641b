"""The answers that speak of all the alternatives at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from prefdsl.ir.arrays import Objects
from prefdsl.ir.requests import Verdict
from prefdsl.results.base import Answer

VerdictMatrix = NDArray[np.int8]
"""Square; entry [a, b] is the code of the verdict on a and b."""

Grounds = Literal["statements", "maximum margin", "one function"]

VERDICTS = tuple(Verdict)
CODE = {verdict: code for code, verdict in enumerate(VERDICTS)}


def unknown_verdicts(count: int) -> VerdictMatrix:
    matrix = np.full((count, count), CODE[Verdict.UNKNOWN], dtype=np.int8)
    np.fill_diagonal(matrix, CODE[Verdict.EQUAL])
    return matrix


def verdict_of(*, higher: bool, lower: bool, level: bool) -> Verdict:
    """From what some admitted function does with the left side."""
    if higher == lower:
        return Verdict.OPEN if higher else Verdict.EQUAL
    if higher:
        return Verdict.NOT_WORSE if level else Verdict.BETTER
    return Verdict.NOT_BETTER if level else Verdict.WORSE


@dataclass(frozen=True, eq=False)
class Relations:
    """(A, verdict, B) for each pair that is not open, made only when it is read."""

    names: tuple[str, ...]
    matrix: VerdictMatrix

    def __len__(self) -> int:
        return int(np.count_nonzero(self._listed()))

    def __iter__(self) -> Iterator[tuple[str, Verdict, str]]:
        for left, verdict, right in zip(*self.columns(), strict=True):
            yield left, Verdict(verdict), right

    def decided(self) -> int:
        """How many pairs are neither open nor unknown."""
        return int(np.count_nonzero(self._listed() & (self.matrix != CODE[Verdict.UNKNOWN])))

    def to_plain(self) -> list[list[str]]:
        triples: list[list[str]] = np.column_stack(self._columns()).tolist()
        return triples

    def columns(self) -> tuple[list[str], list[str], list[str]]:
        """The left names, the verdicts' symbols and the right names."""
        left, symbols, right = self._columns()
        return left.tolist(), symbols.tolist(), right.tolist()

    def _columns(self) -> tuple[Objects, Objects, Objects]:
        left, right = np.nonzero(self._listed())
        names = np.array(self.names, dtype=object)
        symbols = np.array([verdict.value for verdict in VERDICTS], dtype=object)
        return names[left], symbols[self.matrix[left, right]], names[right]

    def _listed(self) -> NDArray[np.bool_]:
        return np.asarray(np.triu(self.matrix != CODE[Verdict.OPEN], 1))


@dataclass(frozen=True, kw_only=True)
class Dominance(Answer):
    relations: Relations

    @property
    def settled(self) -> bool:
        return not (self.relations.matrix == CODE[Verdict.UNKNOWN]).any()


@dataclass(frozen=True, slots=True)
class Place:
    """An alternative's place under one function. Ties share the better rank."""

    name: str
    score: float
    rank: int
    lowest: float | None = None
    highest: float | None = None
    """If some alternative has unknown cells: the scores with those at their worst and best."""
    first: float | None = None
    above_next: float | None = None
    """Under `bayes`: the chances of being the best, and of being better than the next place."""


@dataclass(frozen=True, slots=True)
class PlaceRange:
    """The best and worst place that any admitted function gives an alternative."""

    name: str
    best_rank: int
    worst_rank: int
    unknown: bool | None = None
    """True if the two are only bounds, between which the true range lies."""


@dataclass(frozen=True, kw_only=True)
class Ranking(Answer):
    ranking: tuple[Place, ...] | tuple[PlaceRange, ...]
    standard_error: float | None = None
    """Under `bayes`: about the most that sampling leaves in a probability."""

    @property
    def settled(self) -> bool:
        return not any(isinstance(place, PlaceRange) and place.unknown for place in self.ranking)

    @property
    def has_unknown_cells(self) -> bool:
        return any(isinstance(each, Place) and each.lowest is not None for each in self.ranking[:1])


@dataclass(frozen=True, slots=True)
class Assignment:
    name: str
    class_: str
    score: float
    chances: dict[str, float] | None = None
    """Under `bayes`: that the person would put it in each class, slips included."""


@dataclass(frozen=True, slots=True)
class PossibleClasses:
    name: str
    classes: tuple[str, ...]
    unknown: tuple[str, ...] | None = None
    """Classes that were neither shown possible nor ruled out."""


@dataclass(frozen=True, kw_only=True)
class Sorting(Answer):
    assignments: tuple[Assignment, ...] | tuple[PossibleClasses, ...]
    thresholds: dict[str, float] | None = None
    """With one function: the least score of each class but the worst."""
    standard_error: float | None = None
    """Under `bayes`: about the most that sampling leaves in a probability."""

    @property
    def settled(self) -> bool:
        return not any(isinstance(row, PossibleClasses) and row.unknown for row in self.assignments)


@dataclass(frozen=True, kw_only=True)
class Best(Answer):
    possible: tuple[str, ...]
    necessary: tuple[str, ...]
    undominated: tuple[str, ...]
    unknown: tuple[str, ...] | None = None
    """Alternatives whose place in one of the three lists is not settled."""
    rests_on: Grounds = "statements"
    """Only what rests on the statements alone is certain."""
    first: dict[str, float] | None = None
    """Under `bayes`: each chance of being the best that is above 0, the greatest first."""
    standard_error: float | None = None
    """Under `bayes`: about the most that sampling leaves in a probability."""

    @property
    def settled(self) -> bool:
        return not self.unknown


@dataclass(frozen=True, kw_only=True)
class Question(Answer):
    left: str | None = None
    right: str | None = None
    """Both are None when no comparison is open."""
    goal: Literal["best", "order"] | None = None
    """What the answer helps to find: the best alternative or, once that is known, the others."""
    best: tuple[str, ...] | None = None
    """The best, once the statements settle that whatever the person's weights may be."""
    likeliest: tuple[str, ...] | None = None
    chance: float | None = None
    """Under `bayes`, which settles nothing: the leader, and the probability that it is the best."""
