"""Weighted draws of what a person may think, if at most one of their answers is a slip.

This is the state of Ulam's searching game with one lie. The draws come from the distribution of
`chances`: some meet every statement, and the others break exactly one answer, which costs them a
factor. The chains get a fixed budget, so the draws guide the questions and prove nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.stated.additive import Conditioned
from prefdsl.compiler.models.stated.table import Table
from prefdsl.compiler.queries.asking.adviser import first_repair, strict_model, whole_adviser
from prefdsl.compiler.queries.asking.contest import Contest, Pair
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.points import Points, joined
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Relation

_SLIP_ODDS = 0.15
"""Of any one answer."""
_TIE_BAND = 0.02
"""A person calls it a tie within this share of the scores' spread."""
_BUDGET = 100_000_000
"""Nanoseconds of work for a warm-up."""
_DRAWS, _MIXED_DRAWS, _MOST_BATCHES = 400, 800, 12
TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Answer:
    statement: int
    pair: Pair
    """The better side first."""
    is_tie: bool


@dataclass(frozen=True, eq=False)
class Cases:
    scores: Floats
    """A row for each draw, of the contest's points."""
    extra: Floats
    """The same of the made-up points that were asked for."""
    weights: Floats
    """They sum to 1."""
    slips: Ints
    """The answer that each draw breaks, or NONE."""


class Person:
    """What is known of one under a set model. Sampling may raise UncertainError."""

    def __init__(self, model: Model) -> None:
        self._model, self._contest = model, (contest := Contest.of(model))
        said, is_kept = contest.spec.statements, ~first_repair(whole_adviser(model))
        self._spec, numbers = contest.spec.keeping(is_kept), np.cumsum(is_kept) - 1
        self.answers = [
            Answer(int(numbers[each]), pair, said.relation[each] == Relation.TIE)
            for each, pair in contest.typed.items()
            if is_kept[each]
        ]
        """The statements that may be slips."""

    @staticmethod
    def of(model: Model) -> "Person":
        """The same for the same model, so that its draws are made once."""
        if "person" not in model.memo:
            model.memo["person"] = Person(model)
        return cast(Person, model.memo["person"])

    @property
    def agreeing(self) -> Floats:
        """The contest's scores under draws that meet every statement."""
        return self._plain[2][:, : len(self._contest.points)]

    def cases(self, extra: Points | None = None, *, ties: bool = False) -> Cases:
        """Each tie takes a run of its own, so they are held to unless `ties`."""
        table, points, firm = self._drawn([extra]) if extra else self._plain
        parts = [(firm, np.full(len(firm), 1 / len(firm)), np.full(len(firm), NONE))]
        for scores, slips in self._with_slips(table, points, ties=ties):
            # The draws without a slip tell how much room the others have beside `firm`.
            is_slip = slips != NONE
            odds = _SLIP_ODDS / max(int(np.count_nonzero(~is_slip)), 1)
            parts.append((scores[is_slip], np.full(is_slip.sum(), odds), slips[is_slip]))
        scores, weights, slips = map(np.concatenate, zip(*parts, strict=True))
        others = scores[:, len(points) - len(extra or ()) :]
        return Cases(scores[:, : len(self._contest.points)], others, weights / weights.sum(), slips)

    def _with_slips(
        self, table: Table, points: Points, *, ties: bool
    ) -> Iterator[tuple[Floats, Ints]]:
        """Runs in which an answer may be broken, each with the answer that its draws break."""
        if not self.answers:
            return
        # An answer that was given twice has no row of its own, as one slip cannot break it.
        rows = np.array([table.rows_of(np.array([each.statement])) for each in self.answers])
        is_tie, (upper, lower) = np.array([each.is_tie for each in self.answers]), self._columns().T
        if (is_soft := rows.any(axis=1) & ~is_tie).any():
            scores = self._draws(table, points, rows[is_soft], _MIXED_DRAWS)
            is_broken = (scores[:, lower] > scores[:, upper] + TIE) & is_soft
            yield scores, np.where(is_broken.any(axis=1), is_broken.argmax(axis=1), NONE)
        for tie in np.flatnonzero(rows.any(axis=1) & is_tie & ties).tolist():
            scores = self._draws(table, points, rows[[tie]], _DRAWS)
            band = _TIE_BAND * np.ptp(scores[:, : len(self._contest.points)], axis=1)
            is_apart = np.abs(scores[:, upper[tie]] - scores[:, lower[tie]]) > band
            yield scores, np.where(is_apart, tie, NONE)

    def _columns(self) -> Ints:
        """Of each answer's two sides among the scores."""
        columns, places, free = [], self._contest.places, len(self._contest.points)
        for pair in (each.pair for each in self.answers):
            columns.append([places[name] for name in pair.sides.names] or [free, free + 1])
            free += 2 * pair.is_made_up
        return np.array(columns)

    @cached_property
    def _plain(self) -> tuple[Table, Points, Floats]:
        return self._drawn([])

    def _drawn(self, extra: list[Points]) -> tuple[Table, Points, Floats]:
        """Draws without a slip, of the contest's points, the answers' made-up ones, and more."""
        made_up = [each.pair.sides for each in self.answers if each.pair.is_made_up] + extra
        spec = _with_alternatives(self._spec, made_up)
        model = strict_model(self._model, spec)
        is_linear = model.declaration.kind == "cone"
        table = Table.of(model.spec, None if is_linear else model.declaration.shapes)
        names = self._contest.points.names + spec.points.names[len(self._spec.points.names) :]
        points = joined([self._contest.points, *made_up], len(spec.criteria), names)
        no_repair = np.zeros((1, len(table.rows)), dtype=bool)
        return table, points, self._draws(table, points, no_repair, _DRAWS)

    def _draws(self, table: Table, points: Points, repairs: Bools, wanted: int) -> Floats:
        found: list[Floats] = []
        batches = Conditioned(table, repairs, self._model.settings, _BUDGET).draws(points)
        for batch in islice(batches, _MOST_BATCHES):
            found.append(batch.scores[batch.kept])
            if sum(map(len, found)) >= wanted:
                break
        if not sum(map(len, found)):
            raise UncertainError(Diagnostic("nothing-to-draw", "no draw meets the statements"))
        # Rounded, or noise would order the points that must tie.
        return np.concatenate(found).round(10)


def _with_alternatives(spec: Spec, made_up: list[Points]) -> Spec:
    """Only alternatives are scored. These get names that no user can type."""
    count, added, said = len(spec.points.names), sum(map(len, made_up)), spec.statements
    names = (*spec.points.names, *(f"\n{number}" for number in range(added)))
    blocks = [spec.alternatives, *made_up, spec.points.take(slice(count, None))]
    moved = replace(said, points=said.points + added * (said.points >= count))
    return replace(spec, points=joined(blocks, len(spec.criteria), names), statements=moved)
