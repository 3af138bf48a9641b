"""AMPL's NL format, written by Pyomo. Polynomial conditions are exact, as smooth equations."""

import io

from pyomo.repn.plugins.nl_writer import NLWriter

from prefdsl.compiler.backends.export.pyomo_model import to_pyomo
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.translation.names import printable

_LONGEST_COMMENT = 200


def write(program: Program) -> str:
    model = to_pyomo(program, smooth=True)
    model.name = printable(program.title)
    text = io.StringIO()
    NLWriter().write(model, text, symbolic_solver_labels=True, linear_presolve=False)
    # Pyomo escapes line feeds in the names that it puts in comments, but not every control code.
    lines = (line.partition("#") for line in text.getvalue().split("\n"))
    return "\n".join(code + mark + printable(note)[:_LONGEST_COMMENT] for code, mark, note in lines)
