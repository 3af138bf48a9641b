"""The least and greatest weight of each criterion over all optimal fits."""

import numpy as np

from prefdsl.compiler.solvers.highs import HighsSession
from prefdsl.compiler.uta.classic.fit import Classic
from prefdsl.compiler.uta.classic.peaks import own_normalisation
from prefdsl.compiler.uta.optimum import numerical_doubt, values_of
from prefdsl.compiler.uta.space import Fitted
from prefdsl.results.fit import WeightRanges

_ROOM = 1e-7
"""The share by which the cost may pass the optimum; with none, rounding can leave no fit at all."""


def weight_ranges(classic: Classic, fitted: Fitted) -> WeightRanges:
    stage, settings = classic.stage, classic.settings
    problem = classic.problem
    optimum = problem.cost @ fitted.x + (fitted.error or 0.0)
    if classic.has_peaks:
        problem = stage.normalised(own_normalisation(classic.space, fitted.x))
        problem = problem.with_rows("span", lambda: ["weights"], -stage.total[None], -1 - _ROOM)
    program = problem.program("weight ranges")
    session = HighsSession(program, settings)
    level = optimum + _ROOM * abs(optimum) + 1e-9
    session.add_rows(program.cost[None], np.array([-np.inf]), np.array([level]))
    weights = fitted.function.weights()
    ranges: WeightRanges = dict.fromkeys(weights, (None, None))
    for done, criterion in enumerate(classic.space.basis.criteria):
        settings.step("weight ranges", done, len(weights))
        row = np.pad(stage.weights[done], (0, len(program.cost) - len(problem.cost)))
        ends = [weights[criterion.name]]
        for sign in 1, -1:
            session.set_cost(sign * row)
            if (values := values_of(session.solve(), settings)) is None:
                raise numerical_doubt("the optimal fits were lost while ranging the weights")
            ends.append(float(np.clip(row @ values, 0, 1)))
        ranges[criterion.name] = min(ends), max(ends)
    return ranges
