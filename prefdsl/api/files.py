"""Reading the files of a spec or a command."""

import os
from pathlib import Path

from prefdsl.frontend.files import Files, decode, read_bounded
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Span

PathLike = str | os.PathLike[str]


class Reader:
    """Reads files and remembers which, so that no output is ever written over one of them."""

    def __init__(self, *paths: Path) -> None:
        self.paths = [path.absolute() for path in paths]

    def __call__(self, path: Path) -> bytes:
        self.paths.append(path.absolute())
        return read_bounded(path)


def read_text(path: PathLike) -> str:
    """A file's text, decoded as a spec is, with its line ends as they are."""
    file = os.fspath(path)
    return decode(Files().data(file, limits.SPEC_BYTES, Span(file)), file)


def line_end_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
