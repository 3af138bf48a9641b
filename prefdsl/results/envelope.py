"""The object that every command prints under `--json`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from prefdsl.ir.diagnostics import Diagnostic

JSON_FORMAT = 1


@dataclass(frozen=True, slots=True)
class GroupDiagnostic(Diagnostic):
    """An error that struck some values of the `per` column."""

    groups: tuple[str, ...] = ()


def envelope(results: list[Any], diagnostics: Sequence[Diagnostic]) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "results": results,
        "diagnostics": [_diagnostic_dict(diagnostic) for diagnostic in diagnostics],
    }


def _diagnostic_dict(diagnostic: Diagnostic) -> dict[str, Any]:
    span = diagnostic.span
    data: dict[str, Any] = {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "file": span.file if span else None,
        "line": span.line or None if span else None,
        "column": span.column or None if span else None,
    }
    if diagnostic.hint:
        data["hint"] = diagnostic.hint
    if diagnostic.labels:
        data["labels"] = [
            {"message": label.message, "file": label.span.file, "line": label.span.line}
            for label in diagnostic.labels
        ]
    if isinstance(diagnostic, GroupDiagnostic):
        data["groups"] = list(diagnostic.groups)
    return data
