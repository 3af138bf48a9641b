"""A quick guess at which statements are the mistakes. It proves nothing."""

import numpy as np

from prefdsl.compiler.models.feasibility.system import System
from prefdsl.ir.arrays import Floats

_STEPS = 600


def slacks_of_a_good_fit(system: System) -> Floats:
    """Each row's slack under a function that breaks few rows.

    It descends a count of broken rows that is smooth at first and sharpens step by step.
    """
    features = system.features
    rows = system.rows.over(features.floats)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    weights, drift = np.zeros(features.width), np.zeros(features.width)
    best, fewest = np.zeros(len(rows)), len(rows) + 1
    for width in np.geomspace(0.3, 0.002, _STEPS).tolist():
        system.settings.check_time()
        slacks = rows @ weights
        if (broken := np.count_nonzero(slacks <= 0)) < fewest:
            best, fewest = slacks, int(broken)
        pull = (1 - np.tanh(slacks / width) ** 2) @ rows
        pull -= (pull @ weights) * weights
        pull[(weights == 0) & (pull * features.directions < 0)] = 0
        drift = 0.7 * drift + pull / (np.linalg.norm(pull) or 1.0)
        weights += 0.2 * width * drift
        weights[weights * features.directions < 0] = 0
        weights /= np.linalg.norm(weights) or 1.0
    return best
