"""The semidefinite part of a Newton step, in Nesterov-Todd scaling.

Polynomial i is non-negative when its Bernstein coefficients C[i] x equal ⟨L[k], Q[i]⟩ for a
positive semidefinite Gram matrix Q[i] (see reformulations.sum_of_squares). Multipliers v[i] of
those equations give the dual matrix S[i] = Σ v[i, k] L[k]. All polynomials are raised to one
degree, so that each operation serves them all at once.
"""

from collections.abc import Sequence

import numpy as np

from prefdsl.compiler.backends.program import NonNegativePolynomial
from prefdsl.compiler.numerics.bernstein import binomials
from prefdsl.ir.arrays import Floats, Ints


class GramForm:
    def __init__(self, polynomials: Sequence[NonNegativePolynomial], parameters: Ints) -> None:
        """`parameters` are the program's variables that make up x, in ascending order."""
        self.count = len(polynomials)
        self.order = order = max((len(each.coefficients) for each in polynomials), default=1)
        self.coefficients = np.zeros((self.count, order, len(parameters)))
        for own, each in zip(self.coefficients, polynomials, strict=True):
            columns = np.searchsorted(parameters, each.variables)
            np.add.at(own.T, columns, _raised(each.coefficients, order).T)
        self.shares = _shares(order - 1)

    def dual_matrices(self, v: Floats) -> Floats:
        return (v @ self.shares.reshape(self.order, -1)).reshape(-1, self.order, self.order)

    def residual(self, x: Floats, q: Floats) -> Floats:
        flat = q.reshape(self.count, self.order**2)
        return np.asarray(flat @ self.shares.reshape(self.order, -1).T - self.coefficients @ x)

    def pull(self, v: Floats) -> Floats:
        """Σ v[i] C[i]."""
        return np.asarray((v[:, None] @ self.coefficients).sum(axis=(0, 1)))


class NesterovTodd:
    """The scaling R in which R⁻¹ Q R⁻ᵀ and Rᵀ S R are the same diagonal matrix."""

    def __init__(self, gram: GramForm, q: Floats, s: Floats) -> None:
        primal, dual = np.linalg.cholesky(np.array([q, s]))
        _, self.diagonal, right = np.linalg.svd(dual.mT @ primal)
        self.scaling = primal @ right.mT / np.sqrt(self.diagonal)[:, None, :]
        shares = self.scaling.mT[:, None] @ gram.shares @ self.scaling[:, None]
        # Steps go through the orthonormal factor; through the shares they would lose all digits.
        self.axes, upper = np.linalg.qr(shares.reshape(gram.count, gram.order, -1).mT)
        self.whitening = np.linalg.inv(upper).mT
        self.identity = np.eye(gram.order)
        self._roots = np.sqrt(self.diagonal[:, None]) * np.sqrt(self.diagonal[..., None])
        self.point = self.diagonal[:, None, :] * self.identity

    def aim(self, target: float, steps: Floats | None) -> Floats:
        """What the scaled primal and dual steps must add up to, for products of `target`."""
        if steps is None:
            return np.asarray(-self.point)
        product = steps[0] @ steps[1]
        wanted = 2 * target * self.identity - product - product.mT
        return np.asarray(wanted / (self.diagonal[:, None] + self.diagonal[..., None]) - self.point)

    def right_side(self, residual: Floats, aim: Floats) -> Floats:
        flat = aim.reshape(len(aim), self.identity.size, 1)
        return np.asarray((self.whitening @ residual[..., None] + self.axes.mT @ flat).ravel())

    def steps(self, whitened: Floats, aim: Floats) -> tuple[Floats, Floats]:
        """The step in v, and the scaled steps in Q and S."""
        whitened = whitened.reshape(len(aim), 1, len(self.identity))
        dual = (whitened @ self.axes.mT).reshape(aim.shape)
        return (whitened @ self.whitening)[:, 0], np.array([aim - dual, dual])

    def fall(self, steps: Floats) -> float:
        """The reciprocal of the longest step that leaves Q and S semidefinite."""
        return -float(np.linalg.eigvalsh(steps / self._roots).min(initial=0.0))

    def unscaled(self, step: Floats) -> Floats:
        return np.asarray(self.scaling @ step @ self.scaling.mT)


def _raised(coefficients: Floats, order: int) -> Floats:
    for size in range(len(coefficients), order):
        share = (np.arange(size + 1) / size)[:, None]
        padded = np.pad(coefficients, ((1, 1), (0, 0)))
        coefficients = share * padded[:-1] + (1 - share) * padded[1:]
    return coefficients


def _shares(degree: int) -> Floats:
    """L, with the two sums of squares as diagonal blocks of one matrix."""
    shares = np.zeros((degree + 1,) * 3)
    half, is_odd = divmod(degree, 2)
    for first, size, shift in [(0, half + 1, is_odd), (half + 1, degree - half, 1 - is_odd)]:
        i, j = np.indices((size, size))
        weights = binomials(size - 1)
        k = i + j + shift
        shares[k, first + i, first + j] = weights[i] * weights[j] / binomials(degree)[k]
    return shares
