"""One record for every error and warning, whoever finds it and wherever it is shown."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A place in a spec or a table. Lines and columns count from 1; 0 means not known."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 0


@dataclass(frozen=True, slots=True)
class Label:
    """A further place that takes part in a diagnostic."""

    span: Span
    message: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    """Stable, in kebab case, and listed in docs/diagnostics.md."""
    message: str
    span: Span | None = None
    hint: str = ""
    labels: tuple[Label, ...] = ()
    severity: Literal["error", "warning"] = "error"


class PrefError(Exception):
    """The base of every error that prefdsl raises on purpose."""

    exit_status = 2

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(_one_line(diagnostic) for diagnostic in self.diagnostics)


class InputError(PrefError):
    """The spec, a table or the call is wrong."""


class ConflictError(InputError):
    """The statements contradict each other."""


class UncertainError(PrefError):
    """No certain answer: a solver failed or the numbers leave doubt."""

    exit_status = 3


class TimeLimitError(UncertainError):
    """The time limit ran out."""


def _one_line(diagnostic: Diagnostic) -> str:
    span = diagnostic.span
    place = f"{span.file}{f':{span.line}' if span.line else ''}: " if span else ""
    hint = f" ({diagnostic.hint})" if diagnostic.hint else ""
    return f"{place}{diagnostic.message}{hint}"
