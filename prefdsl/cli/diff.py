"""`prefdsl diff`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from prefdsl.api.spec import Spec
from prefdsl.cli import options
from prefdsl.cli.effort import ProgressDisplay, workers
from prefdsl.cli.output import Output
from prefdsl.cli.workspace import Workspace
from prefdsl.diff.conclusions import conclusion_changes
from prefdsl.diff.inputs import input_changes
from prefdsl.diff.presentation import change_blocks
from prefdsl.diff.revision import Revision
from prefdsl.frontend.loader import check_file
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.render.run import shown_diagnostics


def diff(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="[OLD] NEW", help="One file with --rev, else two.", readable=False),
    ],
    rev: Annotated[
        list[str] | None,
        typer.Option("--rev", metavar="REV", help="The git revision to compare with, or two."),
    ] = None,
    json: options.Json = False,
    solver: options.Solver = "auto",
    time_limit: options.TimeLimit = None,
    jobs: options.Jobs = 1,
) -> int:
    """Show which statements changed, and which conclusions."""
    output: Output = context.obj
    if len(files) != (1 if rev else 2) or len(rev or ()) > 2:
        raise typer.TyperException("give two files, or one file and one or two --rev")
    old_revision, new_revision, *_ = [*(rev or []), None, None]
    workspace = Workspace(output)
    new, old = (
        workspace.load(file) if revision is None else _at_revision(revision, file, output)
        for revision, file in ((new_revision, files[-1]), (old_revision, files[0]))
    )
    share = None if time_limit is None else time_limit / 2
    with ProgressDisplay() as progress, workers(jobs, len(new.groups)) as executor:
        before, after = (
            spec.run(solver=solver, time_limit=share, executor=executor, progress=progress)
            for spec in (old, new)
        )
    inputs = list(input_changes(old.ir, new.ir))
    conclusions = list(conclusion_changes(before, after))
    settled = before.settled and after.settled
    # The old version's errors are history, unless they leave doubt about what changed.
    doubts = _dated(() if before.settled else before.diagnostics, old_revision)
    if json:
        changes = [change.to_dict() for change in inputs + conclusions]
        output.json(changes, [*doubts, *_dated(after.diagnostics, new_revision)])
    else:
        output.show(change_blocks(inputs, conclusions, settled=settled))
        output.diagnostics([*doubts, *_dated(shown_diagnostics(after), new_revision)])
    return after.error_status or (int(bool(inputs or conclusions)) if settled else 3)


def _at_revision(name: str, file: Path, output: Output) -> Spec:
    revision = Revision(name, file)
    checked = check_file(revision.file, read=revision.read)
    output.sources.update({f"{name}:{file}": text for file, text in checked.sources.items()})
    if checked.spec is None:
        raise InputError(*_dated(checked.diagnostics, name))
    return Spec(checked)


def _dated(diagnostics: Iterable[Diagnostic], revision: str | None) -> tuple[Diagnostic, ...]:
    """Name the files as git does, so that nobody looks for the fault in today's."""

    def dated(span: Span) -> Span:
        return span if revision is None else replace(span, file=f"{revision}:{span.file}")

    return tuple(
        replace(
            one,
            span=one.span and dated(one.span),
            labels=tuple(replace(label, span=dated(label.span)) for label in one.labels),
        )
        for one in diagnostics
    )
