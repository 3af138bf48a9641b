"""Whether a model's statements can hold together, and what becomes of them if not."""

from functools import cached_property

import numpy as np

from prefdsl.compiler.families.features import Family
from prefdsl.compiler.models.conflicts.diagnosis import diagnose
from prefdsl.compiler.models.conflicts.dropping import Drop, Dropping
from prefdsl.compiler.models.conflicts.explanation import Explanation, conflict_error
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.numerics.masks import to_flags
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.content import Content, quotes
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Quote, Spec
from prefdsl.results.conflicts import Conflicts

_REMEDIES = {
    "cycle": "remove one of them",
    "direction": "correct a statement or a direction",
    "shape": "correct a statement, or use a more flexible model",
}


class Judge:
    def __init__(
        self, spec: Spec, declaration: ModelDeclaration, family: Family, settings: Settings
    ) -> None:
        self._declaration, self._family, self._settings = declaration, family, settings
        self.content = Content.of(spec)

    @cached_property
    def kept(self) -> Content:
        """The consistent statements. Raises ConflictError unless conflicts are to be dropped."""
        if self._core is None:
            return self.content
        if self._declaration.conflicts != "drop":
            hint = _REMEDIES[self._explanation.cause]
            hint += "; `query conflicts` lists the fewest statements to remove"
            raise conflict_error(
                self._explanation, hint + ", and `conflicts = drop` sets them aside"
            )
        return Content.of(self.content.source.keeping(~self.content.copies(self._drop.statements)))

    @cached_property
    def kept_system(self) -> System:
        if self.kept is self.content:
            return self._system
        return System.of(self._family, self.kept, self._settings, self.kept.points.take(slice(0)))

    def roughly_mended(self) -> Spec:
        """Consistent statements, with no search for the fewest to set aside."""
        guess = 0 if self._core is None else self._dropping().first_guess()
        return self.content.source.keeping(~to_flags(guess, len(self.content))[self.content.place])

    @property
    def has_dropped(self) -> bool:
        """False too if the time limit came first."""
        return "_drop" in vars(self)

    def dropped(self) -> tuple[tuple[Quote, ...], str]:
        """The statements set aside, and what a reader should know of that choice."""
        drop, note = self._drop, ""
        if not drop.is_smallest:
            note = (
                "The search ended before it proved that no fewer statements could be dropped;"
                f" at least {drop.least} must be. It goes on for half of any --time-limit."
            )
        elif drop.has_rivals is None:
            note = "The search ended before it ruled out other sets of as few statements to drop."
        elif drop.has_rivals:
            note = "Other sets of as few statements could have been dropped instead."
        copies = np.flatnonzero(self.content.copies(drop.statements))
        return quotes(self.content.source, copies), note

    def report(self) -> Conflicts:
        if self._core is None:
            return Conflicts(consistent=True)
        explanation = self._explanation
        return Conflicts(
            consistent=False,
            conflict=explanation.quotes,
            directions=explanation.directions,
            cause=explanation.cause,
            explanation=explanation.text,
            drop=self.dropped()[0],
            drop_is_smallest=self._drop.is_smallest,
            drop_has_rivals=self._drop.has_rivals,
        )

    @cached_property
    def _system(self) -> System:
        nothing = self.content.points.take(slice(0))
        return System.of(self._family, self.content, self._settings, nothing)

    @cached_property
    def _core(self) -> Core | None:
        if not len(self.content):
            return None
        return outcome if isinstance(outcome := self._system.solve(), Core) else None

    @cached_property
    def _explanation(self) -> Explanation:
        assert self._core is not None
        return diagnose(self.content, self._family, self._system, self._core)

    @cached_property
    def _drop(self) -> Drop:
        return self._dropping().run()

    def _dropping(self) -> Dropping:
        return Dropping(self._system, np.bincount(self.content.place))
