"""`prefdsl fmt`."""

from typing import Annotated

import typer

from prefdsl.api.files import line_end_of, read_text
from prefdsl.api.writing import write_atomically
from prefdsl.cli import options
from prefdsl.cli.output import Output
from prefdsl.frontend.files import plain_lines
from prefdsl.frontend.formatter import format_text
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.render.blocks import Sentence


def fmt(
    context: typer.Context,
    files: options.Files,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; exit with 1 if a file would change.")
    ] = False,
    json: options.Json = False,
) -> int:
    """Put files into the one layout."""
    output: Output = context.obj
    changed: dict[str, bool] = {}
    errors: list[Diagnostic] = []
    for file in files:
        try:
            text = read_text(file)
            output.sources[str(file)] = plain_lines(text)
            formatted = format_text(output.sources[str(file)], str(file))
            formatted = formatted.replace("\n", line_end_of(text))
            if formatted != text and not check:
                write_atomically(file, formatted)
            changed[str(file)] = formatted != text
        except InputError as error:
            errors += error.diagnostics
    if json:
        output.json([{"file": file, "changed": flag} for file, flag in changed.items()], errors)
    else:
        verb = "Would reformat" if check else "Reformatted"
        output.show(Sentence(f"{verb} {file}") for file, flag in changed.items() if flag)
        output.diagnostics(errors)
    return 2 if errors else int(check and any(changed.values()))
