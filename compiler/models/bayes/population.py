"""The normal distribution that people's coordinates come from, and its Gibbs update.

A part of the prior's variance is common to all and a part is each person's own, so a person among
others starts from about the same prior as one alone. The covariance is inverse Wishart, whose
scatter is learnt too, after Huang and Wand (2013): correlations shrink toward 0, and each variance
is free to be as small as the people are alike. Only the leading coordinates correlate, as many as
the number of people can support. Every array has an entry for each chain.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.ir.arrays import Bools, Floats, Ints

_COMMON, _OWN = (0.9, 0.4), (0.1, 0.75)
"""The prior variance of the mean, and the mean of the gamma prior on that between people.
Each is for the scale and for the other coordinates: people differ more in taste than in care."""
_SHAPE = 2.0
"""Of that gamma prior. Less would let a few statements make a committee's members seem alike."""
_FREEDOM = 8.0
"""The prior on the correlations weighs as much as so many people."""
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
        ones, scatter = np.ones((size, 1, chains), dtype=np.float32), _presumed(size)[1]
        precisions = ones if people == 1 else ones * (_FREEDOM - 2) / scatter
        leading = _by_chain(precisions[:count]) * np.eye(count, dtype=np.float32)
        return Population(0 * ones, leading, precisions[count:], scatter * ones)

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
        return int(self.leading.shape[1])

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
        rate = _SHAPE / _presumed(len(x))[1] + found.diagonal / 2
        scatter = rng.gamma(_SHAPE + self._freedom / 2, 1 / rate).astype(np.float32)
        return replace(found, scatter=np.where(is_walled[:, None, None], self.scatter, scatter))

    def moved(self, shift: Singles, stretch: Singles) -> "Population":
        """That of people whose mean is shifted, and whose gaps from it are stretched."""
        count, factors = self.correlated, _by_chain(stretch[: self.correlated])
        precisions = self.leading / (factors * factors.mT), self.others / stretch[count:] ** 2
        return Population(self.mean + shift, *precisions, self.scatter * stretch**2)

    def prior_of_move(self, shift: Singles, log_stretch: Singles) -> tuple[Singles, Singles]:
        """The log prior of `moved`, with its Jacobian; and its gradient by both arguments."""
        common, scatter = _presumed(len(shift))
        mean, ratio = self.mean + shift, self.scatter * np.exp(2 * log_stretch) / scatter
        value = _SHAPE * (2 * log_stretch - ratio) - mean**2 / (2 * common)
        return value.sum(axis=0), np.concatenate([-mean / common, 2 * _SHAPE * (1 - ratio)])

    @property
    def stiffness_of_move(self) -> Floats:
        """The mean diagonal of that prior's Hessian."""
        return np.append(1 / _presumed(len(self.mean))[0], np.full(len(self.mean), 4 * _SHAPE))

    @property
    def _freedom(self) -> Floats:
        """Of each coordinate's Wishart distribution."""
        is_leading = np.arange(len(self.mean))[:, None, None] < self.correlated
        return np.asarray(_FREEDOM + is_leading * (self.correlated - 1))

    def _mean_given(self, x: Singles, rng: np.random.Generator) -> Singles:
        count, people, common = self.correlated, x.shape[1], _presumed(len(x))[0]
        pull, noise = self.pull(summed(x)), rng.standard_normal(self.mean.shape)
        matrices = people * self.leading.astype(float) + np.eye(count) / common[:count, 0]
        sides = _by_chain(pull[:count]) + np.linalg.cholesky(matrices) @ _by_chain(noise[:count])
        precisions = people * self.others + 1 / common[count:]
        rest = (pull[count:] + np.sqrt(precisions) * noise[count:]) / precisions
        first = np.linalg.solve(matrices, sides).transpose(1, 2, 0)
        return np.ascontiguousarray(np.concatenate([first, rest]), dtype=np.float32)


@cache
def _presumed(size: int) -> tuple[Singles, Singles]:
    """For each coordinate, the variance of the mean and the mean of the scatter."""
    common, own = np.array([_COMMON, _OWN], np.float32)[
        :, np.minimum(np.arange(size), 1), None, None
    ]
    return common, (_FREEDOM - 2) * own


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
