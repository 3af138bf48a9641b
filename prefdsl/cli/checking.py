"""The work of `prefdsl check`, which can start without typer."""

from pathlib import Path

from prefdsl.cli.output import Output
from prefdsl.frontend.loader import check_file
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Sentence


def check_files(files: list[Path], output: Output) -> int:
    found: dict[Diagnostic, None] = {}  # Files that include the same file share its faults.
    status = 0
    for file in files:
        checked = check_file(file)
        new = [diagnostic for diagnostic in checked.diagnostics if diagnostic not in found]
        found.update(dict.fromkeys(new))
        if checked.spec is None:
            status = 2
        if not output.as_json:
            output.sources.update(checked.sources)
            output.diagnostics(new)
            if checked.spec is not None:
                output.show([Sentence(f"{file} is fine: {_contents(checked.spec)}.", "good")])
    if output.as_json:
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
