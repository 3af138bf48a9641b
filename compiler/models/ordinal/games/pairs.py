"""The verdict on every pair, with a program for few of them.

Pairs are taken by their distance in one admitted ranking, nearest first, so transitivity settles
most of the far ones. Each function that is found joins a pool that settles other pairs.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.models.ordinal.field import Field
from prefdsl.compiler.models.ordinal.games.play import Games
from prefdsl.compiler.models.ordinal.games.pool import Pool
from prefdsl.compiler.models.ordinal.proved import Proved
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VerdictMatrix, unknown_verdicts, verdict_of

_MIRRORS = {
    Verdict.BETTER: Verdict.WORSE,
    Verdict.NOT_WORSE: Verdict.NOT_BETTER,
    Verdict.WORSE: Verdict.BETTER,
    Verdict.NOT_BETTER: Verdict.NOT_WORSE,
}
_FEW = 8
_BAND = 40_000
_LEANING = 1e-3
"""A small row for the pair pushes its witness to an extreme, which settles more pairs."""


class Pairs:
    def __init__(self, field: Field) -> None:
        self.field = field
        count = len(field.points)
        self.matrix = unknown_verdicts(count)
        self.proved = Proved(field.points, field.content)
        self.rough, self.exact = Pool(count), Pool(count)
        self.games: list[Games] = []

    def run(self) -> VerdictMatrix:
        count, done = len(self.matrix), 0
        with suppress(TimeLimitError):
            order = self._start()
            for distances in _distances(count):
                band, upper = np.nonzero(distances[:, None] + np.arange(count) < count)
                self.field.settings.step("pairs", done, count * (count - 1) // 2)
                self._settle_band(order[upper], order[upper + distances[band]])
                done += len(upper)
        return self.matrix

    def _start(self) -> Ints:
        """Fill the pools, and rank the points."""
        field = self.field
        if len(field.points) > _FEW and field.centre is not None:
            scores = field.scores(field.samples(63, 8))
            self.rough.add(scores / (4 * field.orthant.error))
            if field.suits_games:
                self.games.append(field.games)
                if field.orthant.necessary < len(field.orthant.rows):
                    self.games.append(Games(field.orthant, field.orthant.necessary))
            return np.argsort(-scores.mean(axis=1))
        return np.argsort(self._note(field.any_function))

    def _settle_band(self, upper: Ints, lower: Ints) -> None:
        # The ranking is the pool's mean, so few pairs lack a function that agrees with it.
        agreed = self.rough.shows_above(upper, lower) | self.exact.shows_above(upper, lower)
        hard = [(upper[~agreed], lower[~agreed])]
        upper, lower = self._by_transitivity(*self._by_pool(upper[agreed], lower[agreed], 0, 64))
        upper, lower = self._by_pool(upper, lower, 64)
        while len(upper) and self.games:
            self.field.settings.check_time()
            size, seen = self.games[0].batch_size, len(self.rough)
            hard.append(self._by_games(upper[:size], lower[:size]))
            upper, lower = self._by_transitivity(*self._by_pool(upper[size:], lower[size:], seen))
        self._one_by_one(*np.hstack([*hard, (upper, lower)]))

    def _one_by_one(self, upper: Ints, lower: Ints) -> None:
        for left, right in zip(upper.tolist(), lower.tolist(), strict=True):
            try:
                self._by_programs(left, right)
            except UncertainError:
                self.field.settings.check_time()

    def _by_pool(
        self, upper: Ints, lower: Ints, start: int, stop: int | None = None
    ) -> tuple[Ints, Ints]:
        opposed = self.rough.shows_above(lower, upper, start, stop)
        return self._record(upper, lower, opposed, Verdict.OPEN)

    def _by_transitivity(self, upper: Ints, lower: Ints) -> tuple[Ints, Ints]:
        if self.field.excludes_zero:
            return self._record(upper, lower, self.proved.strictly(upper, lower), Verdict.BETTER)
        return self._record(upper, lower, self.proved.weakly(upper, lower), Verdict.NOT_WORSE)

    def _by_games(self, upper: Ints, lower: Ints) -> tuple[Ints, Ints]:
        field = self.field
        verdict = Verdict.BETTER if field.excludes_zero else Verdict.NOT_WORSE
        for games in self.games:
            outcomes = games.play(field.rough_rows(above(lower, upper, strict=False), _LEANING))
            scores = field.scores(outcomes.functions[outcomes.met])
            self.rough.add(scores / (4 * field.orthant.error))
            upper, lower = self._record(upper, lower, outcomes.met, Verdict.OPEN)
            upper, lower = self._record(upper, lower, outcomes.refuted[~outcomes.met], verdict)
        return upper, lower

    def _by_programs(self, left: int, right: int) -> None:
        one, other = np.array([left]), np.array([right])
        higher, lower = self._can_top(left, right), self._can_top(right, left)
        top, bottom = (one, other) if higher else (other, one)
        level = higher == lower or self.exact.shows_above(bottom, top, by=0)[0]
        if not level:
            level = not self.proved.strictly(top, bottom)[0] and self._finds(bottom, top, False)
        verdict = verdict_of(higher=higher, lower=lower, level=level)
        self._record(one, other, np.ones(1, dtype=bool), verdict)

    def _can_top(self, upper: int, lower: int) -> bool:
        top, bottom = np.array([upper]), np.array([lower])
        if self.rough.shows_above(top, bottom)[0] or self.exact.shows_above(top, bottom)[0]:
            return True
        if self.proved.weakly(bottom, top)[0]:
            return False
        # Ruling out a tie as well often takes the same one program.
        if not self.exact.shows_above(top, bottom, by=0)[0]:
            if not self._finds(top, bottom, False):
                self.proved.add(bottom, top, strict=True)
                return False
            if self.exact.shows_above(top, bottom)[0]:
                return True
        return self._finds(top, bottom, True)

    def _finds(self, upper: Ints, lower: Ints, strict: bool) -> bool:
        outcome = self.field.system.solve(above(upper, lower, strict=strict))
        if isinstance(outcome, Function):
            self._note(outcome)
        return isinstance(outcome, Function)

    def _note(self, function: Function) -> Ints:
        ranks = self.field.ranks(function)
        self.exact.add(-ranks[:, None])
        return ranks

    def _record(
        self, upper: Ints, lower: Ints, chosen: Bools, verdict: Verdict
    ) -> tuple[Ints, Ints]:
        """Give the chosen pairs the verdict, and return the others."""
        left, right = upper[chosen], lower[chosen]
        mirror = _MIRRORS.get(verdict, verdict)
        for first, second, said in ((left, right, verdict), (right, left, mirror)):
            self.matrix[first, second] = CODE[said]
            if said in (Verdict.BETTER, Verdict.NOT_WORSE, Verdict.EQUAL):
                self.proved.add(first, second, strict=said is Verdict.BETTER)
        return upper[~chosen], lower[~chosen]


def _distances(count: int) -> Iterator[Ints]:
    """The distances between places, in growing groups."""
    near = 1
    while near < count:
        far = min(near + 1 + min(near // 6, _BAND // count), count)
        yield np.arange(near, far)
        near = far
