"""The normal distribution that people's coordinates come from, and its Gibbs update.

Half of the prior's variance is common to all and half is each person's own, so a person among
others starts from about the same prior as one alone. The covariance is inverse Wishart, whose
scatter is learnt too, after Huang and Wand (2013): correlations shrink toward 0, and each variance
is free to be as small as the people are alike. Only the leading coordinates correlate, as many as
the number of people can support. Every array has an entry for each chain.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.ir.arrays import Bools, Floats, Ints

_COMMON = 0.5
"""The prior variance of the mean."""
_FREEDOM = 16.0
"""The prior on the correlations weighs as much as so many people."""
_SCATTER, _SCATTER_SHAPE = (1 - _COMMON) * (_FREEDOM - 2), 1.0
"""The mean and the shape of the gamma prior on each coordinate's scatter."""
_PEOPLE_A_COORDINATE, _MOST_CORRELATED = 4, 32


@dataclass(frozen=True, eq=False)
class Population:
    mean: Singles
    """[coordinate, 1, chain], as are `others` and `scatter`."""
    leading: Singles
    """[chain, k, k]: the precision matrix of the first k coordinates."""
    others: Singles
    """The precisions of the coordinates after those."""
    scatter: Singles

    @staticmethod
    def presumed(size: int, people: int, chains: int) -> "Population":
        count = min(size, people // _PEOPLE_A_COORDINATE, _MOST_CORRELATED)
        precision = 1 if people == 1 else 1 / (1 - _COMMON)
        leading = np.tile(precision * np.eye(count, dtype=np.float32), (chains, 1, 1))
        ones = np.ones((size, 1, chains), dtype=np.float32)
        return Population(0 * ones, leading, precision * ones[count:], _SCATTER * ones)

    @staticmethod
    def joined(parts: list["Population"]) -> "Population":
        """With the chains of all."""
        fields = ((part.mean, part.leading, part.others, part.scatter) for part in parts)
        means, leading, others, scatters = zip(*fields, strict=True)
        return Population(
            *(np.dstack(means), np.vstack(leading)), *map(np.dstack, (others, scatters))
        )

    def of_chains(self, chosen: Ints) -> "Population":
        mean, *rest = (each.take(chosen, axis=2) for each in (self.mean, self.others, self.scatter))
        return Population(mean, self.leading[chosen], *rest)

    @property
    def correlated(self) -> int:
        return self.leading.shape[1]

    @cached_property
    def diagonal(self) -> Singles:
        """Of the precision matrix."""
        return np.concatenate([np.einsum("cii->ic", self.leading)[:, None], self.others])

    def pull(self, gaps: Singles) -> Singles:
        """The precision matrix times each person's gap from the mean."""
        count = self.correlated
        if not count:
            return self.others * gaps
        pull = np.empty_like(gaps)
        pull[:count] = (self.leading @ _by_chain(gaps[:count])).transpose(1, 2, 0)
        np.multiply(self.others, gaps[count:], out=pull[count:])
        return pull

    def redrawn(self, x: Singles, is_walled: Bools, rng: np.random.Generator) -> "Population":
        """The mean, the precision and the scatter, each given the rest.

        Walls crowd people together, so the scatter of their coordinates is not learnt from that.
        """
        mean, count = self._mean_given(x, rng), self.correlated
        gaps = _by_chain(x) - _by_chain(mean)
        freedom, first = self._freedom + x.shape[1], gaps[:, :count].astype(float)
        sums = self.scatter[count:] + np.vecdot(gaps[:, count:], gaps[:, count:]).T[:, None]
        others = rng.chisquare(freedom[count:], sums.shape) / sums
        sums = _by_chain(self.scatter[:count]) * np.eye(count) + first @ first.mT
        leading = _wishart(sums, float(freedom[0, 0, 0]), rng)
        found = Population(
            mean, leading.astype(np.float32), others.astype(np.float32), self.scatter
        )
        rate = _SCATTER_SHAPE / _SCATTER + found.diagonal / 2
        scatter = rng.gamma(_SCATTER_SHAPE + self._freedom / 2, 1 / rate).astype(np.float32)
        return replace(found, scatter=np.where(is_walled[:, None, None], self.scatter, scatter))

    def moved(self, shift: Singles, stretch: Singles) -> "Population":
        """That of people whose mean is shifted, and whose gaps from it are stretched."""
        count, factors = self.correlated, _by_chain(stretch[: self.correlated])
        precisions = self.leading / (factors * factors.mT), self.others / stretch[count:] ** 2
        return Population(self.mean + shift, *precisions, self.scatter * stretch**2)

    def prior_of_move(self, shift: Singles, log_stretch: Singles) -> tuple[Singles, Singles]:
        """The log prior of `moved`, with its Jacobian; and its gradient by both arguments."""
        mean, ratio = self.mean + shift, self.scatter * np.exp(2 * log_stretch) / _SCATTER
        value = _SCATTER_SHAPE * (2 * log_stretch - ratio) - mean**2 / (2 * _COMMON)
        return value.sum(axis=0), np.concatenate(
            [-mean / _COMMON, 2 * _SCATTER_SHAPE * (1 - ratio)]
        )

    @property
    def stiffness_of_move(self) -> Floats:
        """The mean diagonal of that prior's Hessian."""
        return np.repeat([1 / _COMMON, 4 * _SCATTER_SHAPE], len(self.mean))

    @property
    def _freedom(self) -> Floats:
        """Of each coordinate's Wishart distribution."""
        is_leading = np.arange(len(self.mean))[:, None, None] < self.correlated
        return np.asarray(_FREEDOM + is_leading * (self.correlated - 1))

    def _mean_given(self, x: Singles, rng: np.random.Generator) -> Singles:
        count, people = self.correlated, x.shape[1]
        pull, noise = self.pull(summed(x)), rng.standard_normal(self.mean.shape)
        matrices = people * self.leading.astype(float) + np.eye(count) / _COMMON
        sides = _by_chain(pull[:count]) + np.linalg.cholesky(matrices) @ _by_chain(noise[:count])
        precisions = people * self.others + 1 / _COMMON
        rest = (pull[count:] + np.sqrt(precisions) * noise[count:]) / precisions
        first = np.linalg.solve(matrices, sides).transpose(1, 2, 0)
        return np.ascontiguousarray(np.concatenate([first, rest]), dtype=np.float32)


def summed(values: Singles) -> Singles:
    """Over the people; quicker than `sum`, as the last axis is short."""
    return np.ones((1, values.shape[1]), dtype=np.float32) @ values


def _by_chain(values: Singles | Floats) -> Singles:
    return np.ascontiguousarray(values.transpose(2, 0, 1))


def _wishart(inverse_scales: Floats, freedom: float, rng: np.random.Generator) -> Floats:
    """By Bartlett's decomposition."""
    chains, count, _ = inverse_scales.shape
    lower, each = np.tril(rng.standard_normal(inverse_scales.shape), -1), np.arange(count)
    lower[:, each, each] = np.sqrt(rng.chisquare(freedom - each, (chains, count)))
    factors = np.linalg.solve(np.linalg.cholesky(inverse_scales).mT, lower)
    return np.asarray(factors @ factors.mT)
