"""Comparisons under `rescale`: a rescale-optimal function for a side, with a mild scaling."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from prefdsl.compiler.models.comparing import Lead
from prefdsl.compiler.models.cone.shares import LinearShares
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.mild_fits import mild_fits
from prefdsl.compiler.models.rescale.optimal_set import EFFORTS, OptimalSet, Outcome
from prefdsl.compiler.models.rescale.refits import Refit
from prefdsl.compiler.models.rescale.scaling import multipliers
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.ir.points import Points
from prefdsl.results.comparison import Witness

_PAIRS_AT_ONCE = 50, 4
"""In each round. A time limit loses the batch that it cuts off."""
_Question = tuple[Points, int, bool]
"""Can this side be ahead, or level unless strict?"""


class Comparisons:
    def __init__(
        self, optimal: OptimalSet, shares: LinearShares, difference: Callable[[Points], Vector]
    ) -> None:
        self._optimal, self._shares, self._difference = optimal, shares, difference
        self._known: dict[_Question, Lead | None] = {}
        self._found: dict[_Question, tuple[int, Refit | Vector]] = {}
        """The side that each function puts ahead, and the function."""
        self._mild: dict[_Question, Refit] = {}

    def find(self, operands: Points, side: int, strict: bool) -> Lead | None:
        if (question := (operands, side, strict)) not in self._known:
            if side > 0 and not strict:
                self._optimal.expect(1)  # a new comparison
            self._search([question], math.inf)
        return self._known[question]

    def easy_batches(self, asked: list[Points]) -> Iterator[list[Points]]:
        """In rounds of growing effort. The hard ones wait until they are asked for."""
        optimal = self._optimal
        optimal.expect(len(asked))
        for nodes, size in zip(EFFORTS, _PAIRS_AT_ONCE, strict=False):
            if asked and optimal.frontier.is_complete:
                yield (decided := self._decided_by_vertices(asked))
                asked = _without(asked, decided)
            for some in [asked[at : at + size] for at in range(0, len(asked), size)]:
                optimal.settings.step("comparisons", len(self._known) // 2)
                for strict in False, True:
                    self._search([q for each in some for q in self._open(each, strict)], nodes)
                easy = [
                    each for each in some if not self._open(each, False) + self._open(each, True)
                ]
                self._soften([question for each in easy for question in self._shown(each)])
                yield easy
                asked = _without(asked, easy)

    def _open(self, operands: Points, strict: bool) -> list[_Question]:
        """A side is asked to be ahead only if it has been found level."""
        questions = [(operands, side, strict) for side in (1, -1)]
        if strict:
            found = [self._known.get((operands, side, False)) for side in (1, -1)]
            questions = [
                q for q, lead in zip(questions, found, strict=True) if lead and not lead.side
            ]
        return [question for question in questions if question not in self._known]

    def _shown(self, operands: Points) -> list[_Question]:
        """Those whose functions will be the witnesses, where each side can be ahead."""
        asked = [(operands, side, strict) for side in (1, -1) for strict in (False, True)]
        ahead = [each for each in asked if (lead := self._known.get(each)) and lead.side]
        return ahead if len(ahead) == 2 else []

    def _search(self, questions: list[_Question], nodes: float) -> None:
        for at, found in self._optimal.find_each(list(map(self._conditions, questions)), nodes):
            self._known[questions[at]] = self._lead(questions[at], found)

    def _conditions(self, question: _Question) -> Inequalities:
        operands, side, strict = question
        return Inequalities.on_sign(self._difference(operands).numerators * side, strict=strict)

    def _lead(self, question: _Question, found: Outcome) -> Lead | None:
        if isinstance(found, np.ndarray):
            return None
        difference = self._difference(question[0])
        point = found.point if isinstance(found, Refit) else found
        sign = int(np.sign(difference.numerators @ point.numerators))
        self._found[question] = sign, found
        return Lead(sign, partial(self._witness, question))

    def _decided_by_vertices(self, asked: list[Points]) -> list[Points]:
        """Those in which one side leads at every vertex of the whole frontier."""
        frontier = self._optimal.frontier
        rows = integers([self._difference(operands).numerators for operands in asked])
        signs = frontier.signs(frontier.polyhedron.alike(rows), np.arange(len(frontier)))
        decided = np.flatnonzero(np.abs(signs.sum(axis=1)) == len(frontier)).tolist()
        for index, side in zip(decided, signs[decided, 0].tolist(), strict=True):
            self._known[asked[index], side, False] = Lead(side)
            self._known[asked[index], -side, False] = None
        return [asked[index] for index in decided]

    def _witness(self, question: _Question) -> Witness:
        self._soften([question])
        fit, named = self._mild[question], self._shares.family.named
        weights = named(fit.point.floats())
        return Witness(
            float(self._difference(question[0]) @ fit.point),
            weights,
            named(multipliers(fit.squares)),
            None,
            *self._shares(weights),
        )

    def _soften(self, questions: list[_Question]) -> None:
        """Give the functions that were found for these their mild scalings, all at once."""
        optimal, fits = self._optimal, {}
        for question in filter(lambda each: each not in self._mild, questions):
            (sign, found), row = self._found[question], self._difference(question[0]).numerators
            shown = Inequalities.on_sign(row * sign, strict=True)
            if sign == 0:
                shown = Inequalities(np.vstack([row, -row]), integers([0, 0]), np.zeros(2, bool))
            fits[question] = optimal.refit(found), shown
        self._mild.update(zip(fits, mild_fits(optimal.refits, list(fits.values())), strict=True))


def _without(asked: list[Points], done: list[Points]) -> list[Points]:
    gone = set(done)
    return [operands for operands in asked if operands not in gone]
