"""What `cone` and `robust` share, which is all but their family and how they show a function."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.families.features import Family, Function
from prefdsl.compiler.models.comparing import Claim, Lead
from prefdsl.compiler.models.conflicts.judge import Judge
from prefdsl.compiler.models.function_set import Found, FunctionSet, Refuted
from prefdsl.compiler.models.ordinal import program as programs
from prefdsl.compiler.models.ordinal.field import Field
from prefdsl.compiler.models.ordinal.games.pairs import Pairs
from prefdsl.compiler.models.ordinal.ranks import RankGames, RankSteps
from prefdsl.compiler.models.ordinal.steps import queries as step_queries
from prefdsl.compiler.models.search.ranks import RankRanges
from prefdsl.compiler.numerics.minimal_cores import minimal
from prefdsl.compiler.statements.operands import lead
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Quote, Spec
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Witness
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.order import VerdictMatrix, unknown_verdicts


class OrdinalModel(FunctionSet):
    _last_field: Field | None = None

    @cached_property
    @abstractmethod
    def family(self) -> Family: ...

    @abstractmethod
    def witness(self, operands: Points, function: Function) -> Witness:
        """A function from `find_lead` in the user's terms."""

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.spec, self.declaration, self.family, self.settings)

    @property
    def kept(self) -> Spec:
        return self.judge.kept.source

    def conflicts(self) -> Conflicts:
        return self.judge.report()

    def annotate(self, answer: Answer) -> Answer:
        if self.declaration.conflicts != "drop" or not self.judge.has_dropped:
            return answer
        if isinstance(answer, Conflicts):
            return answer
        dropped, note = self.judge.dropped()
        notes = (*(answer.notes or ()), *([note] if note else []))
        return replace(answer, dropped=dropped, notes=notes or None)

    def field(self, points: Points) -> Field:
        if self._last_field is None or self._last_field.points is not points:
            kept, system = self.judge.kept, self.judge.kept_system
            self._last_field = Field(self.family, kept, self.settings, points, system)
        return self._last_field

    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        return self.field(points).find(conditions)

    def sample_scores(self, points: Points) -> Floats:
        field = self.field(points)
        if field.centre is None:
            return -field.ranks(field.any_function)[None].astype(np.float64)
        return field.scores(field.samples(511, 40)).T

    def verdicts(self, points: Points) -> VerdictMatrix:
        try:
            field = self.field(points)
            return step_queries.verdicts(field) if field.has_steps else Pairs(field).run()
        except TimeLimitError:
            return unknown_verdicts(len(points))

    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        system = self.field(operands).system
        function = system.solve(lead(operands, side, strict=strict))
        if not isinstance(function, Function):
            return None
        sign = int(system.features.slacks(lead(operands), function)[0][0])
        return Lead(sign, partial(self.witness, operands, function))

    def implying(self, claims: list[Claim]) -> dict[Claim, tuple[Quote, ...]]:
        found = {}
        for claim in claims:
            if (core := self._core(claim)) is not None:
                found[claim] = self.judge.kept.quotes(minimal(core, partial(self._core, claim)))
        return found

    def _core(self, claim: Claim, among: Ints | None = None) -> Ints | None:
        system, cores = self.field(claim.operands).system, []
        if among is not None:
            system = system.keeping(among)
        for side, strict in claim.ruled_out:
            outcome = system.solve(lead(claim.operands, side, strict=strict))
            if isinstance(outcome, Function):
                return None
            cores.append(system.statements(outcome))
        return np.unique(np.concatenate(cores))

    def rank_ranges(self, points: Points) -> RankRanges:
        try:
            if self.field(points).suits_games:
                return RankGames(self, self.field(points)).run()
            if self.field(points).system.guide:
                return RankSteps(self, self.field(points)).run()
        except TimeLimitError:
            pass
        return super().rank_ranges(points)

    def program(self, query: Query | None) -> Program:
        title = f"{self.declaration.kind} model {self.declaration.name}"
        if query is not None and query.kind == "conflicts":
            return programs.exported(title, self.family, self.judge.content, None)
        is_comparison = query is not None and query.expected_classes is None
        operands = query.operands if query and is_comparison else None
        return programs.exported(title, self.family, self.judge.kept, operands)
