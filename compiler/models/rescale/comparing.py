"""Comparisons under `rescale`: a rescale-optimal function for a side, with a mild scaling."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from prefdsl.compiler.models.comparing import Lead
from prefdsl.compiler.models.cone.shares import LinearShares
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.optimal_set import EFFORTS, OptimalSet, TooHardError
from prefdsl.compiler.models.rescale.refits import Refit
from prefdsl.compiler.models.rescale.scaling import multipliers
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.ir.criteria import Points
from prefdsl.results.comparison import Witness

_QUESTIONS_AT_FIRST = 5


class Comparisons:
    def __init__(
        self, optimal: OptimalSet, shares: LinearShares, difference: Callable[[Points], Vector]
    ) -> None:
        self._optimal, self._shares, self._difference = optimal, shares, difference
        self._known: dict[tuple[Points, int, bool], Lead | None] = {}

    def find(
        self, operands: Points, side: int, strict: bool, nodes: float = math.inf
    ) -> Lead | None:
        if (operands, side, strict) in self._known:
            return self._known[operands, side, strict]
        if nodes == math.inf and side > 0 and not strict:
            self._optimal.expect(1)  # a new comparison
        difference = self._difference(operands)
        conditions = Inequalities.on_sign(difference.numerators * side, strict=strict)
        found = self._optimal.find(conditions, nodes)
        if isinstance(found, np.ndarray):
            return None
        point = found.point if isinstance(found, Refit) else found
        sign = int(np.sign(difference.numerators @ point.numerators))
        return Lead(sign, partial(self._witness, difference, sign, found))

    def easy_batches(self, asked: list[Points]) -> Iterator[list[Points]]:
        """In rounds of growing effort. The hard ones wait until they are asked for."""
        optimal = self._optimal
        for nodes in EFFORTS[:-1]:
            optimal.expect(min(len(asked), _QUESTIONS_AT_FIRST * int(nodes)))
            if asked and optimal.frontier.is_complete:
                yield (decided := self._decided_by_vertices(asked))
                asked = _without(asked, decided)
            easy = []
            for done, operands in enumerate(asked):
                optimal.settings.step("comparisons", done, len(asked))
                with suppress(TooHardError):
                    for side in 1, -1:
                        self._known[operands, side, False] = self.find(operands, side, False, nodes)
                    easy.append(operands)
                    yield [operands]
            asked = _without(asked, easy)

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

    def _witness(self, difference: Vector, side: int, found: Refit | Vector) -> Witness:
        row = difference.numerators
        shown = Inequalities.on_sign(row * side, strict=True)
        if side == 0:
            shown = Inequalities(np.vstack([row, -row]), integers([0, 0]), np.zeros(2, dtype=bool))
        fit = self._optimal.refits.milder(self._optimal.refit(found), shown)
        named = self._shares.family.named
        weights = named(fit.point.floats())
        return Witness(
            float(difference @ fit.point),
            weights,
            named(multipliers(fit.squares)),
            None,
            *self._shares(weights),
        )


def _without(asked: list[Points], done: list[Points]) -> list[Points]:
    gone = set(done)
    return [operands for operands in asked if operands not in gone]
