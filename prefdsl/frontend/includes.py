"""A spec's statements, with those of each included file in the place of its `include`."""

import os
from typing import cast

from prefdsl.frontend.files import Files, beside
from prefdsl.frontend.log import Log
from prefdsl.frontend.names import read_name, shown
from prefdsl.frontend.parser import parse
from prefdsl.frontend.syntax import IncludeNode, Line
from prefdsl.ir import limits


class Includes:
    def __init__(self, files: Files, log: Log) -> None:
        self._files, self._log = files, log
        self._open: list[str] = []
        self._seen: set[str] = set()
        self.lines: list[Line[object]] = []

    def add(self, text: str, file: str) -> None:
        parsed = parse(text, file)
        self._log.add(*parsed.diagnostics)
        self._log.mark_broken(*parsed.broken)
        self._open.append(_identity(file))
        self._seen.add(self._open[-1])
        for line in parsed.lines:
            if isinstance(line.node, IncludeNode):
                self._log.each(self._include, [cast(Line[IncludeNode], line)], "include")
            else:
                self.lines.append(line)
        self._open.pop()

    def _include(self, line: Line[IncludeNode]) -> None:
        path = line.node.path
        file = beside(line.file, read_name(path))
        if _identity(file) in self._open:
            message = f"{shown(read_name(path))} includes itself"
            message += ", through this file" * (_identity(file) != self._open[-1])
            raise line.error(path, "include-cycle", message, "remove this line")
        if _identity(file) in self._seen:
            return  # Two files may both need a third; its statements count once.
        if len(self._open) > limits.INCLUDE_DEPTH or len(self._seen) > limits.INCLUDED_FILES:
            message = (
                f"includes go past the limit of {limits.INCLUDE_DEPTH} deep "
                f"or {limits.INCLUDED_FILES:,} files"
            )
            raise line.error(path, "too-large", message, "merge some of the files")
        self.add(self._files.text(file, limits.SPEC_BYTES, line.at(path)), file)


def _identity(file: str) -> str:
    try:
        return os.path.realpath(file)
    except ValueError:  # No file can have this name, as reading it will report.
        return file
