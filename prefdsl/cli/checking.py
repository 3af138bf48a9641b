"""The work of `prefdsl check`, which can start without typer."""

from pathlib import Path

from prefdsl.api.rule_check import with_rules_checked
from prefdsl.cli.output import Output
from prefdsl.frontend.loader import check_file
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.render.blocks import Sentence
from prefdsl.render.sizes import sizes


def check_files(files: list[Path], output: Output) -> int:
    found: dict[Diagnostic, None] = {}  # Files that include the same file share its faults.
    status = 0
    for file in files:
        checked = with_rules_checked(check_file(file))
        new = [diagnostic for diagnostic in checked.diagnostics if diagnostic not in found]
        found.update(dict.fromkeys(new))
        if checked.spec is None:
            status = 2
        if not output.as_json:
            output.sources.update(checked.sources)
            output.diagnostics(new)
            if checked.spec is not None:
                contents = ", ".join(sizes(checked.spec))
                output.show([Sentence(f"{file} is fine: {contents}.", "good")])
    if output.as_json:
        output.json([], list(found))
    return status
