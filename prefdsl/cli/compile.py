"""`prefdsl compile`."""

from typing import Annotated

import typer

from prefdsl.cli import options
from prefdsl.cli.workspace import Workspace
from prefdsl.compiler.backends.export import FORMATS
from prefdsl.render.ir_json import spec_json


def compile_(
    context: typer.Context,
    file: options.File,
    to: Annotated[str, typer.Option(metavar="FORMAT", help=f"ir, {', '.join(FORMATS)}.")],
    out: options.Out = None,
    model: options.ModelName = None,
    query: Annotated[
        int | None, typer.Option(metavar="LINE", help="Compile the query on this line.")
    ] = None,
    group: options.Group = None,
) -> int:
    """Write a model or a query as a program for other tools."""
    format_ = to.lower()
    if format_ not in ("ir", *FORMATS):
        raise typer.TyperException(f"--to takes ir, {', '.join(FORMATS)}, and not `{to}`")
    workspace = Workspace(context.obj)
    spec = workspace.load(file)
    workspace.check_target(out)
    asked = None if query is None else spec.query_at(query)
    if asked and model not in (None, asked.model):
        raise typer.TyperException(f"the query on line {query} uses `{asked.model}`, not `{model}`")
    name = asked.model if asked else model
    if format_ != "ir":
        if asked and group is None and spec.ir.is_across(asked):
            group = spec.groups[0]  # so that the refusal is about the query, which takes no group
        text = spec.model(name, group=group).export(format_, query=asked)
    elif name is None and group is None:
        text = spec_json(spec.ir)
    else:
        text = spec_json(spec.model(name, group=group).compiled().spec)
    workspace.write(out, text)
    workspace.output.diagnostics(spec.warnings)
    return 0
