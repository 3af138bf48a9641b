"""Asking what nobody asked for, within a number of steps.

No clock decides where such work stops, so a spec always gives the same page.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries import answering
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import PrefError, TimeLimitError
from prefdsl.ir.faults import as_pref_error
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.results.base import Answer

View = Answer | PrefError | None
"""An answer, the error that stopped it, or None if it takes too long a search."""

STEPS = 1200
"""For one view: about a second, at the usual sizes."""

_Made = TypeVar("_Made")


def attempt(work: Callable[[], _Made]) -> _Made | PrefError:
    """Nobody asked for this, so it may not fail the report."""
    try:
        return work()
    except Exception as exception:
        return as_pref_error(exception)


@dataclass
class Allowance:
    """An answer that it cuts short comes back with its unknown parts marked."""

    steps: float = STEPS

    @property
    def is_spent(self) -> bool:
        return self.steps <= 0

    def ask(
        self,
        model: Model | PrefError,
        kind: str,
        operands: Points | None = None,
        *,
        is_part: bool = False,
    ) -> View:
        if isinstance(model, PrefError):
            return model
        declared = model.declaration
        query = Query(kind, declared.name, declared.span, operands, is_part=is_part)
        return self.spend(model.settings, lambda: answering.answer(model, query))

    def spend(self, settings: Settings, work: Callable[[], _Made]) -> _Made | PrefError | None:
        """A named solver checks what the spec asks, and is spared this."""
        if self.is_spent:
            return None
        named, settings.solver, settings.steps_left = settings.solver, Settings.solver, self.steps
        try:
            made = attempt(work)
        finally:
            self.steps = settings.steps_left
            settings.solver, settings.steps_left = named, Settings.steps_left
        return None if isinstance(made, TimeLimitError) and self.is_spent else made
