"""The regularised squared hinge, minimised by Newton's method under bounds.

    ½ Σ max(0, 1 − row·x)²  +  ½ Σ (tie·x)²  +  ½ strength · xᵀ penalty x

A weak statement asks for 0 in place of 1. The work is linear in the rows: each step forms one
small Hessian. Only the bounds hold monotonicity here, which above degree 2 is too strict.
"""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.settings import Settings
from prefdsl.compiler.uta.conditions import ROWS_AT_ONCE, Conditions
from prefdsl.compiler.uta.optimum import numerical_doubt
from prefdsl.compiler.uta.space import Space
from prefdsl.ir.arrays import Bools, Floats

_MOST_PAIRS = 200_000
_MOST_STEPS = 200
_EVEN_CLASSES = 1e-5
"""Places a threshold that no example holds, and barely moves the others."""


@dataclass(frozen=True, eq=False)
class Hinge:
    conditions: Conditions
    matrix: Floats
    penalty: Floats
    spacing: Floats
    bounded: Bools

    def take(self, rows: Bools) -> "Hinge":
        return replace(self, conditions=self.conditions.take(rows), matrix=self.matrix[rows])

    def hessian(self, strength: float) -> Floats:
        return strength * self.penalty + self.spacing

    def shortfalls(self, x: Floats) -> Floats:
        return self._counted(self.conditions.has_margin - self.matrix @ x)

    def fit(self, strength: float, settings: Settings, start: Floats | None = None) -> Floats:
        hessian, tie = self.hessian(strength), self.conditions.tie
        margins = self.conditions.has_margin.astype(np.float64)
        x = np.zeros(len(hessian)) if start is None else start
        wanted = margins - self.matrix @ x
        for _ in range(_MOST_STEPS):
            settings.check_time()
            active = tie | (wanted > 0)
            curvature, pull = hessian.copy(), np.zeros(len(x))
            for first in range(0, len(active), ROWS_AT_ONCE):
                chosen = first + np.flatnonzero(active[first : first + ROWS_AT_ONCE])
                rows = self.matrix[chosen]
                curvature += rows.T @ rows
                pull += margins[chosen] @ rows
            goal = _least(curvature, pull, self.bounded, x)
            then = margins - self.matrix @ goal
            if (np.abs(then[(tie | (then > 0)) != active]) < 1e-10).all():
                return goal
            length = self._length(wanted, then - wanted, x, goal - x, hessian)
            x, wanted = x + length * (goal - x), wanted + length * (then - wanted)
        raise numerical_doubt("Newton's method did not settle")

    def _counted(self, wanted: Floats) -> Floats:
        return np.where(self.conditions.tie, wanted, np.maximum(wanted, 0.0))

    def _length(
        self, wanted: Floats, change: Floats, x: Floats, step: Floats, hessian: Floats
    ) -> float:
        """Near the least loss along a step, by the secant rule on the loss's slope."""
        pull, bend = x @ hessian @ step, step @ hessian @ step

        def slope(length: float) -> float:
            return float(self._counted(wanted + length * change) @ change + pull + length * bend)

        (low, at_low), (high, at_high) = (0.0, slope(0.0)), (1.0, slope(1.0))
        if at_high <= 0 or at_low >= 0:
            return 1.0
        enough = -at_low / 10
        for _ in range(60):
            middle = low + (high - low) * float(np.clip(at_low / (at_low - at_high), 0.1, 0.9))
            if abs(at_middle := slope(middle)) <= enough:
                break
            if at_middle < 0:
                low, at_low = middle, at_middle
            else:
                high, at_high = middle, at_middle
        return middle


def hinge_of(space: Space) -> Hinge:
    conditions = space.evidence.chains.spread(_MOST_PAIRS) + space.evidence.others
    basis = space.basis
    # Half on the slopes and half on the weights: bending costs less than with slopes alone.
    penalty = space.roughness() / 2
    for spline, part in basis.parts():
        penalty[part, part] += penalty[part, part] if spline.is_free else 0.5
    bounded = np.append(basis.monotone, np.isfinite(space.problem().lower[basis.size :]))
    spacing = _EVEN_CLASSES * space.unevenness(space.monotone_weight)
    return Hinge(conditions, space.matrix(conditions), penalty, spacing, bounded)


def _least(hessian: Floats, pull: Floats, bounded: Bools, guess: Floats) -> Floats:
    """The least ½ xᵀ hessian x − pull·x with x[bounded] ≥ 0, by block principal pivoting.

    All wrong variables change sides at once while that helps; else only the last, which ends.
    """
    free = ~bounded | (guess > 0) if guess.any() else np.ones(len(pull), dtype=bool)
    fewest, chances, noise = len(pull) + 1, 0, 1e-12 * np.abs(pull).max()
    for _ in range(50 * len(pull)):
        x = np.zeros(len(pull))
        x[free] = np.linalg.solve(hessian[free][:, free], pull[free])
        wrong = np.flatnonzero(bounded & np.where(free, x < 0, hessian @ x - pull < -noise))
        if not len(wrong):
            return x
        fewest, chances = (len(wrong), 5) if len(wrong) < fewest else (fewest, chances - 1)
        free[wrong if chances >= 0 else wrong[-1]] ^= True
    raise numerical_doubt("the bounds of a Newton step did not settle")
