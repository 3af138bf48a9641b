"""Whether a model's statements can hold together, and which could go if they cannot."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.features import Family
from prefdsl.compiler.models.conflicts.explanation import Explanation, conflict_error
from prefdsl.compiler.models.conflicts.inversions import disjoint_inversions
from prefdsl.compiler.models.conflicts.repairs import Repairs, RepairSearch
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.content import Content, quotes
from prefdsl.ir.arrays import Ints
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.statements import NONE
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts

_REMEDIES = {
    "cycle": "remove one of them",
    "direction": "correct a statement or a direction",
    "shape": "correct a statement, or use a more flexible model",
    "rules": "correct a statement or a rule",
}
_MOST_SHOWN = 20


class Consistency:
    def __init__(self, content: Content, family: Family, settings: Settings) -> None:
        self.content, self._family, self._settings = content, family, settings

    @property
    def holds(self) -> bool:
        return self._core is None

    def require(self) -> Content:
        """The statements. Raises ConflictError unless they are consistent."""
        if self.holds:
            return self.content
        hint = (
            f"{_REMEDIES[self.explanation.cause]}; `query conflicts` lists the fewest statements"
            " to remove, and `conflicts = drop` sets them aside"
        )
        raise conflict_error(self.explanation, hint)

    @cached_property
    def repairs(self) -> Repairs:
        if self.holds:
            return Repairs((np.zeros(0, dtype=np.int64),), 0)
        # Rules are sorted last, and a row that is no statement's is never given up.
        system, count = self.system, self.content.droppable
        owners = np.where(system.rows.statement < count, system.rows.statement, NONE)
        rows = replace(system.rows, statement=owners)
        system = System(system.features, rows, self._settings, system.step_solver)
        copies = np.bincount(self.content.place)[:count]
        return RepairSearch(system, copies, disjoint_inversions(self.content)).run()

    def without(self, statements: Ints) -> Spec:
        """The spec less every copy of some distinct statements."""
        return self.content.source.keeping(~self.content.copies(statements))

    def quotes(self, statements: Ints) -> tuple[Quote, ...]:
        return quotes(self.content.source, np.flatnonzero(self.content.copies(statements)))

    def doubt(self) -> UncertainError:
        """For an answer that needs more repairs than the search has proved."""
        repairs = self.repairs
        message = "there are too many smallest sets of statements to drop to list them all"
        if not repairs.are_smallest:
            message = (
                "the fewest statements to drop were not proved: it takes at least"
                f" {repairs.least}, and {len(self.quotes(repairs.found[0]))} would do"
            )
        hint = (
            "correct some of those that `query conflicts` lists, give a --time-limit (the search"
            " takes half of it), or use `uta`, which allows for mistakes"
        )
        return UncertainError(Diagnostic("drop-uncertain", message, hint=hint))

    def annotate(self, answer: Answer, dropped: Ints | None, note: str) -> Answer:
        """With the statements set aside, by default those of any repair, and a note on rivals."""
        if isinstance(answer, Conflicts) or "repairs" not in vars(self) or self.holds:
            return answer
        repairs, notes = self.repairs, list(answer.notes or ())
        if len(repairs.found) > 1:
            count = f"{len(repairs.found)}{'' if repairs.are_all else ' or more'}"
            notes.append(f"{count} equally small sets of statements mend the conflicts, {note}")
        if not repairs.are_all:
            notes.append("{0.message}; {0.hint}".format(*self.doubt().diagnostics))
        statements = repairs.suspects if dropped is None else dropped
        return replace(answer, dropped=self.quotes(statements), notes=tuple(notes) or None)

    def report(self) -> Conflicts:
        if self.holds:
            return Conflicts(consistent=True)
        explanation, repairs = self.explanation, self.repairs
        has_rivals = len(repairs.found) > 1
        return Conflicts(
            consistent=False,
            conflict=explanation.quotes,
            directions=explanation.directions,
            cause=explanation.cause,
            explanation=explanation.text,
            drop=self.quotes(repairs.found[0]),
            drop_is_smallest=repairs.are_smallest,
            drop_has_rivals=has_rivals or (False if repairs.are_all else None),
            rivals=tuple(map(self.quotes, repairs.found[1:_MOST_SHOWN])) or None,
        )

    @cached_property
    def system(self) -> System:
        nothing = self.content.points.take(slice(0))
        return System.of(self._family, self.content, self._settings, nothing)

    @cached_property
    def _core(self) -> Core | None:
        if not len(self.content):
            return None
        return outcome if isinstance(outcome := self.system.solve(), Core) else None

    @cached_property
    def explanation(self) -> Explanation:
        assert self._core is not None
        from prefdsl.compiler.models.conflicts.diagnosis import diagnose  # slow to import

        return diagnose(self.content, self._family, self.system, self._core)
