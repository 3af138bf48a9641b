"""`prefdsl solvers`."""

from dataclasses import asdict

import typer

from prefdsl.cli import options
from prefdsl.cli.output import Output
from prefdsl.compiler.backends.solvers.choice import installed_solvers
from prefdsl.render.blocks import Sentence, Table


def solvers(context: typer.Context, json: options.Json = False) -> int:
    """List the solvers, and how to get those that are missing."""
    output: Output = context.obj
    known = installed_solvers()
    if json:
        output.json([asdict(solver) for solver in known])
        return 0
    rows = [(one.name, one.installed, one.version, one.summary) for one in known]
    hints = [Sentence(f"To get {one.name}: {one.hint}") for one in known if not one.installed]
    output.show([Table(("solver", "installed", "version", "solves"), rows), *hints])
    return 0
