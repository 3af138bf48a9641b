"""The diagnostics of one check, which goes on after an error."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

Item = TypeVar("Item")
Result = TypeVar("Result")

_FOLLOWS_FROM = {
    "criterion": {"no-criteria", "unknown-criterion", "profile-length", "weights-length"},
    "group": {"unknown-criterion"},
    "alternatives": {"no-alternatives", "unknown-alternative", "no-such-column"},
    "classes": {"no-classes", "unknown-class"},
    "model": {"no-model", "unknown-model"},
}
"""Errors that are only an echo when a statement with that keyword could not be read."""
_FOLLOWS_FROM["include"] = set().union(*_FOLLOWS_FROM.values())


class Log:
    def __init__(self) -> None:
        self._diagnostics: dict[Diagnostic, None] = {}
        self._echoes: set[str] = set()
        self.failed = False

    def add(self, *diagnostics: Diagnostic) -> None:
        for diagnostic in diagnostics:
            self.failed |= diagnostic.severity == "error"
            if diagnostic.code not in self._echoes:
                self._diagnostics[diagnostic] = None

    def warn(self, code: str, message: str, span: Span, hint: str = "") -> None:
        self.add(Diagnostic(code, message, span, hint, severity="warning"))

    def mark_broken(self, *keywords: str) -> None:
        for keyword in keywords:
            self._echoes |= _FOLLOWS_FROM.get(keyword, set())

    def mark_cut_short(self) -> None:
        """A table was not read to its end, so a name or a filled cell may only seem missing."""
        self._echoes |= {"unknown-alternative", "silent-column"}

    def each(
        self, check: Callable[[Item], Result], items: Iterable[Item], keyword: str = ""
    ) -> list[Result]:
        """The results of the checks that pass. One that fails marks `keyword` as broken."""
        results = []
        for item in items:
            if self.failed and len(self._diagnostics) > limits.DIAGNOSTICS:
                self.mark_broken(keyword)
                break
            try:
                results.append(check(item))
            except InputError as error:
                self.add(*error.diagnostics)
                self.mark_broken(keyword)
        return results

    def in_order(self, files: list[str]) -> tuple[Diagnostic, ...]:
        order = {file: index for index, file in enumerate(files)}

        def place(diagnostic: Diagnostic) -> tuple[int, Span]:
            span = diagnostic.span or Span("")
            return order.get(span.file, len(order)), span

        found = sorted(self._diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
        kept = sorted(found[: limits.DIAGNOSTICS], key=place)
        if len(found) > limits.DIAGNOSTICS:
            message = f"only the first {limits.DIAGNOSTICS} problems are shown"
            kept.append(Diagnostic("too-many-problems", message, kept[-1].span, severity="warning"))
        return tuple(kept)
