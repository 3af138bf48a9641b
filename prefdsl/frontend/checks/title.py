"""The `title` line."""

from collections.abc import Sequence

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import read_name
from prefdsl.frontend.syntax import Line, TitleNode
from prefdsl.ir.diagnostics import Label


def title_of(scope: Scope, lines: Sequence[Line[TitleNode]], file: str) -> str:
    """The spec's own, or else the first that it includes."""
    firsts: dict[str, Line[TitleNode]] = {}

    def declare(line: Line[TitleNode]) -> None:
        if (first := firsts.setdefault(line.file, line)) is not line:
            label = Label(first.span, "first given here")
            raise line.error(
                None, "duplicate-name", "there is already a title", "remove one", label
            )

    scope.log.each(declare, lines)
    return read_name(firsts.get(file, lines[0]).node.text).strip() if lines else ""
