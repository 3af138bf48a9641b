"""A class with no example, which the margins of its neighbours would squeeze to nothing."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.uta.evidence import Evidence


def with_room_for_empty_classes(function: AdditiveFunction, evidence: Evidence) -> AdditiveFunction:
    """Spread thresholds that coincide over the room between the nearest examples, if any."""
    cuts = np.array(function.cuts)
    runs = np.split(np.arange(len(cuts)), np.flatnonzero(np.diff(cuts) > TIE) + 1)
    for run in (run for run in runs if len(run) > 1):
        rows = evidence.others.take(np.isin(evidence.others.threshold, run))
        scores = function.scores(evidence.spec.points.take(evidence.source[rows.points[:, 0]]))
        low = scores[rows.strict].max(initial=cuts[: run[0]].max(initial=0.0))
        high = scores[~rows.strict].min(initial=cuts[run[-1] + 1 :].min(initial=1.0))
        if high - low > 4 * TIE * len(run):
            cuts[run] = np.linspace(low, high, len(run) + 2)[1:-1]
    return replace(function, cuts=tuple(cuts.tolist()))
