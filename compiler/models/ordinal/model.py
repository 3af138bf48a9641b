"""What `cone` and `robust` share, which is all but their family and how they show a function."""

from abc import abstractmethod
from functools import cached_property, partial

import numpy as np

from prefdsl.compiler.families.features import Family, Function
from prefdsl.compiler.families.hinges import HingeFeatures
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.comparing import Claim, Lead
from prefdsl.compiler.models.conflicts.consistency import Consistency
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.finding.route import Route
from prefdsl.compiler.models.function_set import Found, FunctionSet, Refuted
from prefdsl.compiler.models.ordinal.admitted import FOR_A_SURVEY, WIDEST_GAME, AdmittedSet
from prefdsl.compiler.numerics.minimal_cores import minimal
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.operands import lead
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote, Spec
from prefdsl.results.comparison import Witness
from prefdsl.results.conflicts import Conflicts

_WORTH_GAMES = 12
"""Beside a route for steps, games pay for this many times `few_points`."""
_WIDEST_WITH_HINGES = 400
"""For ranks, wide games still cost less than to confirm each core of hinges in integers."""


class OrdinalModel(FunctionSet):
    _last_admitted: AdmittedSet | None = None

    @cached_property
    @abstractmethod
    def family(self) -> Family: ...

    @abstractmethod
    def witness(self, operands: Points, function: Function) -> Witness:
        """A function from `find_lead` in the user's terms."""

    @cached_property
    def consistency(self) -> Consistency:
        return Consistency(Content.of(self.spec), self.family, self.settings)

    @property
    def kept(self) -> Spec:
        return self.consistency.require().source

    def conflicts(self) -> Conflicts:
        return self.consistency.report()

    def admitted(self, points: Points) -> AdmittedSet:
        if self._last_admitted is None or self._last_admitted.points is not points:
            kept, like = self.consistency.require(), self.consistency.system
            self._last_admitted = AdmittedSet(
                System.of(self.family, kept, self.settings, points, like), points
            )
        return self._last_admitted

    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        return self.admitted(points).find(conditions)

    def route(self, known: Knowledge) -> Route | None:
        # Imported on use, as most commands need neither these nor the checks below.
        from prefdsl.compiler.models.ordinal.games_route import GamesRoute
        from prefdsl.compiler.models.ordinal.in_turn import InTurn
        from prefdsl.compiler.models.ordinal.steps.route import StepsRoute

        content = self.consistency.require()
        has_steps = isinstance(self.consistency.system.features, StepFeatures)
        if not has_steps and known.count <= self.settings.tuning.few_points:
            return None
        if known.has_thresholds:
            admitted = AdmittedSet.with_thresholds(
                self.family, content, self.settings, known.points
            )
        else:
            admitted = self.admitted(known.points)
        if has_steps:
            # Hinges leave many pairs to prove, which games do quicker. Steps are better at ties.
            is_long = known.count > _WORTH_GAMES * self.settings.tuning.few_points
            has_hinges = isinstance(admitted.system.features, HingeFeatures)
            if has_hinges and is_long and admitted.suits_games():
                return InTurn(GamesRoute(known, admitted), StepsRoute(known, admitted))
            return StepsRoute(known, admitted)
        is_of_use = admitted.suits_games() if known.has_thresholds else admitted.centre is not None
        return GamesRoute(known, admitted) if is_of_use else None

    def rank_checks(self, points: Points, *, for_all: bool) -> RankChecks | None:
        from prefdsl.compiler.models.ordinal.ranks import GameChecks, StepChecks

        admitted = self.admitted(points)
        has_hinges = isinstance(admitted.system.features, HingeFeatures)
        if admitted.suits_games(_WIDEST_WITH_HINGES if has_hinges else WIDEST_GAME):
            return GameChecks(admitted, self.find)
        return StepChecks(admitted, self.find) if admitted.system.step_solver else None

    def sample(self, points: Points) -> Floats:
        admitted = self.admitted(points)
        if admitted.centre is None:
            return super().sample(points)
        return admitted.scores(admitted.samples(*FOR_A_SURVEY)).T

    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        system = self.admitted(operands).system
        # A basic solution would be a tie, where a lead tells more.
        for is_strict in (True,) if strict else (True, False):
            function = system.solve(lead(operands, side, strict=is_strict))
            if isinstance(function, Function):
                return Lead(side * is_strict, partial(self.witness, operands, function))
        return None

    def implying(self, claims: list[Claim]) -> dict[Claim, tuple[Quote, ...]]:
        found = {}
        for claim in claims:
            if (core := self._core(claim)) is not None:
                found[claim] = self.consistency.require().quotes(
                    minimal(core, partial(self._core, claim))
                )
        return found

    def _core(self, claim: Claim, among: Ints | None = None) -> Ints | None:
        system, cores = self.admitted(claim.operands).system, []
        if among is not None:
            system = system.keeping(among)
        for side, strict in claim.ruled_out:
            outcome = system.solve(lead(claim.operands, side, strict=strict))
            if isinstance(outcome, Function):
                return None
            cores.append(system.statements(outcome))
        return np.unique(np.concatenate(cores))
