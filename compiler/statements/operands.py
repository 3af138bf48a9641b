"""The two sides of a comparison: A against B, or A - B against C - D."""

import numpy as np

from prefdsl.compiler.statements.lowering import at_best_or_worst
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.statements import NONE


def sides(operands: Points) -> tuple[str, str]:
    """The names of the two sides of a comparison."""
    half = len(operands) // 2
    return " - ".join(operands.names[:half]), " - ".join(operands.names[half:])


def operand_signs(operands: Points) -> tuple[int, ...]:
    """The sign of each operand in the left side minus the right."""
    return (1, -1) if len(operands) == 2 else (1, -1, -1, 1)


def at_kindest(operands: Points, criteria: tuple[Criterion, ...], side: int) -> Points:
    """With unknown cells as they suit one side. What is named twice has the same values twice."""
    names = np.array(operands.names, dtype=object)
    if operands.upper is None:
        return operands
    signs = (names[:, None] == names) @ np.array(operand_signs(operands))
    return at_best_or_worst(operands, criteria, side * signs)


def lead(operands: Points, side: int = 1, *, strict: bool = True) -> Rows:
    """The condition that the left side (1) or the right (-1) is ahead, or at least level."""
    points, signs = np.full((1, 4), NONE), np.zeros((1, 4), dtype=np.int64)
    points[0, : len(operands)] = np.arange(len(operands))
    signs[0, : len(operands)] = operand_signs(operands)
    return Rows(points, side * signs, np.array([strict]), np.array([NONE]), np.array([NONE]))
