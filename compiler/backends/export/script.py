"""A Python script that builds the Pyomo model and needs nothing of prefdsl."""

import math
from collections import Counter

from prefdsl.compiler.backends.export.relaxation import with_converged_cuts
from prefdsl.compiler.backends.export.script_frame import framed
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solvers.catalog import Ability, needs
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.names import Component, Names, comment_lines, number

_WIDTH = 100


def write(program: Program) -> str:
    program = with_converged_cuts(program)
    names = Names(program)
    variables = {
        member: f"{family.identifier}[{label!r}]"
        for family in names.variables
        for member, label in zip(family.members, family.labels, strict=True)
    }
    body = [f"model = pyo.ConcreteModel(name={program.title!r})"]
    for family in names.variables:
        body += ["", *_declaration(program, family)]
    rows = {row[0]: row[1:] for row in algebra.rows(program)}
    for family in names.constraints:
        body += ["", f"{family.identifier} = model.{family.identifier} = pyo.Constraint(pyo.Any)"]
        for member, label in zip(family.members, family.labels, strict=True):
            if member in rows:
                columns, values, lower, upper = rows[member]
                total = _sum([variables[column] for column in columns], values)
                body.append(f"{family.identifier}[{label!r}] = {_relation(total, lower, upper)}")
    body += ["", _objective(program, variables), "return model"]
    comments = comment_lines("#", [program.title, *program.comments])
    return framed(comments, body, is_quadratic=needs(program) == Ability.QUADRATIC)


def _declaration(program: Program, family: Component) -> list[str]:
    """The bounds and domain that most members have, and then the exceptions."""
    parts = (
        part[family.members].tolist() for part in (program.lower, program.upper, program.integer)
    )
    facts = list(zip(*parts, strict=True))
    usual = Counter(facts).most_common(1)[0][0]
    name = family.identifier
    lines = [
        f"{name} = model.{name} = pyo.Var(",
        f"    {_listed(list(map(repr, family.labels)))},".replace("\n", "\n    "),
        f"    bounds={_bounds(*usual[:2])},",
        f"    domain={_domain(usual[2])},",
        ")",
    ]
    for label, fact in zip(family.labels, facts, strict=True):
        if fact[:2] != usual[:2]:
            lines.append(f"{name}[{label!r}].bounds = {_bounds(*fact[:2])}")
        if fact[2] != usual[2]:
            lines.append(f"{name}[{label!r}].domain = {_domain(fact[2])}")
    return lines


def _objective(program: Program, variables: dict[int, str]) -> str:
    columns, values = algebra.costs(program)
    factors = [variables[column] for column in columns]
    for i, j, value in algebra.products(program):
        factors.append(f"{variables[i]} ** 2" if i == j else f"{variables[i]} * {variables[j]}")
        values.append(value / 2 if i == j else value)
    sense = "maximize" if program.maximise else "minimize"
    return f"model.objective = pyo.Objective(sense=pyo.{sense}, expr={_sum(factors, values)})"


def _sum(factors: list[str], values: list[float]) -> str:
    terms = algebra.signed_terms(factors, values, " * ")
    if len(short := " ".join(terms)) <= _WIDTH - 30:
        return short.removeprefix("+ ") or "0"
    # A list, because Python cannot compile a chain of some thousand additions.
    items = [term[2:] if term[0] == "+" else f"-{term[2:]}" for term in terms]
    return f"sum({_listed(items)})"


def _listed(items: list[str]) -> str:
    if len(short := ", ".join(items)) <= _WIDTH - 30:
        return f"[{short}]"
    return "".join(["[\n", *(f"    {item},\n" for item in items), "]"])


def _relation(total: str, lower: float, upper: float) -> str:
    if lower == upper:
        return f"{total} == {number(lower)}"
    if math.isinf(upper):
        return f"{total} >= {number(lower)}"
    if math.isinf(lower):
        return f"{total} <= {number(upper)}"
    return f"({number(lower)}, {total}, {number(upper)})"


def _bounds(*ends: float) -> str:
    return f"({', '.join(number(end) if math.isfinite(end) else 'None' for end in ends)})"


def _domain(is_integer: bool) -> str:
    return "pyo.Integers" if is_integer else "pyo.Reals"
