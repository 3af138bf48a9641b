"""The linear system of a Newton step, by Cholesky factors of its normal equations.

    A dx + K y + B f = right                    the rows
    Bᵀ y = W⁻¹ f                                the shifts
    (H + ZᵀZ) dx − Aᵀ y = Zᵀ local − gradient   the parameters

K and W are diagonal, and Z has the bounds and the polynomials. Eliminating y and f leaves a Schur
complement as small as x. It is formed in the coordinates that made the last one the identity. So it
stays well conditioned while the true one does not, and a faint quadratic term survives rounding.
"""

from typing import NamedTuple

import numpy as np

from prefdsl.compiler.backends.interior.factors import Factors, Force
from prefdsl.compiler.backends.interior.standard_form import StandardForm
from prefdsl.ir.arrays import Floats

_MOST_ROUNDS = 300
_SINGULAR = 1e-14


class NewtonStep(NamedTuple):
    x: Floats
    y: Floats
    shifts: Floats
    local: Floats
    """Z dx."""


def first_frame(form: StandardForm) -> Floats:
    """The identity, less any directions on which nothing bears: they make the system singular."""
    if (is_bounded := np.isfinite(form.lower)).all():
        return np.eye(len(is_bounded))
    local = form.gram.coefficients.reshape(-1, len(is_bounded))
    square = form.matrix.T @ form.matrix + form.hessian + local.T @ local + np.diag(is_bounded)
    sizes = np.sqrt(square.diagonal() + (square.diagonal() == 0))
    values, vectors = np.linalg.eigh(square / np.outer(sizes, sizes))
    is_used = values > _SINGULAR
    return np.eye(len(sizes)) if is_used.all() else vectors[:, is_used] / sizes[:, None]


class NormalEquations:
    def __init__(self, form: StandardForm, rows: Factors, z: Floats, frame: Floats) -> None:
        self._rows, self._frame = rows, frame
        self._a, self._z = a, z = form.matrix @ frame, z @ frame
        schur = rows.schur(a) + frame.T @ form.hessian @ frame + z.T @ z
        self._root = np.linalg.inv(np.linalg.cholesky((schur + schur.T) / 2)).T
        self.next_frame = frame @ self._root

    def solve(self, right: Floats, local: Floats, gradient: Floats, allowed: Floats) -> NewtonStep:
        """Where the rows' factors are only a preconditioner, by conjugate gradients on the shifts.

        Those end when the square of each shift's residual is within `allowed`.
        """
        first, surplus = self._solve(right, local, gradient, 0.0), self._rows.surplus
        if surplus is None:
            return first
        residual = surplus(first.shifts)
        total, force, search, before = 0 * residual, 0 * residual, 0 * residual, np.inf
        for _ in range(_MOST_ROUNDS):
            if (residual**2 <= allowed).all():
                break
            moved = self._solve(0 * right, 0 * local, 0 * gradient, residual).shifts
            size = float(residual @ moved)
            search, force = moved + size / before * search, residual + size / before * force
            true_force = force - surplus(search)
            length, before = size / (search @ true_force), size
            total, residual = total + length * force, residual - length * true_force
        return self._solve(right, local, gradient, total)

    def _solve(self, right: Floats, local: Floats, gradient: Floats, force: Force) -> NewtonStep:
        a, z, root = self._a, self._z, self._root
        # Solved apart from the move in x, so that the move makes up for this solve's rounding.
        y, shifts = self._rows.solve(right, force)
        move = root @ ((y @ a + local @ z - gradient @ self._frame) @ root)
        y_moved, shifts_moved = self._rows.solve(a @ move, 0.0)
        return NewtonStep(self._frame @ move, y - y_moved, shifts - shifts_moved, z @ move)
