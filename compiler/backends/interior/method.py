"""Mehrotra's predictor-corrector method on a Problem."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.interior.reduced import Weights
from prefdsl.compiler.backends.interior.squares import Scaling
from prefdsl.compiler.backends.interior.system import Iterate, System
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_NOISE = 1e-9
"""What rounding leaves in the gradient at a degenerate optimum, while x still converges."""
_MOST_STEPS = 300
_PATIENCE = 30
"""Steps without progress after which the method gives up."""


class Progress(NamedTuple):
    iterate: Iterate
    errors: Floats
    objective: float
    gap: float
    """How far the objective may be above the optimum."""
    infeasibility: float
    """The largest residual of a row, relative to the size of x."""


class _Step(NamedTuple):
    x: Floats
    y: Floats
    primal: Floats
    dual: Floats
    v: Floats
    scaled: Floats
    fall: float


def descend(problem: Problem, settings: Settings, start: Iterate | None) -> Iterator[Progress]:
    """Ever better points, until rounding or infeasibility stops them."""
    system = System(problem)
    point = start or system.start()
    best, piled, waited = np.inf, 0.0, 0
    for done in range(_MOST_STEPS):
        if not isinstance(problem.matrix, np.ndarray):
            settings.step("fitting", done)
        settings.check_time()
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                newton = _Newton(system, point)
                progress = newton.progress()
            yield progress
            merit, errors = progress.gap + progress.infeasibility, progress.errors.sum()
            # Errors can pile up along a ranking for many steps, and the gap grows with them.
            waited += 1
            if merit < 0.9 * best or 0.9 * errors > piled:
                best, piled, waited = merit, errors, 0
            if waited > _PATIENCE:
                return
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                point = newton.next()
        except (np.linalg.LinAlgError, FloatingPointError):
            return


class _Newton:
    """The optimality conditions at one point, and the step that they call for."""

    def __init__(self, system: System, point: Iterate) -> None:
        self.system, self.point = system, point
        problem, squares = system.problem, system.squares
        self.rows = problem.rhs - problem.matrix @ point.x - system.soft * point.y
        self.rows -= problem.errors.in_rows(point.primal[system.errors], len(point.y))
        self.rows[system.loose] += point.primal[system.slacks]
        self.bounds = (problem.lower - point.x)[system.bounded] + point.primal[system.bounds]
        self.curved = problem.hessian @ point.x
        self.gradient = problem.cost + self.curved - point.y @ problem.matrix
        self.gradient[system.bounded] -= point.dual[system.bounds]
        self.gradient -= squares.pull(point.v, len(point.x))
        self.prices = 1 - problem.errors.of_rows(point.y) - point.dual[system.errors]
        self.equations = squares.residual(point.x, point.q)
        self.s = squares.dual_matrices(point.v)
        self.gap = float(point.primal @ point.dual + np.vdot(point.q, self.s))

    def progress(self) -> Progress:
        system, point = self.system, self.point
        errors = point.primal[system.errors]
        objective = (system.problem.cost + self.curved / 2) @ point.x + errors.sum()
        objective += system.soft @ point.y**2 / 2
        size = max(np.abs(point.x).max(), 1.0)
        unpriced = np.abs(self.gradient).max() * size + np.abs(self.prices) @ errors
        unpriced = max(unpriced - _NOISE * size, 0.0)
        worst = np.abs(np.concatenate([self.rows, self.bounds, self.equations.ravel()])).max()
        return Progress(point, errors, float(objective), self.gap + unpriced, worst / size)

    def next(self) -> Iterate:
        point = self.point
        self._factor()
        guess = self._step(0.0, None)
        length = 1 / max(guess.fall, 1.0)
        left = (point.primal + length * guess.primal) @ (point.dual + length * guess.dual)
        if self.scaling:
            left += np.vdot(*(self.scaling.point + length * guess.scaled))
        centring = float(np.clip(left / self.gap, 0, 1)) ** 2 if self.gap else 0.0
        step = self._step(centring * self.gap / self.system.degree, guess)
        length = 0.99 / max(step.fall, 0.99)
        q = point.q + length * self.scaling.unscaled(step.scaled[0]) if self.scaling else point.q
        return Iterate(
            point.x + length * step.x,
            point.y + length * step.y,
            point.primal + length * step.primal,
            point.dual + length * step.dual,
            q,
            point.v + length * step.v,
            self.reduced.frame,
        )

    def _factor(self) -> None:
        system, point, errors = self.system, self.point, self.system.problem.errors
        self.ratio = point.primal / point.dual
        mean = self.gap / system.degree
        # An equation gets a vanishing give, which lets equations repeat each other.
        give = system.soft + system.problem.equal * (1e-7 * mean + 1e-18)
        give[system.loose] += self.ratio[system.slacks]
        yielding = np.asarray(np.bincount(errors.shift, self.ratio[system.errors]), dtype=float)
        self.share = errors.sign * self.ratio[system.errors] / yielding[errors.shift]
        self.stiffness = self.ratio[system.bounds] ** -0.5
        local = np.zeros(system.columns.shape)
        local[: len(system.bounded), 0] = self.stiffness
        self.scaling = Scaling(system.squares, point.q, self.s) if len(point.q) else None
        if self.scaling:
            whitened = self.scaling.whitening @ system.squares.coefficients
            local[len(system.bounded) :] = whitened.reshape(-1, whitened.shape[-1])
        self.weights = Weights(give, yielding, system.columns, local, mean)
        self.reduced = system.reduce(self.weights, point.frame)

    def _step(self, target: float, guess: _Step | None) -> _Step:
        system, point, scaling = self.system, self.point, self.scaling
        errors, count = system.problem.errors, len(system.bounded)
        primal = -point.primal
        if guess:
            primal += (target - guess.primal * guess.dual) / point.dual
        primal[system.errors] -= self.ratio[system.errors] * self.prices
        right = self.rows - errors.in_rows(primal[system.errors], len(point.y))
        right[system.loose] += primal[system.slacks]
        local = self.stiffness * (self.bounds + primal[system.bounds])
        if scaling:
            aim = scaling.aim(target, guess.scaled if guess else None)
            local = np.append(local, scaling.right_side(self.equations, aim))
        move = self.reduced.move(self.weights, right, local, self.gradient)
        local -= move.local
        prices = self.prices - errors.of_rows(move.y)
        dual = np.concatenate([move.y[system.loose], self.stiffness * local[:count], prices])
        primal[: system.bounds.stop] -= (self.ratio * dual)[: system.bounds.stop]
        primal[system.errors] += self.share * move.shifts[errors.shift]
        fall = -min((primal / point.primal).min(initial=0), (dual / point.dual).min(initial=0))
        v, scaled = point.v, point.q
        if scaling:
            v, scaled = scaling.steps(local[count:], aim)
            fall = max(fall, scaling.fall(scaled))
        return _Step(move.x, move.y, primal, dual, v, scaled, fall)
