"""The quick route for functions of few weights: a matrix game for each question, in floats."""

import numpy as np

from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.route import Questions, Route
from prefdsl.compiler.models.ordinal.admitted import AdmittedSet
from prefdsl.compiler.numerics.matrix_games import Games
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Floats, Ints

_PAIR_SIZE = 1e-3
"""A small row for the pair pushes its witness to an extreme, which settles more pairs."""
_RIVALS_A_ROUND = 6


class GamesRoute(Route):
    def __init__(self, known: Knowledge, admitted: AdmittedSet) -> None:
        """The set has a centre. Where its games are too wide, only its samples are of use."""
        super().__init__(known)
        self._admitted, self._error = admitted, 4 * admitted.orthant.error
        self._features = admitted.orthant.points[admitted.nodes]
        self.rounds, self.lookahead = int(admitted.suits_games()), admitted.games.batch_size
        self._games = [admitted.games]
        if admitted.orthant.necessary < len(admitted.orthant.rows):
            # A spline's sufficient rows give witnesses, and its necessary ones give proofs.
            self._games.append(
                Games(admitted.orthant.rows, admitted.orthant.necessary, relaxed=True)
            )
        self._learn(admitted.first_samples)

    @property
    def batch_size(self) -> int:
        return self._games[0].batch_size

    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        if self.known.is_top(batch.lower):
            shown = self._reach_top(batch.upper)
        else:
            shown = self._play(batch.upper, batch.lower[:, None], batch.lower, _PAIR_SIZE)[0]
        return shown, np.zeros(len(batch), dtype=bool)

    def _reach_top(self, points: Ints) -> Bools:
        """By row generation: each point meets the rivals that were above it in its last game."""
        known, live = self.known, np.arange(len(points))
        shown = np.zeros(len(points), dtype=bool)
        scores = np.tile(-1.0 * known.places[: known.count], (len(points), 1))
        rivals = np.zeros((len(points), 0), dtype=np.int64)
        while len(live):
            self._admitted.settings.check_time()
            scores[np.arange(len(live))[:, None], np.column_stack([points[live], rivals])] = -np.inf
            more = min(_RIVALS_A_ROUND + rivals.shape[1] // 4, known.count - 1 - rivals.shape[1])
            if not more:
                break
            rivals = np.hstack([rivals, np.argpartition(-scores, more - 1, axis=1)[:, :more]])
            met, scores = self._play(points[live], rivals, known.bars.repeat(len(live)), 1.0)
            live, rivals = live[met], rivals[met]
            own = scores[np.arange(len(live)), points[live], None]
            shown[live] = is_top = (own - scores <= self._error).sum(axis=1) == 1
            live, rivals, scores = live[~is_top], rivals[~is_top], scores[~is_top]
        return shown

    def _play(self, upper: Ints, rivals: Ints, lower: Ints, size: float) -> tuple[Bools, Floats]:
        """Put each `upper` above its row of rivals. If it cannot be level, `lower` is above it.

        Returns which games were won, and a row of scores for each of those.
        """
        nodes, left = self._admitted.nodes, np.arange(len(upper))
        met, functions = np.zeros(len(upper), dtype=bool), self._features[:0]
        for games in self._games:
            pairs = nodes[upper[left]].repeat(rivals.shape[1]), nodes[rivals[left]].ravel()
            rows = self._admitted.rough_rows(above(*pairs, strict=False), size)
            outcomes = games.play(rows, rivals.shape[1])
            refuted = left[outcomes.refuted]
            self.known.closure.add(lower[refuted], upper[refuted], strict=True)
            if games is self._games[0]:
                met, functions = outcomes.met, outcomes.strategies[outcomes.met]
            if not len(left := left[~outcomes.met & ~outcomes.refuted]):
                break
        return met, self._learn(functions).T

    def _learn(self, functions: Floats) -> Floats:
        scores = self._features @ functions.T
        self.known.add_scores(scores, self._error)
        return scores
