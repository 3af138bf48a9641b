"""Branching under `within = K`, on the Karush-Kuhn-Tucker conditions of the rescaled fit.

The bounds w_j ≤ θ_j ≤ K²·w_j are linear in the weights and the rows' multipliers λ together. So the
cone takes in λ, and for each weight with a direction the force μ that holds it at 0. What is left
is complementarity: of a row's slack and its λ, of a weight and its μ, and of the two sides of a
free weight, one is 0. The search branches on the broken pair whose flips cost least.
"""

from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.rescale.disjunctions import (
    LEAST_PRICE,
    Splits,
    homogenised,
)
from prefdsl.compiler.models.rescale.nodes import OFF, OPEN
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_LARGEST_POWER = 500
_DISCOUNT = 5
"""Larger units make λ and μ cheap, so that a point's size is mostly that of its weights."""


class Pairs:
    def __init__(self, polyhedron: Polyhedron, unscaled: Vector, within: Fraction) -> None:
        (height, width), signs = polyhedron.rows.shape, polyhedron.signs
        plain = homogenised(polyhedron, unscaled)
        low, high = (within**2).as_integer_ratio()[::-1]
        axes = integers(np.eye(2 * width + 1 + height, dtype=np.int64))
        weights, _, multipliers, forces = np.split(axes, [width, width + 1, width + 1 + height])
        theta = polyhedron.rows.T @ multipliers
        # A free weight has no force. In its place stands its negative part.
        is_free, sides = (signs == 0)[:, None], np.where(signs, signs, 1)[:, None]
        parts = forces * is_free * (high - low)
        rows = np.vstack(
            [
                plain.rows @ axes[: width + 1],
                (weights + forces)[signs == 0],
                sides * (high * weights - low * theta) + parts,
                sides * low * (theta - weights) + np.where(is_free, parts, low * forces),
                _enclosure(unscaled, within) @ axes[: width + 1],
            ]
        )
        all_signs = np.append(plain.signs, np.ones(height + width, np.int64))
        lifted = Polyhedron(rows, integers([0] * len(rows)), all_signs, _units(plain, unscaled))
        coordinate, _ = lifted.halves
        variable = np.argsort(coordinate, kind="stable")[np.cumsum(np.bincount(coordinate)) - 1]
        slacks = len(coordinate) + np.arange(height + is_free.sum())
        held = variable[:width]
        held[signs == 0] = slacks[height:]
        self._pairs = np.array([np.append(slacks[:height], held), variable[width + 1 :]])
        self.rows, self.width = lifted, width

    def propagate(self, states: Ints) -> None:
        own = states[:, self._pairs]
        states[:, self._pairs] = np.where((own == OPEN) & (own[:, ::-1] > OPEN), OFF, own)

    def trials(self, positive: Bools, *, grows: bool) -> Bools:
        trials = np.zeros_like(positive)
        trials[:, self._pairs] = self._broken(positive)[:, None]
        return trials

    def splits(self, positive: Bools, states: Ints, prices: Floats, *, grows: bool) -> Splits:
        is_broken, each = self._broken(positive), np.arange(len(positive))[:, None]
        costs = ((prices + LEAST_PRICE) * (states == OPEN))[:, self._pairs].sum(axis=1)
        flips, cells = np.zeros_like(positive), states * 0
        flips[each, self._pairs.T[np.where(is_broken, costs, np.inf).argmin(axis=1)]] = True
        cells[each, np.where(positive[:, self._pairs[1]], *self._pairs)] = OFF
        has_flips = np.asarray(is_broken.any(axis=1))
        return Splits(flips, has_flips, cells, ~has_flips)

    def exact_flips(self, positive: Bools) -> Bools | None:
        (is_broken,) = self._broken(positive[None])
        if not is_broken.any():
            return None
        return np.isin(np.arange(len(positive)), self._pairs[:, is_broken.argmax()])

    def cell_of(self, point: Vector) -> tuple[Objects, Ints]:
        """The rows and signs of a cone in the set, which settles each pair as the point does."""
        lifted = self.rows
        coordinate, side = lifted.halves
        axes = integers(np.eye(len(lifted.signs), dtype=np.int64)[coordinate] * side[:, None])
        variables = np.vstack([axes, lifted.rows])
        on_weights = variables[self._pairs[0], : self.width + 1]
        is_positive = on_weights @ np.append(point.numerators, point.denominator) > 0
        at_zero = variables[np.where(is_positive, *self._pairs[::-1])]
        return np.vstack([lifted.rows, -at_zero]), lifted.signs

    def _broken(self, positive: Bools) -> Bools:
        return np.asarray(positive[:, self._pairs].all(axis=1))


def _enclosure(unscaled: Vector, within: Fraction) -> Objects:
    """Kantorovich's inequality, 4K·v·w ≤ (K + 1)²·‖v‖² for the unscaled fit v, as a row on (w, t).

    It follows from Σ c_j·w_j·(w_j − v_j) ≤ 0, where w is least in the norm with 1 ≤ c ≤ K².
    """
    slopes = (-4 * within * weight for weight in unscaled.fractions())
    return Vector.of([*slopes, (within + 1) ** 2 * (unscaled @ unscaled)]).numerators


def _units(plain: Polyhedron, unscaled: Vector) -> Floats:
    """Of w, t, λ and μ. They go by powers of two, as Σ λ_i·b_i is about the fit's squared norm."""
    own = np.log2(plain.balanced[2])
    bits = np.array([[cell.bit_length() or -np.inf for cell in row] for row in plain.rows.tolist()])
    norm = 2 * np.frexp(np.abs(unscaled.floats()).max())[1]
    multipliers = norm - np.maximum((bits + own).max(axis=1), -_LARGEST_POWER)
    forces = np.maximum((bits + multipliers[:, None]).max(axis=0), own)[:-1]
    forces = np.where(plain.signs[:-1], forces, own[:-1])
    others = np.clip(np.append(multipliers, forces) + _DISCOUNT, -_LARGEST_POWER, _LARGEST_POWER)
    return np.asarray(np.exp2(np.append(own, others)))
