"""`prefdsl report`."""

from pathlib import Path
from typing import Annotated

import typer

from prefdsl.cli import options
from prefdsl.cli.effort import ProgressDisplay, workers
from prefdsl.cli.workspace import Workspace
from prefdsl.render.run import shown_diagnostics


def report(
    context: typer.Context,
    file: options.File,
    out: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT.html", readable=False, help="The page."),
    ],
    solver: options.Solver = "auto",
    time_limit: options.TimeLimit = None,
    jobs: options.Jobs = 1,
    group: options.Groups = None,
) -> int:
    """Write one self-contained HTML page, with plots."""
    workspace = Workspace(context.obj)
    spec = workspace.load(file)
    workspace.check_target(out)
    with ProgressDisplay() as progress, workers(jobs, len(group or spec.groups)) as executor:
        run, page = spec.report(
            solver=solver,
            time_limit=time_limit,
            executor=executor,
            groups=group or (),
            progress=progress,
        )
    # A run that answered nothing must not wipe out an earlier report.
    if run.results or not run.asked:
        workspace.write(out, page)
    workspace.output.diagnostics(shown_diagnostics(run))
    return run.exit_status
