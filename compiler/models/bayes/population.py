"""The normal distribution that people's coordinates come from, and its Gibbs update.

Half of the prior's variance is common to all and half is each person's own, so a person among
others starts from the same prior as one alone. The mean is normal and the covariance inverse
Wishart. Only the leading coordinates correlate, as many as the number of people can support.
Every array has an entry for each chain.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.ir.arrays import Floats, Ints

COMMON = 0.5
"""The prior variance of the mean."""
_FREEDOM = 6.0
"""The prior on each variance weighs as much as so many people."""
_SCATTER = (1 - COMMON) * (_FREEDOM - 2)
_PEOPLE_A_COORDINATE, _MOST_CORRELATED = 4, 32


@dataclass(frozen=True, eq=False)
class Population:
    mean: Singles
    """[coordinate, 1, chain]"""
    leading: Singles
    """[chain, k, k]: the precision matrix of the first k coordinates."""
    others: Singles
    """[coordinate after those, 1, chain]: their precisions."""

    @staticmethod
    def presumed(size: int, people: int, chains: int) -> "Population":
        count = min(size, people // _PEOPLE_A_COORDINATE, _MOST_CORRELATED)
        precision = 1 if people == 1 else 1 / (1 - COMMON)
        leading = np.tile(precision * np.eye(count, dtype=np.float32), (chains, 1, 1))
        others = np.full((size - count, 1, chains), precision, dtype=np.float32)
        return Population(np.zeros((size, 1, chains), dtype=np.float32), leading, others)

    @staticmethod
    def joined(parts: list["Population"]) -> "Population":
        """With the chains of all."""
        means, leading, others = zip(*(vars(part).values() for part in parts), strict=True)
        return Population(np.dstack(means), np.vstack(leading), np.dstack(others))

    def of_chains(self, chosen: Ints) -> "Population":
        mean, others = (each.take(chosen, axis=2) for each in (self.mean, self.others))
        return Population(mean, self.leading[chosen], others)

    @property
    def correlated(self) -> int:
        return self.leading.shape[1]

    @property
    def mean_precision(self) -> Floats:
        """Over the chains."""
        count, precision = self.correlated, np.diag(self._diagonal.mean(axis=(1, 2), dtype=float))
        precision[:count, :count] = self.leading.mean(axis=0)
        return precision

    def pull(self, gaps: Singles) -> Singles:
        """The precision matrix times each person's gap from the mean."""
        count = self.correlated
        if not count:
            return self.others * gaps
        pull = np.empty_like(gaps)
        pull[:count] = (self.leading @ _by_chain(gaps[:count])).transpose(1, 2, 0)
        np.multiply(self.others, gaps[count:], out=pull[count:])
        return pull

    def redrawn(self, x: Singles, rng: np.random.Generator) -> "Population":
        """The mean given the people and the precision, and then the precision given both."""
        count, (size, people, chains) = self.correlated, x.shape
        pull = people * self.pull(x.mean(axis=1, keepdims=True))
        noise = rng.standard_normal((size, 1, chains))
        precisions = people * self.others + 1 / COMMON
        matrices = people * self.leading.astype(float) + np.eye(count) / COMMON
        sides = _by_chain(pull[:count]) + np.linalg.cholesky(matrices) @ _by_chain(noise[:count])
        first = np.linalg.solve(matrices, sides).transpose(1, 2, 0)
        rest = (pull[count:] + np.sqrt(precisions) * noise[count:]) / precisions
        mean = np.concatenate([first, rest], dtype=np.float32)

        gaps = x - mean
        scatter = _SCATTER + (gaps[count:] ** 2).sum(axis=1, keepdims=True)
        others = rng.chisquare(_FREEDOM + people, scatter.shape) / scatter
        leading = _by_chain(gaps[:count]).astype(float)
        freedom = _FREEDOM + count - 1 + people
        matrices = _wishart(_SCATTER * np.eye(count) + leading @ leading.mT, freedom, rng)
        return Population(mean, matrices.astype(np.float32), others.astype(np.float32))

    def moved(self, shift: Singles, stretch: Singles) -> "Population":
        """That of people whose mean is shifted, and whose gaps from it are stretched."""
        count, factors = self.correlated, _by_chain(stretch[: self.correlated])
        others = self.others / stretch[count:] ** 2
        return Population(self.mean + shift, self.leading / (factors * factors.mT), others)

    def prior_of_move(self, shift: Singles, log_stretch: Singles) -> tuple[Singles, Singles]:
        """The log prior of `moved`, with its Jacobian; and its gradient by both arguments."""
        is_leading = np.arange(len(shift))[:, None, None] < self.correlated
        freedom = (_FREEDOM + is_leading * (self.correlated - 1)).astype(np.float32)
        mean, scatter = self.mean + shift, _SCATTER * self._diagonal * np.exp(-2 * log_stretch)
        value = -(mean**2 / COMMON + scatter) / 2 - freedom * log_stretch
        return value.sum(axis=0), np.concatenate([-mean / COMMON, scatter - freedom])

    @property
    def stiffness_of_move(self) -> Floats:
        """About the diagonal of that prior's Hessian."""
        return np.repeat([1 / COMMON, 2 * (_FREEDOM + self.correlated)], len(self.mean))

    @property
    def _diagonal(self) -> Singles:
        return np.concatenate([np.einsum("cii->ic", self.leading)[:, None], self.others])


def _by_chain(values: Singles | Floats) -> Singles:
    return np.ascontiguousarray(values.transpose(2, 0, 1))


def _wishart(inverse_scales: Floats, freedom: float, rng: np.random.Generator) -> Floats:
    """By Bartlett's decomposition."""
    chains, count, _ = inverse_scales.shape
    lower, each = np.tril(rng.standard_normal(inverse_scales.shape), -1), np.arange(count)
    lower[:, each, each] = np.sqrt(rng.chisquare(freedom - each, (chains, count)))
    factors = np.linalg.solve(np.linalg.cholesky(inverse_scales).mT, lower)
    return np.asarray(factors @ factors.mT)
