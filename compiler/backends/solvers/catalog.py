"""The solvers, with their abilities and options. A new one is a module and an entry here."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from importlib import import_module
from typing import Any

from prefdsl.compiler.backends.program import Program
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.extras import broken_library

AUTO = "auto"
PYOMO_PREFIX = "pyomo:"
Options = Mapping[str, Any]


class Ability(Flag):
    """What a program may hold beyond linear rows."""

    NONE = 0
    INTEGER = auto()
    QUADRATIC = auto()
    POLYNOMIAL = auto()
    SEMIDEFINITE = auto()
    SOS1 = auto()


@dataclass(frozen=True, slots=True)
class SolverKind:
    module: str
    """Has `solve(program, settings, options)`, and `version(name)`, which raises if missing."""
    summary: str
    abilities: Ability
    """The rest is reformulated for it."""
    attempts: tuple[Options, ...] = ({},)
    """Tried in turn, until an answer passes its checks."""
    discrete_attempts: tuple[Options, ...] = ()
    """In their place, for a program with integers or SOS1 sets."""
    big_m_options: Options = field(default_factory=dict)
    """Added to them where SOS1 sets have become binaries."""
    certifies: bool = False
    """Its "infeasible" and "unbounded" are checked already, and need no phase 1."""
    has_fixed_tolerances: bool = False
    """Its rows and costs are magnified instead, which makes a tolerance of 1e-6 enough."""
    needs_bounded_objective: bool = False
    """It errs on SOS1 sets whose relaxation is unbounded, so there it gets binaries."""
    may_cycle: bool = False
    """It has no limit on pivots, so an attempt that takes far too long makes way for the next."""


HIGHS_OPTIONS = {
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    "mip_feasibility_tolerance": 1e-8,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 1e-9,
    "small_matrix_value": 1e-12,
}
"""The same whether HiGHS is called directly, through Pyomo or by an exported script."""

_HIGHS_BIG_M = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
"""On the big-M form of SOS1 sets, primal heuristics take two thirds of the time for nothing."""

# A point can be as far from the optimum as the square root of the gap.
_CLARABEL = {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-11, "tol_ktratio": 1e-9}
_CLARABEL_ATTEMPTS: tuple[Options, ...] = (
    _CLARABEL,
    {**_CLARABEL, "static_regularization_constant": 1e-11, "max_step_fraction": 0.9},
    {"equilibrate_enable": False},
    {},
)
_IPOPT = {"tol": 1e-10, "bound_relax_factor": 0.0, "mu_strategy": "adaptive"}
_IPOPT_ATTEMPTS: tuple[Options, ...] = (
    _IPOPT,
    {**_IPOPT, "mu_strategy": "monotone"},
    {"tol": 1e-9, "bound_relax_factor": 1e-10, "mu_init": 1e-3},
    # Many ties make more equations than variables, which Ipopt otherwise refuses.
    {**_IPOPT, "dependency_detector": "mumps"},
)
_CBC = {"primalT": 1e-9, "dualT": 1e-9, "presolve": "off"}
# With SOS1 sets, CBC's preprocessing and strong branching cut off solutions.
_CBC_DISCRETE = {"preprocess": "off", "strong": 0, "integerT": 1e-9, "increment": 1e-9}
# SCIP gives duals only if it has left the linear program as it was.
_SCIP_UNCHANGED = {
    "presolving/maxrounds": 0,
    "propagating/maxrounds": 0,
    "propagating/maxroundsroot": 0,
}
_SCIP = {**_SCIP_UNCHANGED, "numerics/feastol": 1e-9, "numerics/dualfeastol": 1e-9}

_HERE = "prefdsl.compiler.backends.solvers"
_CONIC = Ability.QUADRATIC | Ability.POLYNOMIAL | Ability.SEMIDEFINITE
_PYOMO = SolverKind(
    f"{_HERE}.pyomo", "every program, through Pyomo; splines by cutting planes", Ability.INTEGER
)
_UNTUNED = replace(_PYOMO, has_fixed_tolerances=True)
_WITH_SOS1 = Ability.INTEGER | Ability.SOS1

SOLVERS = {
    "highs": SolverKind(
        f"{_HERE}.highs",
        "every program; splines by cutting planes",
        Ability.INTEGER | Ability.POLYNOMIAL,  # Its quadratic solver calls wrong answers optimal.
        big_m_options=_HIGHS_BIG_M,
        certifies=True,
    ),
    "clarabel": SolverKind(
        f"{_HERE}.clarabel",
        "linear and quadratic programs; splines as a semidefinite program",
        _CONIC,
        _CLARABEL_ATTEMPTS,
        certifies=True,
    ),
    "interior": SolverKind(
        f"{_HERE}.interior",
        "linear and quadratic programs of few variables and many rows; splines as sums of squares",
        Ability.QUADRATIC | Ability.POLYNOMIAL,
    ),
    "ipopt": SolverKind(
        f"{_HERE}.ipopt",
        "linear and quadratic programs; splines as a smooth model, through Pyomo",
        _CONIC,
        _IPOPT_ATTEMPTS,
    ),
}

PYOMO_SOLVERS = {
    "highs": replace(
        _PYOMO,
        attempts=(HIGHS_OPTIONS, {**HIGHS_OPTIONS, "presolve": "off"}),
        big_m_options=_HIGHS_BIG_M,
    ),
    "scip": replace(
        _PYOMO,
        abilities=_WITH_SOS1,
        attempts=(_SCIP, {"numerics/feastol": 1e-8}, _SCIP_UNCHANGED, {}),
        discrete_attempts=({}, {"presolving/maxrounds": 0}),
    ),
    "cbc": replace(
        _PYOMO,
        abilities=_WITH_SOS1,
        attempts=(_CBC, {**_CBC, "primalS": ""}, {**_CBC, "scaling": "off"}, {}),
        discrete_attempts=(_CBC_DISCRETE,),
        needs_bounded_objective=True,
    ),
    # `xcheck` finishes in rational arithmetic, and `exact` uses it throughout.
    "glpk": replace(
        _UNTUNED,
        attempts=({"nopresol": "", "noscale": ""}, {"dual": ""}, {"xcheck": ""}, {"exact": ""}),
        discrete_attempts=({},),
        may_cycle=True,
    ),
    "gurobi": replace(_UNTUNED, abilities=_WITH_SOS1 | Ability.QUADRATIC),
    "cplex": replace(_UNTUNED, abilities=_WITH_SOS1 | Ability.QUADRATIC),
    "xpress": _UNTUNED,
    "mosek": _UNTUNED,
    "ipopt": replace(
        _PYOMO,
        summary="linear and quadratic programs, through Pyomo; splines by cutting planes",
        abilities=Ability.QUADRATIC,
        attempts=_IPOPT_ATTEMPTS,
    ),
}
"""Pyomo takes any program on the path for a solver. Others get integers and linear rows only."""


def solver_kind(name: str) -> SolverKind:
    if name in SOLVERS:
        return SOLVERS[name]
    if name.startswith(PYOMO_PREFIX) and (short := name.removeprefix(PYOMO_PREFIX)):
        return PYOMO_SOLVERS.get(short, _UNTUNED)
    names = [AUTO, *SOLVERS, f"{PYOMO_PREFIX}NAME"]
    close = difflib.get_close_matches(name.lower(), names, 1)
    hint = f"did you mean `{close[0]}`?" if close else f"the solvers are {', '.join(names)}"
    raise InputError(Diagnostic("unknown-solver", f"there is no solver `{name}`", hint=hint))


def needs(program: Program) -> Ability:
    held = {
        Ability.INTEGER: program.integer.any(),
        Ability.QUADRATIC: program.quadratic is not None and len(program.quadratic.values),
        Ability.POLYNOMIAL: program.polynomials,
        Ability.SEMIDEFINITE: program.semidefinite,
        Ability.SOS1: program.sos1,
    }
    return Ability(sum(ability.value for ability, present in held.items() if present))


def check_solver(name: str) -> None:
    """Raise InputError unless `name` is a solver that is installed."""
    if name != AUTO:
        version_of(name)


def version_of(name: str) -> str:
    try:
        return str(import_module(solver_kind(name).module).version(name))
    except Exception as error:
        if broken := broken_library(error):
            raise broken from error
        raise
