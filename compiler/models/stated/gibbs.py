"""Metropolis within Gibbs: the weights given the shapes, and each shape given the weights.

The first is coordinate hit-and-run. The second redraws a part of one mix, or one unknown cell, from
the prior, which takes long steps wherever the statements leave room. A tie would refuse every such
step, so the weights then move along fixed `pivots` until the ties hold again.
"""

import numpy as np

from prefdsl.compiler.models.stated.region import Simplex
from prefdsl.compiler.models.stated.state import State
from prefdsl.compiler.numerics.coordinate_walk import WINDOW, rounded_directions, sweep
from prefdsl.ir.arrays import Bools, Floats, Ints

_SINGULAR = 1e-7
_TIE_ERROR = 1e-13
_MOST_PARTS = 8
_MOST_SWEEPS = 4
_WHOLE_CELL = 0.4
"""The share of a cell's moves that can reach all of it. A short one seldom changes a level."""
_FEW_TAKEN, _MANY_TAKEN = 0.2, 0.6
"""Outside these shares of accepted moves, a move's size is halved or doubled."""


class Gibbs:
    def __init__(self, state: State) -> None:
        self._state, self._face, self._region = state, state.face, state.face.region
        self._basis = self._face.moves(self._region.top)
        self._ties: int = self._face.ties.stop - self._face.ties.start
        self._simplices = [each for each in self._region.simplices if len(each.columns) > 1]
        moves = len(self._simplices) + len(self._region.cells)
        self._parts, self._taken = np.ones(moves, dtype=np.int64), np.full(moves, _MANY_TAKEN)
        self.adapt()
        self.keeps_ties = not self._ties or self._can_pivot()
        """If not, it leaves alone the weights, and the mixes that the ties speak of."""

    @property
    def work(self) -> int:
        """About the nanoseconds that a step takes for one chain."""
        return self._redraw_work + self._sweeps * self._sweep_work

    @property
    def _redraw_work(self) -> int:
        each = (100 + 5 * len(self._region.matrix)) * (1 + self._ties)
        return 25 * (self._region.width - self._region.top) + int(self._parts.sum()) * each

    @property
    def _sweep_work(self) -> int:
        rows = len(self._region.matrix) * (1 + bool(self._state.varying) + self._ties)
        return 100 + len(self._directions) * (50 + rows)

    @property
    def _sweeps(self) -> int:
        """The weights decide most, so they move more often where that costs little."""
        return min(1 + self._redraw_work // (2 * self._sweep_work), _MOST_SWEEPS)

    def adapt(self) -> None:
        """Fit the moves to where the chains are now."""
        state, bounded = self._state, self._face.bounded
        rows = self._region.matrix[:, : self._region.top].copy()
        rows[:, state.varying] += state.columns.mean(axis=2).T
        metric = rows[:bounded] / state.forms[:bounded].mean(axis=1, keepdims=True)
        scales = np.where(self._face.is_live[: len(state.top)], state.top.mean(axis=1), 1)
        self._directions = rounded_directions(metric, self._basis, scales)
        pivots = rows[self._face.ties] @ self._directions.T @ self._directions
        self._pivots = pivots / np.maximum(np.linalg.norm(pivots, axis=1, keepdims=True), _SINGULAR)
        live = np.count_nonzero(self._face.is_live[: len(state.top)])
        self._widths = WINDOW / np.linalg.norm(self._directions @ metric[:live].T, axis=1)
        self._parts[self._taken < _FEW_TAKEN] *= 2
        self._parts[self._taken > _MANY_TAKEN] //= 2
        np.clip(self._parts, 1, _MOST_PARTS, out=self._parts)

    @np.errstate(all="ignore")
    def step(self) -> None:
        for index, simplex in enumerate(self._simplices):
            if self.keeps_ties or not self._region.matrix[self._face.ties, simplex.columns].any():
                order = self._state.generator.permutation(len(simplex.columns))
                parts = np.array_split(order, min(self._parts[index], len(order)))
                self._taken[index] = np.mean([self._redraw_mix(simplex, part) for part in parts])
        for cell, index in enumerate(range(len(self._simplices), len(self._parts))):
            self._taken[index] = self._redraw_cell(cell, 1 / self._parts[index])
        if self.keeps_ties and self._basis.shape[1] > self._ties:
            for _ in range(self._sweeps):
                self._move_top()

    def _move_top(self) -> None:
        state, face = self._state, self._face
        rates = state.rates(self._directions)
        if self._ties:
            pivot_rates = state.rates(self._pivots)
            offsets = np.linalg.solve(pivot_rates[:, face.ties].T, rates[:, face.ties].T).T
            rates -= np.einsum("dpc,prc->drc", offsets, pivot_rates)
        steps = sweep(
            state.forms[: face.ties.start].astype(np.float32),
            rates[:, : face.ties.start].astype(np.float32),
            state.generator,
            bounded=face.bounded,
            log_density=None if state.is_uniform else state.log_density,
            widths=self._widths if self._ties else None,
        )
        top = state.top + self._directions.T @ steps
        if self._ties:
            top -= self._pivots.T @ np.einsum("dpc,dc->pc", offsets, steps)
        forms = state.gains(top) + state.offsets
        is_taken = self._holds(forms)
        np.copyto(state.top, top, where=is_taken)
        np.copyto(state.forms, forms, where=is_taken)

    def _redraw_mix(self, simplex: Simplex, part: Ints) -> float:
        """A Dirichlet vector is independent gamma variables over their sum, some redrawn here."""
        state, columns = self._state, simplex.columns
        sizes, old = self._region.concentrations[columns], state.mixes[columns]
        new = old.copy()
        if len(part) < len(columns):
            new *= state.generator.standard_gamma(sizes.sum(), state.count)
        new[part] = state.generator.standard_gamma(sizes[part, None], (len(part), state.count))
        new /= new.sum(axis=0)
        moved = np.zeros_like(state.mixes) if self._region.cells else state.mixes[:0]
        change = self._region.matrix[:, columns] @ (new - old)
        for cell, features in zip(self._region.cells, state.features, strict=True):
            if cell.weight == simplex.weight:
                moved[columns] = new - old
                change += np.outer(cell.loads, (features * moved[cell.runs.columns]).sum(axis=0))
        is_taken = self._try(simplex.weight, change)
        state.mixes[columns] = np.where(is_taken, new, old)
        return float(is_taken.mean())

    def _redraw_cell(self, index: int, reach: float) -> float:
        state, cell = self._state, self._region.cells[index]
        reach = 1 if state.generator.random() < _WHOLE_CELL else reach
        shares = (state.shares[index] + reach * (state.generator.random(state.count) - 0.5)) % 1
        features = cell.features(shares)
        gains = ((features - state.features[index]) * state.mixes[cell.runs.columns]).sum(axis=0)
        is_taken = self._try(cell.weight, np.outer(cell.loads, gains))
        np.copyto(state.shares[index], shares, where=is_taken)
        np.copyto(state.features[index], features, where=is_taken)
        return float(is_taken.mean())

    def _try(self, weight: int, change: Floats) -> Bools:
        """Add to a weight's column of the rows, in the chains where Metropolis's rule takes it."""
        state, ties, top = self._state, self._face.ties, self._state.top
        forms, gain = state.forms + change * top[weight], np.zeros(state.count)
        if self._ties and self.keeps_ties:
            before = state.rates(self._pivots, ties).T
            after = before + change[ties].T[:, :, None] * self._pivots[:, weight]
            # The density on the ties, seen from the mixes, has this Jacobian below the line.
            signs, size = np.linalg.slogdet(after)
            after[signs == 0] = np.eye(self._ties)
            gain = np.where(signs == 0, -np.inf, np.linalg.slogdet(before)[1] - size)
            shift = -self._pivots.T @ np.linalg.solve(after, forms[ties].T[:, :, None])[:, :, 0].T
            forms += state.gains(shift) + change * shift[weight]
            top = top + shift
        if not state.is_uniform:
            gain += state.log_density(forms) - state.log_density(state.forms)
        is_taken = self._holds(forms)
        if gain.any():
            is_taken &= gain + state.generator.standard_exponential(state.count) > 0
        state.column(weight)[:] += change * is_taken
        state.forms = np.where(is_taken, forms, state.forms)
        state.top = np.where(is_taken, top, state.top)
        return is_taken

    def _holds(self, forms: Floats) -> Bools:
        is_tied = (np.abs(forms[self._face.ties]) < _TIE_ERROR).all(axis=0)
        return np.asarray(self._state.is_inside(forms) & is_tied)

    def _can_pivot(self) -> bool:
        """Whether the weights can mend any small change in the ties."""
        rates = self._state.rates(self._pivots, self._face.ties)[:, :, 0]
        return bool(np.linalg.svdvals(rates).min() > _SINGULAR)
