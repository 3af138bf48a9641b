"""The CPLEX LP format."""

import math

from prefdsl.compiler.backends.export.preparation import objective_name
from prefdsl.compiler.backends.export.relaxation import with_converged_cuts
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.scaling import Units
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.names import Names, comment_lines, number, symbols

_WIDTH = 100


def write(program: Program, units: Units) -> str:
    program = with_converged_cuts(program)
    names = Names(program)
    (variables, variable_legend), (rows, row_legend) = map(
        symbols, (names.variables, names.constraints)
    )
    lines = comment_lines("\\", [program.title, *program.comments, *variable_legend, *row_legend])
    lines += ["", "Maximize" if program.maximise else "Minimize"]
    lines += _wrapped([f"{objective_name(units)}:", *_objective(program, variables)])
    lines += ["", "Subject To"]
    if not (bounded := list(algebra.rows(program))):
        lines.append(f" no_constraints: 0 {variables[0]} >= 0")  # GLPK needs a row.
    for row, columns, values, lower, upper in bounded:
        terms = algebra.signed_terms([variables[column] for column in columns], values, " ")
        sides = {"=": lower} if lower == upper else {">=": lower, "<=": upper}
        finite = {relation: side for relation, side in sides.items() if math.isfinite(side)}
        # Readers disagree on rows with two sides, so each side is a row.
        for suffix, (relation, side) in zip(("", "_upper"), finite.items(), strict=False):
            lines += _wrapped([f"{rows[row]}{suffix}:", *terms, f"{relation} {number(side)}"])
    lines += ["", "Bounds"]
    lines += map(_bounds, variables, program.lower.tolist(), program.upper.tolist())
    if program.integer.any():
        lines += ["", "General", *(f" {variables[at]}" for at in program.integer.nonzero()[0])]
    if program.sos1:
        lines += ["", "SOS"]
        for name, members in zip(symbols(names.sos1)[0], algebra.sets(program), strict=True):
            ranked = (f"{variables[member]}:{rank}" for rank, member in enumerate(members, 1))
            lines += _wrapped([f"{name}: S1::", *ranked])
    return "\n".join([*lines, "", "End", ""])


def _objective(program: Program, variables: list[str]) -> list[str]:
    columns, values = algebra.costs(program)
    terms = algebra.signed_terms([variables[column] for column in columns], values, " ")
    if products := algebra.products(program):
        factors = [
            f"{variables[i]}^2" if i == j else f"{variables[i]} * {variables[j]}"
            for i, j, _ in products
        ]
        both_triangles = [value if i == j else 2 * value for i, j, value in products]
        terms += ["+ [", *algebra.signed_terms(factors, both_triangles, " "), "] / 2"]
    return terms or [f"0 {name}" for name in variables[:1]]


def _bounds(name: str, lower: float, upper: float) -> str:
    if lower == upper:
        return f" {name} = {number(lower)}"
    if upper == math.inf:
        return f" {name} free" if lower == -math.inf else f" {name} >= {number(lower)}"
    return f" {number(lower)} <= {name} <= {number(upper)}"


def _wrapped(words: list[str]) -> list[str]:
    lines = [f" {words[0]}"]
    for word in words[1:]:
        if len(lines[-1]) + len(word) >= _WIDTH:
            lines.append("  ")
        lines[-1] += f" {word}"
    return lines
