"""Coordinate hit-and-run on all the coordinates at once, in which the statements are linear.

It costs more than a Gibbs step, but follows a thin set or a tie whatever its direction. A mix with
concentrations α, times its weight w, has the density Π z^(α − 1) / w^(Σα − 1).
"""

import numpy as np

from prefdsl.compiler.models.stated.state import State
from prefdsl.compiler.numerics.coordinate_walk import WINDOW, rounded_directions, sweep
from prefdsl.compiler.settings import check_time
from prefdsl.ir.arrays import Floats

_AT_ONCE = 32
"""Directions in a sweep, after which the rows' values are worked out afresh."""


class Joint:
    def __init__(self, state: State) -> None:
        self._state, self._face, region = state, state.face, state.face.region
        self._region, self._basis = region, self._face.moves(region.width)
        self._live = np.flatnonzero(self._face.is_live)
        self._mixed = self._live[self._live >= region.top]
        powers = np.where(np.arange(region.width) < region.top, 0, region.concentrations - 1)
        for simplex in region.simplices:
            powers[simplex.weight] -= region.concentrations[simplex.columns].sum() - 1
        # The forms are the live mixes, and then the rows, which start with the live top.
        powers = powers[np.append(self._mixed, self._live[self._live < region.top])]
        self._curved = np.flatnonzero(powers)
        self._powers = powers[self._curved].astype(np.float32)
        self.adapt()

    @property
    def work(self) -> int:
        forms = len(self._mixed) + len(self._region.matrix) * (1 + 3 * bool(self._region.cells))
        return len(self._directions) * (100 + forms + len(self._curved))

    def adapt(self) -> None:
        state, region, mixed = self._state, self._region, self._mixed
        means = np.where(self._face.is_live, state.coordinates.mean(axis=1), 1)
        logs = np.diag(1 / means)
        # The curvature of the prior: a mix's coordinates move apart, or the top does.
        apart = (logs[mixed] - logs[region.owners[mixed]]) * region.concentrations[
            mixed, None
        ] ** 0.5
        rows = region.with_cells([each.mean(axis=1) for each in state.features])
        bounds = (rows / state.forms.mean(axis=1, keepdims=True).clip(1e-300))[: self._face.bounded]
        self._directions = rounded_directions(np.vstack([apart, bounds]), self._basis, means)
        counts = np.bincount(region.owners[self._live], minlength=region.width)
        prior = np.vstack([apart, (logs * counts[:, None] ** 0.5)[: region.top]])
        self._widths = WINDOW / np.linalg.norm(self._directions @ prior.T, axis=1)

    def step(self) -> None:
        state, mixed = self._state, self._mixed
        coordinates, bounded = state.coordinates, len(mixed) + self._face.bounded
        forms = self._forms(coordinates) + np.pad(state.offsets, ((len(mixed), 0), (0, 0)))
        for start in range(0, len(self._directions), _AT_ONCE):
            check_time()
            directions = self._directions[start : start + _AT_ONCE]
            steps = sweep(
                forms.astype(np.float32),
                self._forms(directions[:, :, None]).astype(np.float32),
                state.generator,
                bounded=bounded,
                log_density=self._log_density,
                widths=self._widths[start : start + _AT_ONCE],
            )
            moves = directions.T @ steps
            moved = forms + self._forms(moves)
            is_taken = (moved[:bounded] > 0).all(axis=0)
            np.copyto(forms, moved, where=is_taken)
            np.add(coordinates, moves, out=coordinates, where=is_taken)
        state.place(coordinates)

    def _forms(self, coordinates: Floats) -> Floats:
        """Of arrays that end with the axes (coordinates, chains or 1)."""
        rows, mixed = self._region.matrix @ coordinates, coordinates[..., self._mixed, :]
        if self._region.cells:
            pairs = zip(self._region.cells, self._state.features, strict=True)
            values = [(own * coordinates[..., c.runs.columns, :]).sum(axis=-2) for c, own in pairs]
            rows = rows + self._region.loads @ np.stack(values, axis=-2)
            mixed = np.broadcast_to(mixed, (*mixed.shape[:-1], rows.shape[-1]))
        return np.concatenate([mixed, rows], axis=-2)

    def _log_density(self, forms: Floats) -> Floats:
        height = self._powers @ np.log(forms[self._curved])
        if not self._state.is_uniform:
            height += self._state.log_density(forms[len(self._mixed) :])
        return np.asarray(height)
