"""Mehrotra's predictor-corrector method on a Problem.

Errors and multipliers are eliminated from each Newton step, which leaves a system as small as x.
That system is formed in the coordinates that made the last one the identity, so it stays well
conditioned while the true one does not, and a faint tie-breaking term is not lost in rounding.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.settings import Settings
from prefdsl.compiler.uta.interior.elimination import Elimination
from prefdsl.compiler.uta.interior.squares import Scaling, Squares
from prefdsl.compiler.uta.problem import Problem
from prefdsl.ir.arrays import Floats

_NOISE = 1e-9
"""What rounding leaves in the gradient at a degenerate optimum, while x still converges."""
_MOST_STEPS = 300
_PATIENCE = 30
"""Steps without progress after which the method gives up."""


@dataclass(frozen=True, eq=False)
class Iterate:
    x: Floats
    y: Floats
    """The multipliers of the rows, then of the bounds."""
    primal: Floats
    """The slacks of the inequalities, then the errors."""
    dual: Floats
    q: Floats
    v: Floats
    frame: Floats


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
    system = _System(problem)
    point = start or system.start()
    best, waited = np.inf, 0
    for _ in range(_MOST_STEPS):
        settings.check_time()
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                newton = _Newton(system, point)
                progress = newton.progress()
            yield progress
            merit = progress.gap + progress.infeasibility
            best, waited = (merit, 0) if merit < 0.9 * best else (best, waited + 1)
            if waited > _PATIENCE:
                return
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                point = newton.next()
        except (np.linalg.LinAlgError, FloatingPointError):
            return


class _System:
    """A problem with its bounds as further rows."""

    def __init__(self, problem: Problem) -> None:
        bounded = np.flatnonzero(np.isfinite(problem.lower))
        self.problem = problem
        self.matrix = np.vstack([problem.matrix, np.eye(len(problem.lower))[bounded]])
        self.rhs = np.append(problem.rhs, problem.lower[bounded])
        self.soft = np.pad(problem.soft, (0, len(bounded))).astype(np.float64)
        self.equal = np.pad(problem.equal, (0, len(bounded)))
        self.loose = np.flatnonzero(~self.equal)
        self.elimination = Elimination(problem.errors, len(self.rhs))
        self.squares = Squares(problem.polynomials, len(problem.lower))
        self.products = len(self.loose) + len(problem.errors)
        self.degree = max(self.products + self.squares.count * self.squares.order, 1)

    def start(self) -> Iterate:
        width, count, order = len(self.problem.lower), self.squares.count, self.squares.order
        # Slacks and errors are shares of a scale of 1, while multipliers add up along a ranking.
        primal, y = np.full(self.products, 0.3), np.where(self.equal, 0.0, 3.0)
        dual = np.append(y[self.loose], np.ones(len(self.problem.errors)))
        q, v = np.tile(np.eye(order), (count, 1, 1)), np.ones((count, order))
        return Iterate(np.zeros(width), y, primal, dual, q, v, np.eye(width))


class _Newton:
    """The optimality conditions at one point, and the step that they call for."""

    def __init__(self, system: _System, point: Iterate) -> None:
        self.system, self.point = system, point
        problem, squares, cut = system.problem, system.squares, len(system.loose)
        self.rows = system.rhs - system.matrix @ point.x - system.soft * point.y
        self.rows -= problem.errors.in_rows(point.primal[cut:], len(point.y))
        self.rows[system.loose] += point.primal[:cut]
        self.curved = problem.hessian @ point.x
        self.gradient = problem.cost + self.curved - point.y @ system.matrix
        self.gradient -= point.v.ravel() @ squares.coefficients.reshape(-1, len(point.x))
        self.prices = 1 - problem.errors.of_rows(point.y) - point.dual[cut:]
        self.equations = squares.residual(point.x, point.q)
        self.s = squares.dual_matrices(point.v)
        self.gap = float(point.primal @ point.dual + np.vdot(point.q, self.s))

    def progress(self) -> Progress:
        system, point = self.system, self.point
        errors = point.primal[len(system.loose) :]
        objective = (system.problem.cost + self.curved / 2) @ point.x + errors.sum()
        objective += system.soft @ point.y**2 / 2
        size = max(np.abs(point.x).max(), 1.0)
        unpriced = np.abs(self.gradient).max() * size + np.abs(self.prices) @ errors
        unpriced = max(unpriced - _NOISE * size, 0.0)
        worst = max(np.abs(self.rows).max(initial=0.0), np.abs(self.equations).max(initial=0.0))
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
            point.frame @ self.root,
        )

    def _factor(self) -> None:
        system, point, cut = self.system, self.point, len(self.system.loose)
        self.ratio = point.primal / point.dual
        # An equation gets a vanishing give, which lets equations repeat each other.
        give = system.soft + system.equal * (1e-7 * self.gap / system.degree + 1e-18)
        give[system.loose] += self.ratio[:cut]
        shift = system.problem.errors.shift
        yielding = np.asarray(np.bincount(shift, self.ratio[cut:]), dtype=np.float64)
        self.share = system.problem.errors.sign * self.ratio[cut:] / yielding[shift]
        self.solve, solve_columns = system.elimination.factor(give, yielding)
        self.framed = system.matrix @ point.frame
        normal = self.framed.T @ solve_columns(self.framed)
        normal += point.frame.T @ system.problem.hessian @ point.frame
        self.scaling = Scaling(system.squares, point.q, self.s) if len(point.q) else None
        if self.scaling:
            whitened = self.scaling.whitening @ (system.squares.coefficients @ point.frame)
            self.whitened = whitened.reshape(-1, len(point.x))
            normal += self.whitened.T @ self.whitened
        self.root = np.linalg.inv(np.linalg.cholesky((normal + normal.T) / 2)).T

    def _step(self, target: float, guess: _Step | None) -> _Step:
        system, point, cut = self.system, self.point, len(self.system.loose)
        errors, scaling = system.problem.errors, self.scaling
        primal = -point.primal
        if guess:
            primal += (target - guess.primal * guess.dual) / point.dual
        primal[cut:] -= self.ratio[cut:] * self.prices
        right = self.rows - errors.in_rows(primal[cut:], len(point.y))
        right[system.loose] += primal[:cut]
        # Solved apart from the move in x, so that the move makes up for this solve's rounding.
        y, shifts = self.solve(right)
        pull = y @ self.framed - self.gradient @ point.frame
        if scaling:
            aim = scaling.aim(target, guess.scaled if guess else None)
            equations = scaling.right_side(self.equations, aim)
            pull += equations @ self.whitened
        move = self.root @ (pull @ self.root)
        y_moved, shifts_moved = self.solve(self.framed @ move)
        y, shifts = y - y_moved, shifts - shifts_moved
        dual = np.concatenate([y[system.loose], self.prices - errors.of_rows(y)])
        primal[:cut] -= self.ratio[:cut] * dual[:cut]
        primal[cut:] += self.share * shifts[errors.shift]
        fall = -min((primal / point.primal).min(initial=0), (dual / point.dual).min(initial=0))
        v, scaled = point.v, point.q
        if scaling:
            v, scaled = scaling.steps(equations - self.whitened @ move, aim)
            fall = max(fall, scaling.fall(scaled))
        return _Step(point.frame @ move, y, primal, dual, v, scaled, fall)
