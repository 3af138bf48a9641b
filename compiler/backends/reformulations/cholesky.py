"""A semidefinite condition as smooth equations, for solvers that know no cones.

G is positive semidefinite exactly when G = L·Lᵀ for some lower triangular L, so each entry on or
below the diagonal gives the equation G_ij = Σ_{k ≤ j} L_ik · L_jk. The equations are not convex. At
L = 0 their derivative in L vanishes, so a solver that starts there stays there: start inside the
cone. A stationary point is optimal if its duals form a semidefinite matrix, which can be checked.
"""

from dataclasses import dataclass

from prefdsl.ir.arrays import Ints

_START = 0.3
Place = tuple[int, int]


@dataclass(frozen=True)
class FactorEntry:
    """One place in L, and the equation for the same place in G."""

    place: Place
    start: float
    """The first value of L here; that of G is its square."""
    variable: int
    """The program's variable for G here."""
    products: list[tuple[Place, Place]]
    """Pairs of places in L, whose products add up to it."""


def factor_entries(matrix: Ints) -> list[FactorEntry]:
    return [
        FactorEntry(
            (i, j), _START * (i == j), int(matrix[i, j]), [((i, k), (j, k)) for k in range(j + 1)]
        )
        for i in range(len(matrix))
        for j in range(i + 1)
    ]
