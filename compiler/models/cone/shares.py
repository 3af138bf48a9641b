"""A linear function's weights as shares: each criterion's gain over its range, of the total."""

import math
from collections.abc import Mapping

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.ir.points import Points


class LinearShares:
    def __init__(self, family: LinearFamily) -> None:
        self.family = family
        most = max(2, *(len(each.levels) for each in family.criteria))
        stops = [
            np.resize(range(len(each.levels)) or (each.low, each.high), most)
            for each in family.criteria
        ]
        self._stops = family.floats(Points(np.column_stack(stops).astype(np.float64)))
        """Features among which each marginal has its lowest and its highest value."""

    def __call__(self, weights: Mapping[str, float]) -> tuple[dict[str, float], float]:
        """The shares, and the total."""
        family = self.family
        gains = np.ptp(family.by_criterion(self._stops * [*map(weights.get, family.names)]), axis=0)
        total = math.fsum(gains)  # whatever the order of the criteria
        shares = zip(family.criteria, (gains / (total or 1.0)).tolist(), strict=True)
        return {each.name: share for each, share in shares}, total
