"""The solvers and what each can do. A new one is a module with `solve` and an entry here."""

from dataclasses import dataclass
from enum import Flag, auto

from prefdsl.compiler.backends.program import Program


class Ability(Flag):
    """What a program may hold beyond linear rows and non-negative polynomials."""

    NONE = 0
    INTEGER = auto()
    QUADRATIC = auto()
    SEMIDEFINITE = auto()
    SOS1 = auto()


@dataclass(frozen=True, slots=True)
class SolverKind:
    module: str
    """Has `solve(program, settings)`, and `version(name)`, which raises if it is missing."""
    summary: str
    abilities: Ability
    doubtful: Ability = Ability.NONE
    """What it is given to try: an answer that fails its checks is found by another solver."""
    is_built_in: bool = False
    """Only such a solver is believed when it says that a program has no optimum."""


_HERE = "prefdsl.compiler.backends.solvers"
PYOMO_PREFIX = "pyomo:"

SOLVERS = {
    "highs": SolverKind(
        f"{_HERE}.highs",
        "linear and mixed-integer programs; splines by cutting planes",
        Ability.INTEGER,  # Its quadratic solver calls wrong answers optimal.
        is_built_in=True,
    ),
    "clarabel": SolverKind(
        f"{_HERE}.clarabel",
        "linear and quadratic programs; splines as a semidefinite program",
        Ability.QUADRATIC | Ability.SEMIDEFINITE,
        is_built_in=True,
    ),
    "ipopt": SolverKind(
        f"{_HERE}.ipopt",
        "linear and quadratic programs; splines as a smooth model, through Pyomo",
        Ability.QUADRATIC | Ability.SEMIDEFINITE,
    ),
    PYOMO_PREFIX: SolverKind(
        f"{_HERE}.pyomo",
        "any solver that Pyomo knows; splines by cutting planes",
        Ability.NONE,
        doubtful=Ability.INTEGER,
    ),
}

HIGHS_OPTIONS = {
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    "mip_feasibility_tolerance": 1e-8,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 1e-9,
    "small_matrix_value": 1e-12,
}
"""The same whether HiGHS is called directly, through Pyomo or by an exported script."""


def most_pivots(program: Program) -> int:
    """Far more than the simplex method needs, unless it has begun to cycle."""
    return 5000 + 30 * (program.matrix.height + program.matrix.width)


def needs(program: Program) -> Ability:
    held = {
        Ability.INTEGER: program.integer.any(),
        Ability.QUADRATIC: program.quadratic is not None and len(program.quadratic.values),
        Ability.SEMIDEFINITE: program.semidefinite,
        Ability.SOS1: program.sos1,
    }
    return Ability(sum(ability.value for ability, present in held.items() if present))
