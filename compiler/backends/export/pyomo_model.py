"""A program as a Pyomo model for the user."""

from typing import Any

from prefdsl.compiler.backends.export.relaxation import with_converged_cuts
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.translation import algebra
from prefdsl.compiler.backends.translation.pyomo_model import translate


def to_pyomo(program: Program, *, smooth: bool = False) -> Any:
    """A ConcreteModel with the program's optimum, whose objective is named `objective`.

    Curved polynomial conditions become the linear cuts that matter at the optimum, which any solver
    takes. With `smooth`, they become exact equations for a nonlinear solver such as Ipopt.
    """
    program = algebra.writable(program)
    return translate(as_semidefinite(program) if smooth else with_converged_cuts(program)).model
