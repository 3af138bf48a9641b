"""Sums and rows in the shape that several writers need."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.translation.names import number


def minimising(program: Program) -> Program:
    """For a format that cannot maximise."""
    if not program.maximise:
        return program
    notice = "The model maximises and this format minimises: the optimum here is MINUS the model's."
    return replace(
        program, cost=-program.cost, maximise=False, comments=(*program.comments, notice)
    )


def costs(program: Program) -> tuple[list[int], list[float]]:
    """The variables with a cost, and their costs."""
    used = program.cost.nonzero()[0]
    return used.tolist(), program.cost[used].tolist()


def products(program: Program) -> list[tuple[int, int, float]]:
    """The upper triangle of the objective's matrix Q."""
    if (square := program.quadratic) is None:
        return []
    entries = zip(
        square.rows.tolist(), square.columns.tolist(), square.values.tolist(), strict=True
    )
    return [(row, column, value) for row, column, value in entries if row <= column]


def rows(program: Program) -> Iterator[tuple[int, list[int], list[float], float, float]]:
    """Index, variables, coefficients and bounds of each row that has a bound.

    An empty row gets the first variable with coefficient 0, since no format takes an empty sum.
    """
    bounds = zip(program.row_lower.tolist(), program.row_upper.tolist(), strict=True)
    for row, (entries, (lower, upper)) in enumerate(
        zip(program.matrix.listed(), bounds, strict=True)
    ):
        if math.isfinite(lower) or math.isfinite(upper):
            yield row, entries[0] or [0], entries[1] or [0.0], lower, upper


def sets(program: Program) -> list[list[int]]:
    """The members of each SOS1 set."""
    return [members for each in program.sos1 for members in each.members.tolist()]


def signed_terms(factors: Sequence[str], coefficients: Sequence[float], times: str) -> list[str]:
    """Terms such as `- 2 x`, to be joined by spaces."""
    return [
        ("- " if value < 0 else "+ ")
        + (factor if abs(value) == 1 else f"{number(abs(value))}{times}{factor}")
        for factor, value in zip(factors, coefficients, strict=True)
    ]
