"""What to ask under `bayes`, where a reply is a logit choice and no winner is ever certain."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.bayes.beliefs import evenly
from prefdsl.compiler.models.bayes.model import BayesModel
from prefdsl.compiler.queries.asking.contest import Contest
from prefdsl.compiler.queries.asking.information import (
    entropy,
    information,
    leading_pairs,
    logistic,
    open_among,
)
from prefdsl.compiler.queries.asking.open_pairs import neighbours
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.points import Points

_DRAWS = 2048
_LEAST_BITS = 0.005
"""A question that tells less is not worth a person's time."""
_MOST_PAIRS = 1000


class Prospects:
    def __init__(self, model: BayesModel, contest: Contest) -> None:
        self._model = model
        self.scores = self.values(contest.points)
        self.weights = np.full(len(self.scores), 1 / len(self.scores))
        self.first = model.beliefs.chances_of_first(model.posterior.reader.features(contest.points))
        """Each point's probability of being the best, as `query best` gives it."""

    def values(self, points: Points) -> Floats:
        """In log odds, with a row for each draw."""
        features = self._model.posterior.reader.features(points)
        return np.asarray(self._parameters[: features.shape[1]].T @ features.T)

    def about_the_winner(self, closed: Collection[frozenset[int]]) -> tuple[int, int] | None:
        pairs = leading_pairs(self.scores, self.weights, closed)
        bits = information(self._replies(pairs), self.scores.argmax(axis=1), self.weights)
        return _most_telling(pairs, bits)

    def about_the_order(self, closed: Collection[frozenset[int]]) -> tuple[int, int] | None:
        """The reply that tells most of the function (Houlsby and others' BALD)."""
        pairs = open_among(neighbours(self.scores, _MOST_PAIRS), closed)
        replies = self._replies(pairs)
        return _most_telling(pairs, entropy(replies.mean(axis=0)) - entropy(replies).mean(axis=0))

    def _replies(self, pairs: Ints) -> Floats:
        return logistic(self.scores[:, pairs[:, 0]] - self.scores[:, pairs[:, 1]])

    @cached_property
    def _parameters(self) -> Floats:
        every = self._model.beliefs.parameters
        return np.asarray(every[:, evenly(min(_DRAWS, every.shape[1]), every.shape[1])])


def _most_telling(pairs: Ints, bits: Floats) -> tuple[int, int] | None:
    if bits.max(initial=0) < _LEAST_BITS:
        return None
    left, right = pairs[bits.argmax()].tolist()
    return left, right
