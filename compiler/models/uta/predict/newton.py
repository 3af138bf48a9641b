"""A squared hinge loss under a Gaussian prior and bounds, by the finite Newton method.

    minimise    ½ Σ weightᵢ · max(0, marginᵢ − rowᵢ·x)²  +  ½ (x − mean)ᵀ precision (x − mean)
    subject to  x ≥ lower, and a few further rows

A tie's row counts on both sides of its margin. Each step minimises the quadratic of the rows that
now fall short (Keerthi and DeCoste, 2005), so it is linear in the rows and the last one is exact.
"""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.models.uta.predict.pivoting import Limits, limited_minimum
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats

_MOST_STEPS = 200
_MOST_SECANTS = 60
_ROWS_AT_ONCE = 4096
"""Keeps the temporary copies small beside the matrix."""
_ROUNDING = 1e-11
_HEAVY = 1e4
"""The weight of a row that must hold. More would cost digits that ties need."""
_LEAST_PROGRESS = 4.0


@dataclass(frozen=True, eq=False)
class SquaredHinge:
    matrix: Floats
    margins: Floats
    weights: Floats
    ties: Bools
    mean: Floats
    precision: Floats
    lower: Floats
    limits: Limits
    settings: Settings

    def optimum_holding(
        self, rows: Floats, margins: Floats, ties: Bools, start: Floats, doubt: float
    ) -> Floats | None:
        """With further rows that must hold, by the method of multipliers.

        None unless their violation falls quickly from `doubt` to nothing, which proves nothing.
        """
        both = replace(
            self,
            matrix=np.vstack([self.matrix, rows]),
            weights=np.append(self.weights, np.full(len(rows), _HEAVY)),
            ties=np.append(self.ties, ties),
        )
        x, shifts = start, np.zeros(len(rows))
        while doubt > _ROUNDING:
            shifted = replace(both, margins=np.append(self.margins, margins + shifts))
            if (found := shifted.optimum(x)) is None:
                return None
            x, before, shifts = found, shifts, _counted(margins + shifts - rows @ found, ties)
            if (violation := np.abs(shifts - before).max()) > doubt / _LEAST_PROGRESS:
                return None
            doubt = violation
        return x

    def misfit(self, x: Floats) -> float:
        """Twice the objective."""
        wanted, moved = self.margins - self.matrix @ x, x - self.mean
        return float(self._pulls(wanted) @ wanted + moved @ self.precision @ moved)

    def surprise(self, x: Floats, sharpness: float) -> float:
        """−2 log of the marginal likelihood, by Laplace's approximation at the optimum x.

        `sharpness` times the objective is taken for the negative log posterior.
        """
        active = self.ties | (self.margins - self.matrix @ x > _ROUNDING)
        curvatures = [self._hessian(active), self.precision]
        after, before = np.linalg.slogdet(curvatures)[1]
        return float(sharpness * self.misfit(x) + after - before)

    def optimum(self, start: Floats) -> Floats | None:
        """None if the method does not settle."""
        x = np.maximum(start, self.lower)
        wanted = self.margins - self.matrix @ x
        for _ in range(_MOST_STEPS):
            self.settings.check_time()
            active = self.ties | (wanted > 0)
            pulls = self.weights * wanted * active
            gradient = self.precision @ (x - self.mean) - pulls @ self.matrix
            limits = self.limits.seen_from(x)
            step = limited_minimum(self._hessian(active), gradient, self.lower - x, limits)
            if step is None:
                return None
            change = -(self.matrix @ step)
            then = wanted + change
            if (np.abs(then[(self.ties | (then > 0)) != active]) < _ROUNDING).all():
                return np.maximum(x + step, self.lower)
            length = self._length(wanted, change, x, step) if limits.hold_at_zero else 1.0
            x, wanted = np.maximum(x + length * step, self.lower), wanted + length * change
        return None

    def _pulls(self, wanted: Floats) -> Floats:
        return self.weights * _counted(wanted, self.ties)

    def _hessian(self, active: Bools) -> Floats:
        total, chosen = self.precision.copy(), active.nonzero()[0]
        for first in range(0, len(chosen), _ROWS_AT_ONCE):
            some = chosen[first : first + _ROWS_AT_ONCE]
            rows = self.matrix[some]
            rows *= np.sqrt(self.weights[some])[:, None]
            total += rows.T @ rows
        return total

    def _length(self, wanted: Floats, change: Floats, x: Floats, step: Floats) -> float:
        """Near the least objective along a step, by the secant rule on its slope."""
        pull, bend = np.array([x - self.mean, step]) @ (self.precision @ step)

        def slope(length: float) -> float:
            return float(self._pulls(wanted + length * change) @ change + pull + length * bend)

        (low, at_low), (high, at_high) = (0.0, slope(0.0)), (1.0, slope(1.0))
        if at_high <= 0 or at_low >= 0:
            return 1.0
        enough = -at_low / 10
        for _ in range(_MOST_SECANTS):
            middle = low + (high - low) * min(max(at_low / (at_low - at_high), 0.1), 0.9)
            if abs(at_middle := slope(middle)) <= enough:
                break
            if at_middle < 0:
                low, at_low = middle, at_middle
            else:
                high, at_high = middle, at_middle
        return middle


def _counted(wanted: Floats, ties: Bools) -> Floats:
    return np.where(ties, wanted, np.maximum(wanted, 0.0))
