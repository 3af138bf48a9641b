"""`prefdsl run`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from prefdsl.cli import options
from prefdsl.cli.effort import ProgressDisplay, workers
from prefdsl.cli.output import INTERRUPTED_STATUS, Output
from prefdsl.cli.stopping import ctrl_c_as_time_limit
from prefdsl.cli.workspace import STANDARD_OUTPUT, Workspace
from prefdsl.compiler.settings import INTERRUPTED
from prefdsl.render.run import run_blocks, shown_diagnostics
from prefdsl.render.run_json import run_json


def run(
    context: typer.Context,
    file: options.File,
    json: options.Json = False,
    solver: options.Solver = "auto",
    time_limit: options.TimeLimit = None,
    jobs: options.Jobs = 1,
    query: Annotated[
        list[int] | None,
        typer.Option(metavar="LINE", help="Only the query on this line. May be repeated."),
    ] = None,
    group: options.Groups = None,
    csv: options.Csv = None,
) -> int:
    """Answer the queries and test the expectations."""
    output: Output = context.obj
    workspace = Workspace(output)
    spec = workspace.load(file)
    workspace.check_target(csv)
    display = ProgressDisplay(lacks_time_limit=time_limit is None)
    pool = workers(jobs, len(group or spec.groups))
    with ctrl_c_as_time_limit() as presses, display as progress, pool as executor:
        answers = spec.run(
            solver=solver,
            time_limit=time_limit,
            executor=executor,
            lines=query or (),
            groups=group or (),
            progress=progress,
        )
    if presses and all(each.code != INTERRUPTED.code for each in answers.diagnostics):
        answers = replace(answers, diagnostics=(*answers.diagnostics, INTERRUPTED))
    # A run that answered nothing, or was stopped, must not wipe out the results of an earlier one.
    if csv and answers.results and (csv == STANDARD_OUTPUT or not presses):
        workspace.write_csv(csv, answers.to_csv())
    if json:
        output.stream(run_json(answers))
    else:
        if csv != STANDARD_OUTPUT:
            output.show(run_blocks(answers))
        output.diagnostics(shown_diagnostics(answers))
    return INTERRUPTED_STATUS if presses else answers.exit_status


def run_with_defaults(file: Path, output: Output) -> int:
    return run(typer.Context(typer.core.TyperCommand("run"), obj=output), file, output.as_json)
