"""What every export starts from: the program in units that solvers can work in."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.program import Program, ProgramBuilder, numbers
from prefdsl.compiler.backends.reformulations.copied_members import with_copied_members
from prefdsl.compiler.backends.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.backends.reformulations.scaling import Units, first_units, is_least_norm
from prefdsl.compiler.backends.solution import SolverError
from prefdsl.compiler.backends.solvers.choice import solve_with_units
from prefdsl.compiler.backends.translation.names import SCALED, Names
from prefdsl.compiler.settings import Settings

_TOLERABLE_VARIABLE = 1e-4, 1e3
_TOLERABLE_OBJECTIVE = 1e-4, 1e6
"""With all its units in these ranges, solvers cope with a program, and it is written as it is."""
_ORDINARY_OBJECTIVE = 1e-1, 1e4
"""An objective with such a unit keeps its value when the variables are scaled."""


def prepared(program: Program) -> tuple[Program, Units]:
    """With straight polynomials as rows, and with a variable, since every format needs one.

    A block with a scaled variable gets another name, and the comments give the way back.
    """
    if not len(program.cost):
        builder = ProgramBuilder.extending(program)
        builder.variables("nothing", 1, numbers(1), lower=0.0, upper=0.0)
        program = builder.build_like(program)
    program = with_copied_members(program)
    units = _units(program)
    scaled = with_linear_ends(units.scaled(program))
    if units.are_all_one:
        return scaled, units
    names = np.array([block.name for block in program.variables for _ in range(block.size)])
    renamed = set(names[units.variables != 1])
    blocks = (
        replace(block, name=block.name + SCALED * (block.name in renamed))
        for block in program.variables
    )
    scaled = replace(scaled, variables=tuple(blocks))
    return replace(scaled, comments=(*program.comments, *_way_back(scaled, units))), units


def _units(program: Program) -> Units:
    units = first_units(program)
    if is_least_norm(program) and not units.are_all_one:
        with suppress(SolverError):
            units = solve_with_units(program, Settings())[1]
    if _is_within(units.variables, _TOLERABLE_VARIABLE) and _is_within(
        units.objective, _TOLERABLE_OBJECTIVE
    ):
        return Units(np.ones(len(program.cost)))
    return (
        replace(units, objective=1.0) if _is_within(units.objective, _ORDINARY_OBJECTIVE) else units
    )


def _is_within(units: ArrayLike, ends: tuple[float, float]) -> bool:
    return bool(np.allclose(units, np.clip(units, *ends), atol=0))


def _way_back(program: Program, units: Units) -> list[str]:
    lines = [
        "SCALED, because solvers lose very small and very large numbers. In the model's units:"
    ]
    if units.objective != 1:
        lines.append(f"  the optimum = {units.objective:g} * the optimum of objective{SCALED}")
    for component in Names(program).variables:
        if component.unscaled:
            lines += [
                f"  {component.unscaled}[{label}] = {unit:g} * {component.identifier}[{label}]"
                for label, unit in zip(
                    component.labels, units.variables[component.members], strict=True
                )
            ]
    return lines


def objective_name(units: Units) -> str:
    return "objective" + SCALED * (units.objective != 1)
