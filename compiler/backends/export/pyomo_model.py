"""A program as a Pyomo model for the user."""

from typing import Any

import pyomo.environ as pyo

from prefdsl.compiler.backends.export.preparation import objective_name, prepared
from prefdsl.compiler.backends.export.relaxation import with_converged_cuts
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.big_m import with_binaries
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.translation.pyomo_model import translate


def to_pyomo(program: Program, *, smooth: bool = False, sos1: bool = False) -> Any:
    """A ConcreteModel with the program's optimum, which is the value of `objective`.

    Curved polynomial conditions become the linear cuts that matter at the optimum, which any solver
    takes. With `smooth`, they become exact equations for a nonlinear solver such as Ipopt. SOS1
    sets become binaries, unless `sos1`. What is scaled keeps its name as an Expression.
    """
    program, units = prepared(program)
    program = as_semidefinite(program) if smooth else with_converged_cuts(program)
    translation = translate(program if sos1 else with_binaries(program), objective_name(units))
    model = translation.model
    for component in translation.names.variables:
        if component.unscaled:
            values = {
                label: float(units.variables[member]) * translation.variables[member]
                for member, label in zip(component.members, component.labels, strict=True)
            }
            model.add_component(
                component.unscaled, pyo.Expression(component.labels, initialize=values)
            )
    if units.objective != 1:
        model.objective = pyo.Expression(expr=units.objective * model.objective_scaled.expr)
    return model
