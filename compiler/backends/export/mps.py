"""The free MPS format, with the SOS and QUADOBJ sections where they are needed."""

import math

from prefdsl.compiler.backends.export.preparation import objective_name
from prefdsl.compiler.backends.export.relaxation import with_converged_cuts
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.scaling import Units
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.names import Names, comment_lines, number, symbols


def write(program: Program, units: Units) -> str:
    # GLPK and CBC do not take the section OBJSENSE.
    program, objective = algebra.minimising(with_converged_cuts(program)), objective_name(units)
    names = Names(program)
    (variables, variable_legend), (rows, row_legend) = map(
        symbols, (names.variables, names.constraints)
    )
    kinds, sides, ranges = [f" N {objective}"], [], []
    entries = [[f"{objective} {number(cost)}"] if cost else [] for cost in program.cost.tolist()]
    for row, columns, values, lower, upper in algebra.rows(program):
        kind = "E" if lower == upper else "G" if math.isfinite(lower) else "L"
        kinds.append(f" {kind} {rows[row]}")
        sides.append(f" RHS {rows[row]} {number(upper if kind == 'L' else lower)}")
        if kind == "G" and math.isfinite(upper):
            ranges.append(f" RANGE {rows[row]} {number(upper - lower)}")
        for column, value in zip(columns, values, strict=True):
            entries[column].append(f"{rows[row]} {number(value)}")
    sections = {
        "ROWS": kinds,
        "COLUMNS": _columns(
            variables, [each or [f"{objective} 0"] for each in entries], program.integer.tolist()
        ),
        "RHS": sides,
        "RANGES": ranges,
        "BOUNDS": list(map(_bounds, variables, program.lower.tolist(), program.upper.tolist())),
        "SOS": _sets(symbols(names.sos1)[0], algebra.sets(program), variables),
        "QUADOBJ": [
            f" {variables[i]} {variables[j]} {number(value)}"
            for i, j, value in algebra.products(program)
        ],
    }
    lines = comment_lines("*", [program.title, *program.comments, *variable_legend, *row_legend])
    lines.append("NAME prefdsl FREE")  # Without the last word, CBC guesses at the format.
    for heading, body in sections.items():
        if body or heading == "RHS":
            lines += [heading, *body]
    return "\n".join([*lines, "ENDATA", ""])


def _columns(variables: list[str], entries: list[list[str]], integer: list[bool]) -> list[str]:
    lines = []
    for name, column, is_integer in zip(variables, entries, integer, strict=True):
        body = [f" {name} {entry}" for entry in column]
        marked = [" MARKER 'MARKER' 'INTORG'", *body, " MARKER 'MARKER' 'INTEND'"]
        lines += marked if is_integer else body
    return lines


def _sets(names: list[str], sets: list[list[int]], variables: list[str]) -> list[str]:
    lines = []
    for name, members in zip(names, sets, strict=True):
        lines.append(f" S1 {name}")
        lines += (f"    {variables[member]} {rank}" for rank, member in enumerate(members, 1))
    return lines


def _bounds(name: str, lower: float, upper: float) -> str:
    """Both ends are always written, because readers differ in their defaults."""
    if lower == upper:
        return f" FX BOUND {name} {number(lower)}"
    if (lower, upper) == (-math.inf, math.inf):
        return f" FR BOUND {name}"
    low = f" LO BOUND {name} {number(lower)}" if math.isfinite(lower) else f" MI BOUND {name}"
    high = f" UP BOUND {name} {number(upper)}" if math.isfinite(upper) else f" PL BOUND {name}"
    return f"{low}\n{high}"
