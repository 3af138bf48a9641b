"""Newton steps for few parameters, to the last digit.

The rows are eliminated, which leaves a system as small as x. It is formed in the coordinates that
made the last one the identity, so it stays well conditioned while the true one does not, and a
faint tie-breaking term is not lost in rounding.
"""

import numpy as np

from prefdsl.compiler.backends.interior.elimination import Elimination
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.interior.reduced import Move, Push, Reduced, Weights
from prefdsl.compiler.numerics.sparse import spread
from prefdsl.ir.arrays import Floats


class Framed:
    def __init__(self, problem: Problem, matrix: Floats) -> None:
        self.matrix, self.hessian = matrix, problem.hessian.dense
        self.elimination = Elimination(problem.errors, len(matrix))

    def __call__(self, weights: Weights, frame: Floats | None) -> Reduced:
        frame = np.eye(len(self.hessian)) if frame is None else frame
        rows = self.elimination.factor(weights.k, weights.w)
        framed = self.matrix @ frame
        z = spread(weights.columns, weights.values, len(frame)) @ frame
        normal = framed.T @ rows.solve_columns(framed) + frame.T @ self.hessian @ frame + z.T @ z
        root = np.linalg.inv(np.linalg.cholesky((normal + normal.T) / 2)).T

        def solve(right: Floats, local: Floats, gradient: Floats, push: Push) -> Move:
            # Solved apart from the move in x, so that the move makes up for this solve's rounding.
            y, shifts = rows.solve(right, push)
            move = root @ ((y @ framed + local @ z - gradient @ frame) @ root)
            y_moved, shifts_moved = rows.solve(framed @ move, 0.0)
            return Move(frame @ move, y - y_moved, shifts - shifts_moved, z @ move)

        return Reduced(solve, rows.surplus, frame @ root)
