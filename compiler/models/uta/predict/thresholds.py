"""A class with no example, which the margins of its neighbours would squeeze to nothing."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.uta.training import TrainingSet


def with_room_for_empty_classes(
    function: AdditiveFunction, training: TrainingSet
) -> AdditiveFunction:
    """Spread the thresholds around a class of no width between the nearest examples, if they can.

    The worst class has no width if its threshold is 0 or less, and the best if it is 1 or more.
    """
    cuts, others = np.array(function.cuts), training.others
    if not len(cuts):
        return function
    runs = np.split(np.arange(len(cuts)), np.flatnonzero(np.diff(np.clip(cuts, 0, 1)) > TIE) + 1)
    for run in (run for run in runs if len(run) > 1 or not TIE < cuts[run[0]] < 1 - TIE):
        rows = others.take(np.isin(others.threshold, run))
        scores = function.scores(training.spec.points.take(training.source[rows.points[:, 0]]))
        low = scores[rows.strict].max(initial=cuts[: run[0]].max(initial=0.0))
        high = scores[~rows.strict].min(initial=cuts[run[-1] + 1 :].min(initial=1.0))
        if high - low > 4 * TIE * len(run):
            cuts[run] = np.linspace(low, high, len(run) + 2)[1:-1]
    return replace(function, cuts=tuple(cuts.tolist()))
