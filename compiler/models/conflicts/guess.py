"""A guess at which statements are the mistakes, which bounds the size of a repair from above.

Projected gradient descent with momentum, on the unit sphere, of a sigmoid loss whose width shrinks
step by step towards the count of broken rows. It proves nothing.
"""

import numpy as np

from prefdsl.compiler.models.feasibility.system import System
from prefdsl.ir.arrays import Floats

_WIDTHS = np.geomspace(0.3, 0.002, 600)
_MOMENTUM, _STEP_SIZE = 0.7, 0.2


def slacks_of_a_good_fit(system: System) -> Floats:
    """Each row's slack under a function that breaks few rows."""
    features = system.features
    rows = system.rows.over(features.floats)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    weights, velocity = np.zeros(features.width), np.zeros(features.width)
    best, fewest = np.zeros(len(rows)), len(rows) + 1
    for width in _WIDTHS.tolist():
        system.settings.check_time()
        slacks = rows @ weights
        if (broken := np.count_nonzero(slacks <= 0)) < fewest:
            best, fewest = slacks, int(broken)
        ascent = (1 - np.tanh(slacks / width) ** 2) @ rows
        ascent -= (ascent @ weights) * weights
        ascent[(weights == 0) & (ascent * features.directions < 0)] = 0
        velocity = _MOMENTUM * velocity + ascent / (np.linalg.norm(ascent) or 1.0)
        weights += _STEP_SIZE * width * velocity
        weights[weights * features.directions < 0] = 0
        weights /= np.linalg.norm(weights) or 1.0
    return best
