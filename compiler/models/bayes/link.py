"""From normal coordinates x to the parameters z of a value function, and gradients back.

Each row of y = loadings @ x + offsets has a role: the log of the scale, then a term for each
weight, then the log of each part of a weight, then the parameters of either sign. With those,

    z = scale · softplus(weight) · softmax(parts of that weight),    z = scale · signed.

The scale is the person's consistency. The softplus of a normal term is close to exponential, so
the weights' shares are close to uniform. Weights under rules skip it, as walls keep them above 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.numerics.hamiltonian import singles

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Link:
    loadings: Array
    offsets: Array
    """A column."""
    members: Array
    """[weight, part]: 1 where the part is of that weight."""
    ruled: int
    """So many weights, the first, are linear in x."""

    def in_singles(self) -> "Link":
        arrays = (singles(each) for each in (self.loadings, self.offsets, self.members))
        return Link(next(arrays), next(arrays), next(arrays), self.ruled)

    def __call__(self, x: Array) -> tuple[Array, Callable[[Array], Array]]:
        """z, and the chain rule from a gradient by z to that by x. Coordinates come first."""
        members, (count, size) = self.members, self.members.shape
        y = self.loadings @ x.reshape(len(x), -1)
        y += self.offsets
        scale, terms, z = np.exp(y[0]), y[1 : 1 + count], y[1 + count :]
        odds = np.exp(terms)
        weights, slopes = np.log1p(odds), odds / (1 + odds)
        weights[: self.ruled], slopes[: self.ruled] = terms[: self.ruled], 1
        shares = np.exp(z[:size])
        shares /= members.T @ (members @ shares)
        np.multiply(shares, members.T @ weights, out=z[:size])
        z *= scale

        def pulled_back(gradient: Array) -> Array:
            gradient, by_y = gradient.reshape(z.shape), np.empty_like(y)
            by_logs = np.multiply(gradient, z, out=by_y[1 + count :])
            by_logs.sum(axis=0, out=by_y[0])
            by_weights = scale * (members @ (gradient[:size] * shares))
            np.multiply(by_weights, slopes, out=by_y[1 : 1 + count])
            by_logs[:size] -= shares * (members.T @ (by_weights * weights))
            np.multiply(gradient[size:], scale, out=by_logs[size:])
            return np.asarray(self.loadings.T @ by_y).reshape(x.shape)

        return z.reshape(-1, *x.shape[1:]), pulled_back
