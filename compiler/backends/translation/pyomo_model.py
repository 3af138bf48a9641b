"""A program as a Pyomo model, indexed by the user's names."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyomo.environ as pyo
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.cholesky import factor_entries
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.names import Names


@dataclass(frozen=True)
class Translation:
    """A Pyomo model with the way back to its program."""

    model: Any
    names: Names
    variables: list[Any]
    constraints: dict[int, Any]
    """By row; a row without bounds has none."""


def translate(program: Program, objective: str = "objective") -> Translation:
    """The program must hold no polynomials."""
    names = Names(program)
    model = pyo.ConcreteModel(name=program.title, doc="\n".join(program.comments))
    variables = _add_variables(model, program, names)
    rows = {row[0]: row[1:] for row in algebra.rows(program)}
    constraints = {}
    for component in names.constraints:
        model.add_component(component.identifier, indexed := pyo.Constraint(pyo.Any))
        for member, label in zip(component.members, component.labels, strict=True):
            if member in rows:
                columns, values, lower, upper = rows[member]
                total = _linear(variables, columns, values)
                ranged = (_finite(lower), total, _finite(upper))
                indexed[label] = total == lower if lower == upper else ranged
                constraints[member] = indexed[label]
    sets = algebra.sets(program)
    for component in names.sos1:
        members = {
            label: [variables[column] for column in sets[member]]
            for member, label in zip(component.members, component.labels, strict=True)
        }
        rule = partial(_members, members)
        model.add_component(
            component.identifier, pyo.SOSConstraint(component.labels, rule=rule, sos=1)
        )
    if program.semidefinite:
        _add_factors(model, program, variables, names)
    squares = pyo.quicksum(
        value / 2 * variables[i] ** 2 if i == j else value * variables[i] * variables[j]
        for i, j, value in algebra.products(program)
    )
    sense = pyo.maximize if program.maximise else pyo.minimize
    cost = _linear(variables, *algebra.costs(program))
    model.add_component(objective, pyo.Objective(expr=cost + squares, sense=sense))
    return Translation(model, names, variables, constraints)


def _add_variables(model: Any, program: Program, names: Names) -> list[Any]:
    variables: list[Any] = [None] * len(program.cost)
    lower, upper, integer = program.lower.tolist(), program.upper.tolist(), program.integer.tolist()
    for component in names.variables:
        model.add_component(component.identifier, indexed := pyo.Var(component.labels))
        for member, label in zip(component.members, component.labels, strict=True):
            variable = variables[member] = indexed[label]
            variable.bounds = _finite(lower[member]), _finite(upper[member])
            if integer[member]:
                variable.domain = pyo.Integers
    return variables


def _add_factors(model: Any, program: Program, variables: list[Any], names: Names) -> None:
    entries = [
        (index, entry)
        for index, matrix in enumerate(program.semidefinite)
        for entry in factor_entries(matrix)
    ]
    places = [(index, *entry.place) for index, entry in entries]
    model.add_component(names.identifier("factor"), factor := pyo.Var(places))
    model.add_component(names.identifier("factored"), factored := pyo.Constraint(places))
    for place, (index, entry) in zip(places, entries, strict=True):
        factor[place].value = entry.start
        variables[entry.variable].value = entry.start**2
        factored[place] = variables[entry.variable] == pyo.quicksum(
            factor[index, *left] * factor[index, *right] for left, right in entry.products
        )


def _members(members: dict[str, list[Any]], _model: Any, label: str) -> list[Any]:
    return members[label]


def _linear(variables: list[Any], columns: list[int], values: list[float]) -> Any:
    terms = zip(values, map(variables.__getitem__, columns), strict=True)
    return LinearExpression([MonomialTermExpression(term) for term in terms]) if columns else 0


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None
