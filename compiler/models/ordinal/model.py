"""What `cone` and `robust` share, which is all but their family and how they show a function."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.families.features import Family, Function
from prefdsl.compiler.models.conflicts.judge import Judge
from prefdsl.compiler.models.function_set import Found, FunctionSet, Refuted
from prefdsl.compiler.models.ordinal import evidence
from prefdsl.compiler.models.ordinal import program as programs
from prefdsl.compiler.models.ordinal.field import Field
from prefdsl.compiler.models.ordinal.games.pairs import Pairs
from prefdsl.compiler.models.ordinal.ranks import RankGames, RankSteps
from prefdsl.compiler.models.ordinal.steps import queries as step_queries
from prefdsl.compiler.models.ordinal.trials import SystemTrials, Trials
from prefdsl.compiler.models.search.ranks import RankRanges
from prefdsl.compiler.statements.operands import sides
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison, Witness
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.order import VerdictMatrix, unknown_verdicts


class OrdinalModel(FunctionSet):
    _last_field: Field | None = None

    @cached_property
    @abstractmethod
    def family(self) -> Family: ...

    @abstractmethod
    def witness(self, operands: Points, function: Function) -> Witness:
        """A function from `trials` in the user's terms."""

    def trials(self, operands: Points) -> Trials:
        return SystemTrials(self.field(operands).system, operands)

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

    def compare(self, operands: Points) -> Comparison:
        try:
            witness = partial(self.witness, operands)
            return evidence.compare(self.trials(operands), self.judge.kept, operands, witness)
        except UncertainError as error:
            left, right = sides(operands)
            notes = (error.diagnostics[0].message,)
            return Comparison(left=left, right=right, verdict=Verdict.UNKNOWN, notes=notes)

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
