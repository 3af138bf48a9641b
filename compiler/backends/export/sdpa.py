"""The sparse SDPA format: minimise c·x with F₁x₁ + … + Fₘxₘ − F₀ positive semidefinite.

Linear rows and bounds make up one diagonal block, in which an equation takes two places.
"""

import math

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.scaling import Units
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.names import Names, comment_lines, number

_Entry = tuple[int, int, int, int, float]
"""Matrix (0 for the constant), block, row, column and value; all but the first count from 1."""


def write(program: Program, _units: Units) -> str:
    program = algebra.minimising(as_semidefinite(program))
    entries: list[_Entry] = []
    sizes = []
    for block, matrix in enumerate(program.semidefinite, start=1):
        sizes.append(len(matrix))
        entries += [
            (int(matrix[i, j]) + 1, block, i + 1, j + 1, 1.0)
            for i in range(len(matrix))
            for j in range(i, len(matrix))
        ]
    inequalities = _inequalities(program)
    sizes.append(-len(inequalities))
    for place, (columns, values, least) in enumerate(inequalities, start=1):
        terms = [(0, least), *zip((column + 1 for column in columns), values, strict=True)]
        entries += [(matrix, len(sizes), place, place, value) for matrix, value in terms if value]
    legend = {
        member: f"x{member + 1} is {component.identifier}[{label}]"
        for component in Names(program).variables
        for member, label in zip(component.members, component.labels, strict=True)
    }
    notes = [program.title, *program.comments]
    lines = [
        *comment_lines("*", [*notes, *(legend[member] for member in sorted(legend))]),
        str(len(program.cost)),
        str(len(sizes)),
        " ".join(map(str, sizes)),
        " ".join(map(number, program.cost.tolist())),
        *(" ".join([*map(str, entry[:4]), number(entry[4])]) for entry in sorted(entries)),
    ]
    return "\n".join([*lines, ""])


def _inequalities(program: Program) -> list[tuple[list[int], list[float], float]]:
    """Sums with their least values. A block cannot be empty, so 0 ≥ −1 may fill it."""
    bounds = enumerate(zip(program.lower.tolist(), program.upper.tolist(), strict=True))
    ranged = [
        *(row[1:] for row in algebra.rows(program)),
        *(([column], [1.0], lower, upper) for column, (lower, upper) in bounds),
    ]
    return [
        (columns, [sign * value for value in values], sign * side)
        for columns, values, lower, upper in ranged
        for sign, side in ((1, lower), (-1, upper))
        if math.isfinite(side)
    ] or [([], [], -1.0)]
