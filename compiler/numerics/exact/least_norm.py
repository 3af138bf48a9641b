"""The point of a polyhedron that minimises Σ x_j² / squares_j.

Lawson and Hanson's least-distance programming: with S = diag(squares) and the signs written as
rows, find y ≥ 0 that minimises ½ yᵀ(A S Aᵀ + b bᵀ) y − b·y. Then x = S Aᵀ y / (1 − b·y), and if
b·y = 1 there is no x. This is non-negative least squares, by an active-set method.
Floats solve for many S at once and propose the rows that hold the point; integers finish.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector, integers, solve, unit_rows
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_EMPTY = -1
_ALIKE_UNITS = 256
"""A Gram matrix squares the ratio of the columns' sizes, and then loses too many digits."""
_BROKEN = 1e-6
"""A proposal that breaks a row by this share of its size is no guide, and is made NaN."""


@dataclass(frozen=True, eq=False)
class Nearest:
    point: Vector
    support: Ints
    """The rows that hold it, with gaps. The signs count as rows after the polyhedron's own."""


class LeastNorm:
    def __init__(self, polyhedron: Polyhedron) -> None:
        sign_rows = np.diag(polyhedron.signs)[polyhedron.signs != 0]
        self._height, self._signed = len(polyhedron), np.flatnonzero(polyhedron.signs)
        self._size = max(min(len(polyhedron), len(polyhedron.signs) + 1), 1)
        self._whole = polyhedron + polyhedron.alike(integers(sign_rows))

    def exact(
        self, squares: Objects, near: Nearest | None = None, proposed: Ints | None = None
    ) -> Nearest | None:
        """The point for positive integer squares; None if the polyhedron is empty."""
        if proposed is None:
            proposed = self.propose(unit_rows(squares)[None], near)[1][0]
        support = proposed[proposed != _EMPTY]
        held = integers([Fraction(0)] * len(support))
        while True:
            rows, bounds = self._whole.rows[support], self._whole.bounds[support]
            target = self._multipliers(support, squares)
            if target is None:  # only a proposal can be dependent
                support, held = support[:0], held[:0]
            elif (target.numerators <= 0).any():
                support, held = _step_back(support, held, integers(target.fractions()))
            elif (scale := target.denominator - bounds @ target.numerators) == 0:
                return None
            else:
                point = Vector(squares * (target.numerators @ rows), scale).reduced()
                signs, slacks = self._whole.slacks(point)
                if (signs >= 0).all():
                    return Nearest(point, self._in_slots(support))
                support = np.append(support, np.where(signs < 0, slacks, np.inf).argmin())
                held = integers([*target.fractions(), Fraction(0)])

    def rough(self, squares: Floats, near: Nearest) -> Floats:
        """Unchecked points for many rows of squares."""
        return self.propose(squares, near)[0]

    def _in_slots(self, support: Ints) -> Ints:
        """The polyhedron's own rows come first, and then each sign has a slot to itself."""
        slots, is_own = np.full(self._size + len(self._signed), _EMPTY), support < self._height
        slots[: is_own.sum()] = support[is_own]
        slots[self._size + support[~is_own] - self._height] = support[~is_own]
        return slots

    def _multipliers(self, support: Ints, squares: Objects) -> Vector | None:
        """A sign that holds only takes its coordinate out, so the other rows alone are solved."""
        is_own, scales = support < self._height, squares.copy()
        rows, bounds = self._whole.rows[support[is_own]], self._whole.bounds[support[is_own]]
        zeros = self._signed[support[~is_own] - self._height]
        scales[zeros] = 0
        if (own := solve((rows * scales) @ rows.T + np.outer(bounds, bounds), bounds)) is None:
            return None
        numerators = np.zeros(len(support), dtype=object)
        numerators[is_own] = own.numerators
        numerators[~is_own] = -(own.numerators @ rows[:, zeros]) * self._whole.signs[zeros]
        return Vector(numerators, own.denominator)

    @np.errstate(all="ignore")
    def propose(
        self, squares: Floats, near: Nearest | None, starts: Ints | None = None
    ) -> tuple[Floats, Ints]:
        """Unchecked points for many rows of squares, and the support of each.

        They start from these supports, or else from that of `near`.
        """
        rows, bounds, units = self._whole.balanced
        count, width = squares.shape
        squares = squares / units**2
        # The method is most accurate when the answer's norm is about 1.
        typical = np.ones(width) if near is None else near.point.floats() / units
        squares *= (typical**2 / squares).sum(axis=1, keepdims=True)
        metric = np.column_stack([squares, np.ones(count)])
        height, signs, signed = self._height, self._whole.signs, self._signed
        table = np.vstack([np.column_stack([rows, bounds])[:height], np.zeros(width + 1)])
        if starts is None:
            starts = near.support if near else self._in_slots(signed[:0])
        size, slots = self._size, np.broadcast_to(starts, (count, starts.shape[-1])).copy()
        held, points = np.zeros(slots.shape), np.zeros((count, width))
        live = np.arange(count)
        project = _by_gram if units.max() <= _ALIKE_UNITS * units.min() else _by_qr
        for _ in range(10 * width + 20):
            chosen, empty, scales = table[slots[live, :size]], slots[live] == _EMPTY, metric[live]
            scales[:, signed] *= empty[:, size:]
            target, sums = project(chosen, scales, empty[:, :size])
            forces = -(target @ chosen)[:, 0, signed] * signs[signed]
            target = np.hstack([target[:, 0], forces * ~empty[:, size:]])
            points[live] = found = sums[:, :-1] / (1 - sums[:, -1:])

            before = held[live]
            room = np.where((target <= 0) & ~empty, before / (before - target + 1e-300), np.inf)
            step = np.minimum(room.min(axis=1, keepdims=True), 1)
            held[live] = before + step * (target - before)
            blocked = np.isfinite(room).any(axis=1)
            slots[live[blocked], room[blocked].argmin(axis=1)] = _EMPTY

            slacks = found @ rows.T - bounds
            worst = slacks.argmin(axis=1)
            place = np.where(worst < height, empty.argmax(axis=1), size + worst - height)
            grows = ~blocked & (slacks.min(axis=1) < -1e-9 * np.abs(found).max(axis=1))
            grows &= ((worst >= height) | (place < size)) & empty[np.arange(len(live)), place]
            slots[live[grows], place[grows]] = worst[grows]
            live = live[blocked | grows]
            if not len(live):
                break
        slacks = points @ rows.T - bounds
        points[slacks.min(axis=1, initial=0) < -_BROKEN * np.abs(points).max(axis=1)] = np.nan
        return points * units, slots


def _by_gram(rows: Floats, scales: Floats, is_blank: Bools) -> tuple[Floats, Floats]:
    """For rows C and scales S: y and S Cᵀ y, where C S Cᵀ y is the last column of C."""
    gram, diagonal = (rows * scales[:, None]) @ rows.mT, np.arange(rows.shape[1])
    gram[:, diagonal, diagonal] *= 1 + 1e-14
    gram[:, diagonal, diagonal] += is_blank + 1e-300
    multipliers = np.asarray(np.linalg.solve(gram, rows[:, :, -1:]).mT, dtype=np.float64)
    return multipliers, (multipliers @ rows)[:, 0] * scales


def _by_qr(rows: Floats, scales: Floats, is_blank: Bools) -> tuple[Floats, Floats]:
    """The same, at twice the cost. It keeps its digits with a price in millions beside a score."""
    roots, (_, height, width) = np.sqrt(scales)[:, :, None], rows.shape
    blanks = np.eye(height) * (is_blank + 1e-150)[:, None]
    axes, upper = np.linalg.qr(np.concatenate([rows.mT * roots, blanks], axis=1))
    inverse = np.linalg.inv(upper)
    spread, right = roots * axes[:, :width] @ inverse.mT, rows[:, :, -1:]
    sums = spread @ right
    sums += spread @ (right - rows @ sums)
    return (inverse @ inverse.mT @ right).mT, sums[:, :, 0]


def _step_back(support: Ints, held: Objects, target: Objects) -> tuple[Ints, Objects]:
    """Move toward the target until a multiplier reaches 0, and let that row go."""
    room = {
        index: held[index] / (held[index] - target[index]) if held[index] else 0
        for index in np.flatnonzero(target <= 0)
    }
    first = min(room, key=room.__getitem__)
    return np.delete(support, first), np.delete(held + room[first] * (target - held), first)
