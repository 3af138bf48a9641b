"""A Python script that builds the Pyomo model and needs nothing of prefdsl."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.export.preparation import objective_name
from prefdsl.compiler.backends.export.relaxation import with_converged_cuts
from prefdsl.compiler.backends.export.script_frame import framed, indented
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.big_m import with_binaries
from prefdsl.compiler.backends.reformulations.scaling import Units
from prefdsl.compiler.backends.solvers.catalog import needs
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.names import Component, Names, comment_lines, number

_WIDTH = 100
_CUTS = (
    "`model.polynomials` must be non-negative on [0, 1]. The rows named `cut` ask that at enough "
    "points for the model as it is written. `solve` adds more until it holds everywhere, so the "
    "optimum stays exact when you change the costs or the rows."
)
_SETS = "With the solvers in SOS1_SOLVERS, the sets themselves are used, and nothing is assumed."


def write(program: Program, units: Units) -> str:
    relaxed = with_converged_cuts(program, _CUTS)
    whole = with_binaries(relaxed)
    names = Names(replace(whole, sos1=program.sos1))
    variables = {
        member: f"{component.identifier}[{label!r}]"
        for component in names.variables
        for member, label in zip(component.members, component.labels, strict=True)
    }
    rows = {row[0]: row[1:] for row in algebra.rows(whole)}
    body = [f"model = pyo.ConcreteModel(name={program.title!r})"]
    binaries: list[str] = []
    for component in names.variables:
        part = body if component.members[0] < len(program.cost) else binaries
        part += ["", *_declaration(whole, component), *_unscaled(component, units)]
    for component in names.constraints:
        part = body if component.members[0] < relaxed.matrix.height else binaries
        part += ["", *_constraints(component, rows, variables)]
    if program.sos1:
        sets = _sets(names.sos1, algebra.sets(program), variables)
        body += ["", "if sos1:", *indented(sets), "else:", *indented(binaries[1:])]
    if program.polynomials:
        body += ["", *_polynomials(program, variables)]
    body += ["", *_objective(program, units, variables), "return model"]
    comments = [program.title, *whole.comments, *[_SETS] * bool(program.sos1)]
    return framed(comment_lines("#", comments), body, needs(program))


def _declaration(program: Program, component: Component) -> list[str]:
    """The bounds and domain that most members have, and then the exceptions."""
    parts = (
        part[component.members].tolist() for part in (program.lower, program.upper, program.integer)
    )
    facts = list(zip(*parts, strict=True))
    usual = Counter(facts).most_common(1)[0][0]
    name = component.identifier
    lines = [
        f"{name} = model.{name} = pyo.Var(",
        f"    {_listed(list(map(repr, component.labels)))},".replace("\n", "\n    "),
        f"    bounds={_bounds(*usual[:2])},",
        f"    domain={_domain(usual[2])},",
        ")",
    ]
    for label, fact in zip(component.labels, facts, strict=True):
        if fact[:2] != usual[:2]:
            lines.append(f"{name}[{label!r}].bounds = {_bounds(*fact[:2])}")
        if fact[2] != usual[2]:
            lines.append(f"{name}[{label!r}].domain = {_domain(fact[2])}")
    return lines


def _unscaled(component: Component, units: Units) -> list[str]:
    if not (name := component.unscaled):
        return []
    lines = [f"{name} = model.{name} = pyo.Expression(list({component.identifier}))"]
    for member, label in zip(component.members, component.labels, strict=True):
        unit = units.variables[member]
        lines.append(f"{name}[{label!r}] = {unit:g} * {component.identifier}[{label!r}]")
    return lines


def _constraints(
    component: Component,
    rows: dict[int, tuple[list[int], list[float], float, float]],
    variables: dict[int, str],
) -> list[str]:
    name = component.identifier
    lines = [f"{name} = model.{name} = pyo.Constraint(pyo.Any)"]
    for member, label in zip(component.members, component.labels, strict=True):
        if member in rows:
            columns, values, lower, upper = rows[member]
            total = _sum([variables[column] for column in columns], values)
            lines.append(f"{name}[{label!r}] = {_relation(total, lower, upper)}")
    return lines


def _sets(
    components: list[Component], sets: list[list[int]], variables: dict[int, str]
) -> list[str]:
    lines = []
    for component in components:
        entries = (
            f"{label!r}: {_listed([variables[column] for column in sets[member]])},"
            for member, label in zip(component.members, component.labels, strict=True)
        )
        lines += [f"model.{component.identifier} = sos1_sets({{", *indented(entries), "})"]
    return lines


def _polynomials(program: Program, variables: dict[int, str]) -> list[str]:
    lines = []
    for polynomial in program.polynomials:
        factors = np.array([variables[column] for column in polynomial.variables.tolist()])
        sums = [
            _sum(factors[row != 0].tolist(), row[row != 0].tolist())
            for row in polynomial.coefficients
        ]
        lines += [*comment_lines("#", [polynomial.label]), f"{_listed(sums)},"]
    heading = "# Each polynomial is a list of its Bernstein coefficients."
    return [heading, "model.polynomials = [", *indented(lines), "]"]


def _objective(program: Program, units: Units, variables: dict[int, str]) -> list[str]:
    columns, values = algebra.costs(program)
    factors = [variables[column] for column in columns]
    for i, j, value in algebra.products(program):
        factors.append(f"{variables[i]} ** 2" if i == j else f"{variables[i]} * {variables[j]}")
        values.append(value / 2 if i == j else value)
    sense = "maximize" if program.maximise else "minimize"
    name, total = f"model.{objective_name(units)}", _sum(factors, values)
    unscaled = f"model.objective = pyo.Expression(expr={units.objective:g} * {name}.expr)"
    lines = [f"{name} = pyo.Objective(sense=pyo.{sense}, expr={total})"]
    return lines + [unscaled] * (units.objective != 1)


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
