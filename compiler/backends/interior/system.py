"""A problem as the interior-point method sees it, and the points that it moves through."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.interior.framed import Framed
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.interior.reduced import Reduced, Weights
from prefdsl.compiler.backends.interior.squares import Squares
from prefdsl.ir.arrays import Floats


@dataclass(frozen=True, eq=False)
class Iterate:
    x: Floats
    y: Floats
    """The multipliers of the rows."""
    primal: Floats
    """The slacks of the inequalities, then those of the bounds, then the errors."""
    dual: Floats
    q: Floats
    v: Floats
    frame: Floats | None = None


class System:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.soft = problem.soft.astype(np.float64)
        self.loose = np.flatnonzero(~problem.equal)
        self.bounded = np.flatnonzero(np.isfinite(problem.lower))
        first, second = len(self.loose), len(self.loose) + len(self.bounded)
        self.slacks, self.bounds = slice(first), slice(first, second)
        self.errors = slice(second, second + len(problem.errors))
        self.squares = squares = Squares(problem.polynomials)
        self.degree = max(self.errors.stop + squares.count * squares.order, 1)
        bounds = np.repeat(self.bounded[:, None], squares.variables.shape[1], axis=1)
        self.columns = np.vstack([bounds, np.repeat(squares.variables, squares.order, axis=0)])
        self.reduce: Callable[[Weights, Floats | None], Reduced]
        if isinstance(problem.matrix, np.ndarray):
            self.reduce = Framed(problem, problem.matrix)
        else:
            from prefdsl.compiler.backends.interior.wide import Wide  # loads scipy

            self.reduce = Wide(problem, problem.matrix)

    def start(self) -> Iterate:
        width, count, order = len(self.problem.lower), self.squares.count, self.squares.order
        # Slacks and errors are shares of a scale of 1, while multipliers add up along a ranking.
        primal, dual = np.full(self.errors.stop, 0.3), np.full(self.errors.stop, 3.0)
        dual[self.errors] = 1.0
        q, v = np.tile(np.eye(order), (count, 1, 1)), np.ones((count, order))
        return Iterate(np.zeros(width), np.where(self.problem.equal, 0.0, 3.0), primal, dual, q, v)
