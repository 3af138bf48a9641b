"""What running a whole spec gives."""

from dataclasses import dataclass
from typing import Any

from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Expectation
from prefdsl.results.display import Displayable
from prefdsl.results.envelope import envelope

_DOUBT = UncertainError.exit_status


@dataclass(frozen=True)
class Result(Displayable):
    """One `query` or `expect` line, as one group answered it."""

    query: str
    model: str
    line: int
    answer: Answer | None
    """None if an error left it unanswered."""
    group: str | None = None
    file: str | None = None
    """Given if the line stands in an included file."""
    error: str | None = None
    """The code of the error that struck it."""
    error_status: int = 0
    """The exit status that this error calls for."""

    def header(self) -> dict[str, Any]:
        """The fields that say which question this is."""
        optional = {"group": self.group, "file": self.file, "error": self.error}
        given = {key: value for key, value in optional.items() if value is not None}
        return {"query": self.query, "model": self.model, "line": self.line, **given}

    def to_dict(self) -> dict[str, Any]:
        return self.header() | (self.answer.to_dict() if self.answer else {})


@dataclass(frozen=True)
class Run(Displayable):
    """The answers to a spec's queries and expectations, with every error and warning."""

    spec: Spec
    asked: tuple[Result, ...]
    """In source order, and by group within a line; answered or not."""
    diagnostics: tuple[Diagnostic, ...]

    @property
    def results(self) -> tuple[Result, ...]:
        """Those that have an answer."""
        return tuple(result for result in self.asked if result.answer is not None)

    @property
    def unanswered(self) -> tuple[Result, ...]:
        return tuple(result for result in self.asked if result.answer is None)

    @property
    def groups_left_short(self) -> set[str]:
        """Those for whom some query has no answer, or one that is not settled."""
        short = {one.group for one in self.asked if not (one.answer and one.answer.settled)}
        left_out = (getattr(one.answer, "left_out", None) or () for one in self.asked)
        return {name for name in short.union(*left_out) if name is not None}

    @property
    def error_status(self) -> int:
        """The exit status that the errors alone call for."""
        return min((result.error_status for result in self.asked if result.error), default=0)

    @property
    def settled(self) -> bool:
        """False if the time limit or a solver left anything in doubt."""
        return all(
            result.answer.settled if result.answer else result.error_status != _DOUBT
            for result in self.asked
        )

    @property
    def exit_status(self) -> int:
        """2 for wrong input, else 3 for doubt, else 1 for a failed expectation, else 0."""
        if self.error_status:
            return self.error_status
        if not self.settled:
            return _DOUBT
        answers = [result.answer for result in self.asked]
        return int(any(isinstance(answer, Expectation) and not answer.passed for answer in answers))

    def to_dict(self) -> dict[str, Any]:
        """What `prefdsl run --json` prints."""
        return self.around([result.to_dict() for result in self.results])

    def around(self, results: list[Any]) -> dict[str, Any]:
        """The JSON object of this run, with the given list for its results."""
        data = envelope(results, self.diagnostics)
        if unanswered := self.unanswered:
            data["unanswered"] = [result.header() for result in unanswered]
        return data

    def __repr__(self) -> str:
        counts = f"{len(self.results)} results, {len(self.diagnostics)} diagnostics"
        return f"<Run of {self.spec.file}: {counts}>"
