"""The regularised squared hinge, minimised by Newton's method under bounds.

    ½ Σ max(0, 1 − row·x)²  +  ½ Σ (tie·x)²  +  ½ strength · xᵀ penalty x

A weak statement asks for 0 in place of 1. The work is linear in the rows: each step forms one
small Hessian. Only the bounds hold monotonicity here, which above degree 2 is too strict.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from prefdsl.compiler.backends.interior.matrices import Matrix, gram
from prefdsl.compiler.backends.interior.penalty import Penalty
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.models.uta.optimum import interior_optimum, numerical_doubt
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Floats

_MOST_PAIRS = 200_000
_MOST_STEPS = 200
_LENGTHS = (1.0, 0.3, 0.1, 0.01)
MOST_FOR_NEWTON = 800
"""Parameters. Beyond this, the interior-point method needs fewer dense systems, and smaller."""
_EVEN_CLASSES = 1e-5
"""Places a threshold that no example holds, and barely moves the others."""


@dataclass(frozen=True, eq=False)
class Hinge:
    space: Space
    conditions: Conditions
    matrix: Matrix
    penalty: Penalty
    spacing: Penalty
    bounded: Bools

    def take(self, rows: Bools) -> "Hinge":
        return replace(self, conditions=self.conditions.take(rows), matrix=self.matrix[rows])

    def problem(self, strength: float) -> Problem:
        rows, hessian = self.conditions, self.penalty * strength + self.spacing
        labels = partial(self.space.evidence.labels, rows)
        return replace(self.space.problem(), hessian=hessian).with_rows(
            "margin", labels, self.matrix, rows.has_margin, equal=rows.tie, soft=True
        )

    def shortfalls(self, x: Floats) -> Floats:
        return self._counted(self.conditions.has_margin - self.matrix @ x)

    def fit(self, strength: float, settings: Settings, start: Floats | None = None) -> Floats:
        if self.space.size > MOST_FOR_NEWTON:
            if found := interior_optimum(self.problem(strength), settings, scale=1e-2):
                return found.x
            raise numerical_doubt("the quadratic program did not converge")
        hessian, tie = strength * self.penalty.dense + self.spacing.dense, self.conditions.tie
        margins = self.conditions.has_margin.astype(np.float64)
        x = np.zeros(len(hessian)) if start is None else start
        wanted = margins - self.matrix @ x
        for _ in range(_MOST_STEPS):
            settings.check_time()
            active = tie | (wanted > 0)
            curvature, pull = hessian + gram(self.matrix, active), margins * active @ self.matrix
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
    is_free = np.array([spline.is_free for spline in basis.splines])
    weights = np.sqrt(0.5) * (np.flatnonzero(~is_free)[:, None] == basis.owners)
    penalty = space.roughness(np.where(is_free, 1.0, 0.5)) + Penalty.of_rows(weights)
    bounded = np.append(basis.monotone, np.isfinite(space.problem().lower[basis.size :]))
    spacing = space.unevenness(space.monotone_weight) * _EVEN_CLASSES
    return Hinge(space, conditions, space.matrix(conditions), penalty, spacing, bounded)


def _least(hessian: Floats, pull: Floats, bounded: Bools, x: Floats) -> Floats:
    """The least ½ xᵀ hessian x − pull·x with x[bounded] ≥ 0, from a point that meets the bounds.

    Many variables reach or leave their bounds at once, and every move is downhill, so it ends.
    """
    free = ~bounded | (x > 0) if x.any() else np.ones(len(pull), dtype=bool)
    noise = 1e-12 * np.abs(pull).max()
    for _ in range(50 * len(pull)):
        goal = np.zeros(len(pull))
        goal[free] = np.linalg.solve(hessian[free][:, free], pull[free])
        if (beyond := bounded & (goal < 0)).any():
            x = _towards(goal, x, beyond, hessian, hessian @ x - pull)
            free &= ~beyond | (x > 0)
        elif (held := ~free & (hessian @ goal - pull < -noise)).any():
            x, free = goal, free | held
        else:
            return goal
    raise numerical_doubt("the bounds of a Newton step did not settle")


def _towards(goal: Floats, x: Floats, beyond: Bools, hessian: Floats, gradient: Floats) -> Floats:
    """As far as is downhill while sliding along the bounds, and at least to the first of them."""
    reaches = np.full(len(x), np.inf)
    reaches[beyond] = x[beyond] / (x - goal)[beyond]
    for length in (*(each for each in _LENGTHS if each > reaches.min()), reaches.min()):
        step = np.where(reaches <= length, -x, length * (goal - x))
        if step @ (gradient + hessian @ step / 2) < 0:
            break
    return x + step
