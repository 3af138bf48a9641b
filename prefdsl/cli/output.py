"""Where a command's words go: results to standard output, the rest to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.render.blocks import Block
from prefdsl.render.diagnostics import diagnostic_lines
from prefdsl.render.text import Line, printable, text_lines
from prefdsl.results.envelope import envelope

# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED_STATUS = 130
PIPE_CLOSED_STATUS = 141


class Output:
    def __init__(self, *, as_json: bool) -> None:
        self.as_json = as_json
        self.has_begun = False
        self.sources: dict[str, str] = {}
        """The text of each file read so far, for quoting in diagnostics."""

    def show(self, blocks: Iterable[Block]) -> None:
        self.has_begun = True
        _show(sys.stdout, blocks)

    def aside(self, blocks: Iterable[Block]) -> None:
        """For the reader, when standard output is for another program."""
        _show(sys.stderr, blocks)

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        _write(sys.stderr, diagnostic_lines(diagnostics, self.sources))

    def json(self, results: list[Any], diagnostics: Sequence[Diagnostic] = ()) -> None:
        self.stream([json.dumps(envelope(results, diagnostics), allow_nan=False), "\n"])

    def stream(self, chunks: Iterable[str]) -> None:
        """Text for another program: always UTF-8, and as it is unless a terminal would obey it."""
        sys.stdout.flush()
        for chunk in chunks:
            self.has_begun = True
            if sys.stdout.isatty():
                chunk = "\n".join(map(printable, chunk.replace("\r\n", "\n").split("\n")))
            _write_all(chunk.encode())

    def fail(self, diagnostics: Sequence[Diagnostic]) -> None:
        if self.as_json and not self.has_begun:
            self.json([], diagnostics)
        else:
            self.diagnostics(diagnostics)


def _show(stream: TextIO, blocks: Iterable[Block]) -> None:
    is_unicode = (stream.encoding or "").lower().startswith("utf")
    _write(stream, text_lines(blocks, ascii_only=not is_unicode))


def _write_all(data: bytes) -> None:
    # Under `python -u` the stream is raw, and one write may take only a part.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]


_STYLES = {
    "heading": "bold",
    "good": "green",
    "bad": "red",
    "doubt": "yellow",
    "aside": "dim",
    "bar": "cyan",
}


def _write(stream: TextIO, lines: Iterable[Line]) -> None:
    if not stream.isatty():
        stream.writelines(["".join([text for text, _ in line]) + "\n" for line in lines])
        stream.flush()
        return
    from rich.console import Console  # slow to import
    from rich.segment import Segment, Segments
    from rich.style import Style

    styles = {role: Style.parse(style) for role, style in _STYLES.items()}
    segments = [
        Segment(text, styles.get(role)) for line in lines for text, role in (*line, ("\n", "plain"))
    ]
    Console(file=stream).print(Segments(segments), end="", crop=False)
