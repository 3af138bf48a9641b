"""A lower bound on the weight of any set that meets every core.

Put a price y ≥ 0 on each core. Such a set then weighs at least Σy, less what the prices overdraw
on each condition. That holds for any prices, so they need not be optimal: a few primal-dual steps
on the covering LP improve them, each time from where the last call stopped.
"""

import numpy as np

from prefdsl.compiler.numerics.masks import flag_rows
from prefdsl.ir.arrays import Floats, Ints

_CORES = 400
_STEPS = 30
_GRAIN = 1024
"""Prices are whole multiples of its inverse, so the bound is free of rounding."""


class Relaxation:
    def __init__(self, weights: Ints) -> None:
        self._weights = weights.astype(np.float64)
        self._prices: dict[int, float] = {}
        self.shares = np.zeros(len(weights))
        """How much of each condition the LP gives up."""

    def bound(self, cores: list[int], *, thoroughly: bool = False) -> tuple[float, Floats]:
        """The bound, and what giving up each condition adds to it. No core may be empty."""
        cores = cores[:_CORES]
        members = flag_rows(cores, len(self._weights))
        live = np.flatnonzero(members.any(axis=0))
        covers, weights = members[:, live].astype(np.float64), self._weights[live]
        price_steps, share_steps = 0.5 / covers.sum(axis=1), 2 / covers.sum(axis=0)
        prices = np.array([self._prices.get(core, 0.0) for core in cores])
        shares = self.shares[live]
        for _ in range(_STEPS * (4 if thoroughly else 1)):
            moved = np.maximum(shares + share_steps * (prices @ covers - weights), 0)
            prices = np.maximum(prices + price_steps * (1 - covers @ (2 * moved - shares)), 0)
            shares = moved
        self._prices = dict(zip(cores, prices.tolist(), strict=True))
        self.shares[live] = shares
        prices = np.rint(prices * _GRAIN) / _GRAIN
        surplus = self._weights.copy()
        surplus[live] -= prices @ covers
        return float(prices.sum() + np.minimum(surplus, 0).sum()), np.maximum(surplus, 0)
