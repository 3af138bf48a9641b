"""The solvers and what each can do. A new one is a module with `solve` and an entry here."""

from dataclasses import dataclass
from enum import Flag, auto

from prefdsl.compiler.program import Program


class Ability(Flag):
    """What a program may hold beyond linear rows and non-negative polynomials."""

    NONE = 0
    INTEGER = auto()
    QUADRATIC = auto()
    SEMIDEFINITE = auto()


@dataclass(frozen=True, slots=True)
class SolverKind:
    module: str
    """Has `solve(program, settings)`, and `version(name)`, which raises if it is missing."""
    summary: str
    abilities: Ability
    doubtful: Ability = Ability.NONE
    """What it is given to try: an answer that fails its checks is found by another solver."""


_HERE = "prefdsl.compiler.solvers"
PYOMO_PREFIX = "pyomo:"

SOLVERS = {
    "highs": SolverKind(
        f"{_HERE}.highs",
        "linear and mixed-integer programs; splines by cutting planes",
        Ability.INTEGER,
    ),
    "clarabel": SolverKind(
        f"{_HERE}.clarabel",
        "linear and quadratic programs; splines as a semidefinite program",
        Ability.QUADRATIC | Ability.SEMIDEFINITE,
    ),
    "ipopt": SolverKind(
        f"{_HERE}.ipopt",
        "linear and quadratic programs; splines as a smooth model, through Pyomo",
        Ability.QUADRATIC | Ability.SEMIDEFINITE,
    ),
    PYOMO_PREFIX: SolverKind(
        f"{_HERE}.pyomo",
        "any solver that Pyomo knows; splines by cutting planes",
        Ability.INTEGER,
    ),
}


def needs(program: Program) -> Ability:
    held = {
        Ability.INTEGER: program.integer.any(),
        Ability.QUADRATIC: program.quadratic is not None and len(program.quadratic.values),
        Ability.SEMIDEFINITE: program.semidefinite,
    }
    return Ability(sum(ability.value for ability, present in held.items() if present))
