"""The fits of `error`, `single_error` and `gap`: a linear program, then one of its optima."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import Block, Program
from prefdsl.compiler.backends.solution import Solution
from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.uta.classic.first_stage import SMALL_ERROR, first_stage
from prefdsl.compiler.models.uta.classic.peaks import affordable_programs
from prefdsl.compiler.models.uta.classic.second_stage import TieBreak, smoothest
from prefdsl.compiler.models.uta.classic.symmetry import fair_normalisation
from prefdsl.compiler.models.uta.optimum import solution_of
from prefdsl.compiler.models.uta.reproduction import room
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.results.notes import MethodNote

_EPSILON = 1e-3
_CHAIN_SHARE = 0.1
"""By default, the gaps that the longest ranking asks for take no more of the scale than this."""
_SMALL_GAP, _PRECISION = 1e-5, 1e-6
"""Of the first stage, whose optimum only sets the weight and the check of the second."""

ROOM = 1e-7
"""The share by which a cost may pass the optimum; with none, rounding can leave no fit at all."""

_MEANINGS = {
    "error": "the least sum of errors up and down (UTASTAR, UTADIS)",
    "single_error": "the least sum of upward errors (UTA)",
    "gap": "the widest smallest gap of a strict statement",
}


@dataclass(frozen=True, eq=False)
class ClassicFit:
    space: Space
    function: AdditiveFunction
    notes: tuple[str, ...]
    error: float
    level: float
    """The first stage's cost up to which a fit counts as optimal."""


class Classic:
    def __init__(
        self,
        training: TrainingSet,
        declaration: ModelDeclaration,
        settings: Settings,
        most_programs: int | None = None,
    ) -> None:
        """`most_programs` limits the search for the peaks of free criteria."""
        self.settings, self.objective = settings, declaration.objective
        self._notes = [f"objective {self.objective}: {_MEANINGS[self.objective]}"]
        is_gap, separates = self.objective == "gap", training.stated.separates
        self.epsilon = None if is_gap else declaration.epsilon
        if not is_gap and self.epsilon is None:
            self.epsilon = min(_EPSILON, _CHAIN_SHARE / (training.depth or 1))
            self._notes.append(f"epsilon = {self.epsilon:.3g} by default")
        space = Space.of(training, declaration.shapes)
        self.most_programs = most_programs or affordable_programs(space)
        self._shapes = declaration.shapes
        self._formulate(space)
        if is_gap and not separates:
            self._notes.append("no statement bounds the gap, so any fit that meets all is optimal")
            if self._first.values is None:
                # Ties can leave no weight to the criteria that vary. The others then take it.
                self._formulate(Space.of(training, self._shapes, weighs_constants=True))
        found = self._may_lack_room and room(self.space, np.zeros(self.space.size), settings)
        if found and found[0] is not self.space:
            self._formulate(found[0])

    def fit(self) -> ClassicFit | None:
        """None if no function of this shape can meet the statements."""
        first, is_gap = self._first, self.objective == "gap"
        if first.objective is None or (is_gap and -first.objective <= TIE):
            return None
        x = smoothest(self.space, self._program, first, self._tie_break, self.settings)
        cost = self._program.objective(x)
        error = 0.0 if is_gap else round(cost / self.space.span(x), 10)
        among = "all optimal fits" + " with these peaks and troughs" * self.has_peaks
        lines = "equal straight lines"
        if self.space.rules:
            lines = "straight lines with weights in the middle of what the rules allow"
        notes = tuple(map(MethodNote, (*self._notes, f"of {among}, the one nearest to {lines}")))
        level = (cost if is_gap else error) + ROOM * abs(cost) + TIE
        return ClassicFit(self.space, self.space.function(x), notes, error, level)

    def program(self, title: str = "uta", *comments: str) -> Program:
        """The first stage, with any peaks placed. It minimises the error or maximises the gap."""
        program = replace(self._program, title=title, comments=comments)
        is_gap = self.objective == "gap"
        return replace(program, cost=0.0 - program.cost, maximise=True) if is_gap else program

    def second_stage(self, optimum: float, excess: float) -> Program:
        """The choice among the fits within `excess` of the optimum of `program()`, as a program."""
        cost, level = (
            self._program.cost,
            (-optimum if self.objective == "gap" else optimum) + excess,
        )
        row = Block("optimal", 1, lambda: ["cost"]), Sparse.from_dense(cost[None])
        within = self._program.with_rows(*row, -np.inf, level)
        return self._tie_break.added_to(replace(within, cost=np.zeros(len(cost))), 1.0)

    def _formulate(self, space: Space) -> None:
        self.space = space
        vars(self).pop("_first", None)
        epsilon = _EPSILON if self.epsilon is None else self.epsilon
        self.stage = stage = first_stage(space, self.objective, epsilon)
        # Widening a gap between alternatives fills the bounds on the spans by itself.
        widens = self.objective == "gap" and space.training.stated.separates
        self.has_peaks = space.has_free and not widens
        row = stage.total
        if self.has_peaks:
            limits = self.settings, self.most_programs
            stage, row = fair_normalisation(space, stage, self._shapes, *limits)
        self._program, self._tie_break = stage.normalised(row), TieBreak.of(space, stage, row)

    @property
    def _may_lack_room(self) -> bool:
        """Whether a strict rule's margin could be all that keeps the statements from holding."""
        rules = self.space.rules
        if not rules.margins.any():
            return False
        x, cost, is_gap = self._first.values, self._first.objective, self.objective == "gap"
        if x is None or cost is None or is_gap:
            return cost is None or -cost <= TIE
        leads = rules.rows @ self.space.weight_rows @ x[: self.space.size]
        return cost > ROOM and bool((leads < rules.margins / 2).any())

    @cached_property
    def _first(self) -> Solution:
        scale = _SMALL_GAP if self.objective == "gap" else SMALL_ERROR
        return solution_of(self._program, self.settings, scale=scale, precision=_PRECISION)
