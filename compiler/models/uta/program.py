"""The programs of `uta`: one under `predict`, and two stages under a classic objective."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Block, Program
from prefdsl.compiler.families.features import Family
from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.models.programs import Estimate, FitPrograms, Ranges, Solve, extreme, optimum
from prefdsl.compiler.models.uta.model import UtaModel
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.criteria import Points

_ACCURACY = 1e-3
_ROOMS = (1e-7, 1e-9), (3e-5, 1e-7)
"""How far a cost may pass the optimum, as a share and an amount: the least and the most."""


class UtaPrograms(FitPrograms):
    model: UtaModel

    @property
    def family(self) -> Family:
        return self.model._robust().family

    def whole(self) -> Program:
        return self.model.program(None)

    def scoring(self, points: Points) -> Program:
        raise NotImplementedError

    def estimates(self, solve: Solve) -> list[Estimate]:
        model = self.model
        if model.declaration.objective == "predict":
            return [_estimate(model._fitted.space.function(optimum(self.whole(), solve)))]
        classic = model._classic
        first = classic.problem.program(self.title)
        values = optimum(first, solve)
        least = first.objective(values)
        second = replace(classic.problem, hessian=classic._tie_break()).program(self.title)
        functions = [
            classic.space.function(optimum(_near(second, least, *room), solve)) for room in _ROOMS
        ]
        optima = {"gap": -least} if classic.objective == "gap" else {"error": least}
        return [replace(_estimate(function), optima=optima) for function in functions]

    def ranges(self, solve: Solve) -> Ranges | None:
        """Over the optima of the first stage."""
        if self.model.declaration.objective == "predict":
            return None
        classic = self.model._classic
        first = classic.problem.program(self.title)
        optima = _near(first, first.objective(optimum(first, solve)), *_ROOMS[0])
        names = [criterion.name for criterion in classic.space.basis.criteria]
        ends = [
            [
                classic.space.function(extreme(optima, side * row, solve)).weights()[name]
                for side in (1, -1)
            ]
            for name, row in zip(names, classic.stage.weights, strict=True)
        ]
        return Ranges(names, np.array(ends), _ACCURACY, is_inner=classic.space.has_free)


def _near(program: Program, least: float, share: float, amount: float) -> Program:
    """With its linear cost held near the least, and no longer in the objective."""
    row = Block("optimal", 1, lambda: ["cost"]), Sparse.from_dense(program.cost[None])
    held = program.with_rows(*row, -np.inf, least + share * abs(least) + amount)
    return replace(held, cost=np.zeros_like(program.cost))


def _estimate(function: AdditiveFunction) -> Estimate:
    return Estimate(function.scores, function.weights(), np.array(function.cuts), spread=1.0)
