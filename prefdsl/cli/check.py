"""`prefdsl check`."""

import typer

from prefdsl.cli import options
from prefdsl.cli.output import Output
from prefdsl.frontend.loader import check_file
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.ir.spec import Spec
from prefdsl.render.blocks import Sentence, counted


def check(context: typer.Context, files: options.Files, json: options.Json = False) -> int:
    """Report every error and warning, without solving."""
    output: Output = context.obj
    found: dict[Diagnostic, None] = {}  # Files that include the same file share its faults.
    status = 0
    for file in files:
        checked = check_file(file)
        new = [diagnostic for diagnostic in checked.diagnostics if diagnostic not in found]
        found.update(dict.fromkeys(new))
        if checked.spec is None:
            status = 2
        if not json:
            output.sources.update(checked.sources)
            output.diagnostics(new)
            if checked.spec is not None:
                output.show([Sentence(f"{file} is fine: {_contents(checked.spec)}.", "good")])
    if json:
        output.json([], list(found))
    return status


def _contents(spec: Spec) -> str:
    counts = (
        counted(len(spec.criteria), "criterion", "criteria"),
        counted(len(spec.points.names), "alternative"),
        counted(len(spec.statements), "statement"),
        *([counted(len(spec.groups), "group")] if spec.groups else []),
    )
    return ", ".join(counts)
