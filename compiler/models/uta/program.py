"""The programs of `uta`: one under `predict`, and two stages under a classic objective."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import SolverError
from prefdsl.compiler.families.features import Family
from prefdsl.compiler.models.programs.kinds import (
    Estimate,
    FitPrograms,
    Ranges,
    with_scores,
)
from prefdsl.compiler.models.uta.model import UtaModel
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.points import Points
from prefdsl.results.base import values_outside

_ROOMS = (1e-7, 1e-9), (3e-6, 1e-8), (3e-5, 1e-7)
"""How far a cost may pass the optimum, as a share and an amount: from the least to the most."""
_RANGE_ACCURACY = 1e-3


class UtaPrograms(FitPrograms):
    model: UtaModel

    @property
    def family(self) -> Family:
        return self.model.robust().family

    def whole(self) -> Program:
        return self.model.program()

    def scoring(self, points: Points) -> Program:
        model = self.model
        if outside := values_outside(model.spec.criteria, points):
            message = f"{outside[0].criterion} of {outside[0].name} is past the program's range"
            hint = "declare a range that holds it, with `in`"
            raise InputError(Diagnostic("no-single-program", message, model.declaration.span, hint))
        program, space = self.whole(), model.space
        if not self._predicts:
            note = "This is the second stage: it picks one of the optima of the first."
            program = self._second_stages()[1][0]
            program = replace(program, comments=(*self.whole().comments[:-1], note))
        rows = space.basis.features(space.training.in_order(points))
        return with_scores(program, points, rows)

    def estimates(self) -> list[Estimate]:
        if self._predicts:
            return [self._estimate(self.optimum(self.whole()), {})]
        best, (tight, wider, widest) = self._second_stages()
        try:
            nearest = self.optimum(tight)
        except SolverError:  # CBC prints eight digits, too few to stay in so thin a set.
            nearest = self.optimum(wider)
        classic = self.model.classic
        optima = {"error": best}
        if classic.objective == "gap":
            # Where no statement bounds the gap, the program caps it.
            optima = {"gap": best} if classic.space.training.stated.separates else {}
        return [self._estimate(values, optima) for values in (nearest, self.optimum(widest))]

    def ranges(self) -> Ranges | None:
        """Over the optima of the first stage. With free criteria, their peaks are placed."""
        if self._predicts:
            return None
        classic, optima = self.model.classic, self._second_stages()[1][0]
        names = [criterion.name for criterion in classic.space.basis.criteria]

        def weight(name: str, row: Floats) -> float:
            return self.model.function_at(self.extreme(optima, row)).weights()[name]

        pairs = zip(names, classic.stage.weights, strict=True)
        ends = np.array([(weight(name, row), weight(name, -row)) for name, row in pairs])
        return Ranges(names, ends, _RANGE_ACCURACY, is_inner=classic.space.has_free)

    @property
    def _predicts(self) -> bool:
        return bool(self.model.declaration.objective == "predict")

    def _second_stages(self) -> tuple[float, list[Program]]:
        """The solver's optimum of the first stage, and the second stage with each room."""
        first, classic = self.whole(), self.model.classic
        best = self.optimal_value(first)
        rooms = (share * abs(best) + amount for share, amount in _ROOMS)
        return best, [
            replace(classic.second_stage(best, room), title=first.title) for room in rooms
        ]

    def _estimate(self, values: Floats, optima: dict[str, float]) -> Estimate:
        function = self.model.function_at(values)
        return Estimate(function.scores, function.weights(), np.array(function.cuts), 1.0, optima)
