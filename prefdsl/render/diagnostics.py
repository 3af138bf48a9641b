"""Errors and warnings as text: the cause, the source line with a caret, and the remedy."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.render.text import Line, printable, width_of

_WINDOW = 100
"""The most characters of a source line that are shown."""


def diagnostic_lines(
    diagnostics: Iterable[Diagnostic], sources: Mapping[str, str]
) -> Iterator[Line]:
    diagnostics = list(diagnostics)
    spans = [each.span for each in diagnostics if each.span]
    spans += [label.span for each in diagnostics for label in each.labels]
    last = max((span.line for span in spans), default=0)
    lines_of = cache(lambda file: sources.get(file, "").split("\n", last))
    for diagnostic in diagnostics:
        yield from _one(diagnostic, lines_of)
        yield ()


def place(span: Span) -> str:
    return ":".join([span.file, *(str(part) for part in (span.line, span.column) if part)])


def _one(diagnostic: Diagnostic, lines_of: Callable[[str], list[str]]) -> Iterator[Line]:
    tone = "bad" if diagnostic.severity == "error" else "doubt"
    title = f"{diagnostic.severity}[{diagnostic.code}]"
    yield (title, tone), (f": {printable(diagnostic.message)}", "heading")
    marks = [(label.span, label.message) for label in diagnostic.labels]
    if diagnostic.span and all(span != diagnostic.span for span, _ in marks):
        marks.insert(0, (diagnostic.span, ""))
    margin = " " * max((len(str(span.line)) for span, _ in marks), default=1)
    previous = None
    for span, message in marks:
        lines = lines_of(span.file)
        source = lines[span.line - 1] if 0 < span.line <= len(lines) else ""
        note = printable(message)
        if not source or not span.column:
            yield (
                (f"{margin}--> ", "aside"),
                (printable(place(span)), "plain"),
                (f"  {note}" if note else "", tone),
            )
        elif previous is None or previous.file != span.file or not previous.column:
            yield (f"{margin}--> ", "aside"), (printable(place(span)), "plain")
        if source and (span.column or not note):
            text, start, length = _excerpt(source, span)
            if (
                span.column == 0
                or previous is None
                or (previous.file, previous.line) != (span.file, span.line)
                or len(source) > _WINDOW
            ):
                yield (f"{span.line:>{len(margin)}} | ", "aside"), (text, "plain")
            if span.column:
                carets = f"{' ' * start}{'^' * length} {note}".rstrip()
                yield (f"{margin} | ", "aside"), (carets, tone)
        previous = span if source else None
    if diagnostic.hint:
        yield (f"{margin} = hint: ", "aside"), (printable(diagnostic.hint), "plain")


def _excerpt(source: str, span: Span) -> tuple[str, int, int]:
    """The part of a line around a span, and where the span lies on the screen."""
    start = max(span.column - 1, 0)
    first = 0 if start < _WINDOW - 20 else start - _WINDOW // 2
    last = first + _WINDOW
    end = min(start + max(span.length, 1), last)
    before, marked, after = (
        printable(part.replace("\t", "    "))
        for part in (source[first:start], source[start:end], source[end:last])
    )
    before = "..." * (first > 0) + before
    after += "..." * (last < len(source))
    return before + marked + after, width_of(before), max(width_of(marked), 1)
