"""AMPL's NL format, written by Pyomo. Polynomial conditions are exact, as smooth equations."""

import io

from pyomo.repn.plugins.nl_writer import NLWriter

from prefdsl.compiler.backends.export.preparation import objective_name
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.scaling import Units
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.translation.names import printable
from prefdsl.compiler.backends.translation.pyomo_model import translate

_LONGEST_COMMENT = 200


def write(program: Program, units: Units) -> str:
    translation = translate(as_semidefinite(program), objective_name(units))
    model = translation.model
    # The format has no lines for comments, so each unit stands beside the name that it belongs to.
    scaled = zip(translation.variables, units.variables.tolist(), strict=False)
    unit_of = {variable.name: unit for variable, unit in scaled if unit != 1}
    unit_of["objective_scaled"] = units.objective
    model.name = printable(program.title) + ("" if units.are_all_one else " (SCALED)")
    text = io.StringIO()
    NLWriter().write(model, text, symbolic_solver_labels=True, linear_presolve=False)
    lines = []
    for code, mark, note in (line.partition("#") for line in text.getvalue().split("\n")):
        times = f"in the model's units, {unit_of[note]:g} * " if note in unit_of else ""
        # Pyomo escapes the line feeds in a name, but not every control code.
        lines.append(code + mark + (times + printable(note))[:_LONGEST_COMMENT])
    return "\n".join(lines)
