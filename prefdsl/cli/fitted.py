"""`prefdsl save` and `prefdsl score`."""

from pathlib import Path
from typing import Annotated

import typer

from prefdsl.api.fitted import load_model
from prefdsl.api.scoring import SAVED_KINDS, SCORING_KINDS, Scorer
from prefdsl.cli import options, table_options
from prefdsl.cli.effort import ProgressDisplay
from prefdsl.cli.output import Output
from prefdsl.cli.workspace import STANDARD_OUTPUT, Workspace, sole_model
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.render.present import caveat_blocks, present


def save(
    context: typer.Context,
    file: options.File,
    out: options.Out = None,
    model: options.ModelName = None,
    group: options.Group = None,
    solver: options.Solver = "auto",
    time_limit: options.TimeLimit = None,
) -> int:
    """Fit a uta or bayes model and save it as JSON."""
    workspace = Workspace(context.obj)
    spec = workspace.load(file)
    workspace.check_target(out)
    name = model or sole_model(spec, SAVED_KINDS)
    with ProgressDisplay() as progress:
        chosen = spec.model(
            name, group=group, solver=solver, time_limit=time_limit, progress=progress
        )
        text = chosen.fitted().to_json()
    workspace.write(out, text)
    workspace.output.diagnostics((*spec.warnings, *chosen.warnings))
    return 0


def score(
    context: typer.Context,
    saved: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A saved model, or a .pref file.", readable=False),
    ],
    table: options.Table,
    json: options.Json = False,
    csv: options.Csv = None,
    model: options.ModelName = None,
    group: options.Group = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    named_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that names the rows.")
    ] = None,
    encoding: table_options.Encoding = None,
    header_row: table_options.HeaderRow = None,
    no_header: table_options.NoHeader = False,
    skip_rows: table_options.SkipRows = None,
    transposed: table_options.Transposed = False,
    missing: table_options.Missing = None,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Add each row's reasons, and what would lift it a class."),
    ] = False,
) -> int:
    """Score and sort the rows of a new table."""
    output: Output = context.obj
    workspace = Workspace(output, saved, table)
    scorer: Scorer
    warnings: tuple[Diagnostic, ...] = ()
    if saved.suffix.lower() == ".pref":
        spec = workspace.load(saved)
        with ProgressDisplay() as progress:
            name = model or sole_model(spec, SCORING_KINDS)
            scorer = chosen = spec.model(name, group=group, progress=progress)
            warnings = (*spec.warnings, *chosen.warnings)
    elif model:
        raise typer.TyperException("--model is for a .pref file")
    else:
        fitted = load_model(saved)
        scorer = fitted if group is None else fitted.of_group(group)
    workspace.check_target(csv)
    scores = scorer.evaluate(
        table,
        sheet=sheet,
        decimal=decimal,
        named_by=named_by,
        encoding=encoding,
        header_row=header_row,
        no_header=no_header,
        skip_rows=skip_rows,
        transposed=transposed,
        missing=missing,
        sources=output.sources,
        explain=explain,
    )
    if csv:
        workspace.write_csv(csv, scores.to_csv())
    if json:
        output.json([{"query": "score", **scores.to_dict()}], warnings)
    else:
        if csv != STANDARD_OUTPUT:
            output.show(present(scores))
        else:
            output.aside(caveat_blocks(scores))
        output.diagnostics(warnings)
    return 0
