"""A polynomial of degree 0 or 1 is non-negative on [0, 1] exactly when it is at both ends.

Its values there are its Bernstein coefficients, so each coefficient gives one linear row.
"""

from dataclasses import replace

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.point_rows import rows_at

_ENDS = {1: [0.0], 2: [0.0, 1.0]}


def with_linear_ends(program: Program) -> Program:
    """The same program, in which only polynomials of degree 2 or more are left."""
    straight = [p for p in program.polynomials if len(p.coefficients) in _ENDS]
    if not straight:
        return program
    places = [(polynomial, _ENDS[len(polynomial.coefficients)]) for polynomial in straight]
    curved = tuple(p for p in program.polynomials if len(p.coefficients) not in _ENDS)
    block, rows = rows_at("non_negative", places, len(program.cost))
    return replace(program.with_rows(block, rows, 0.0, float("inf")), polynomials=curved)
