"""The state of many chains on a face, and the density that all their moves share.

Given the mixes and cells, the rows are linear in the top coordinates. So a chain keeps each varying
weight's column of that system, and the rows' values. Arrays have the chains on their last axis.
"""

import math

import numpy as np

from prefdsl.compiler.models.stated.face import Face
from prefdsl.ir.arrays import Bools, Floats

_STEEPENING = 0.25
_HAIR = 1e-14
"""With levels unknown, a row may be exactly 0. A weak one then holds, and a strict one fails."""


class State:
    def __init__(self, face: Face, excused: Bools, count: int) -> None:
        """`excused` has a row for each repair, which marks the soft rows that it drops."""
        region = face.region
        self.face, self.count, self.generator = face, count, np.random.default_rng(0)
        self.hardness = 0.0
        """How fast the density falls outside the repairs. Inside them it changes nothing."""
        self._required = (~excused).astype(np.float32)
        self.varying = sorted(
            {s.weight for s in region.simplices} | {c.weight for c in region.cells}
        )
        """The weights whose column depends on a mix or a cell."""
        self.shares = np.repeat(face.shares[:, None], count, axis=1)
        self.features = [
            cell.features(own) for cell, own in zip(region.cells, self.shares, strict=True)
        ]
        self.offsets = np.zeros((len(region.matrix), 1))
        self.offsets[: face.soft.stop, 0] = np.where(region.strict, -1, 1)[: face.soft.stop] * _HAIR
        self.offsets[: np.count_nonzero(face.is_live[: region.top])] = 0
        self.place(np.repeat(face.start[:, None], count, axis=1))

    def place(self, coordinates: Floats) -> None:
        region = self.face.region
        self.top, self.mixes = coordinates[: region.top].copy(), np.ones_like(coordinates)
        self.mixes[~self.face.is_live] = 0
        self.columns = np.zeros((len(self.varying), len(region.matrix), self.count))
        for simplex in region.simplices:
            mix = coordinates[simplex.columns]
            self.mixes[simplex.columns] = mix = mix / mix.sum(axis=0)
            self.column(simplex.weight)[:] += region.matrix[:, simplex.columns] @ mix
        for cell, features in zip(region.cells, self.features, strict=True):
            values = (features * self.mixes[cell.runs.columns]).sum(axis=0)
            self.column(cell.weight)[:] += np.outer(cell.loads, values)
        self.forms = self.gains(self.top) + self.offsets

    @property
    def coordinates(self) -> Floats:
        return np.asarray(self.mixes * self.top[self.face.region.owners])

    def column(self, weight: int) -> Floats:
        return np.asarray(self.columns[self.varying.index(weight)])

    def gains(self, tops: Floats) -> Floats:
        """What the rows gain from a change of the top coordinates in each chain."""
        gains = self.face.region.matrix[:, : len(tops)] @ tops
        if self.varying:
            gains += np.einsum("vrc,vc->rc", self.columns, tops[self.varying])
        return gains

    def rates(self, directions: Floats, rows: slice = slice(None)) -> Floats:
        """The same for directions that all chains share, as (directions, rows, chains or 1)."""
        rates = (directions @ self.face.region.matrix[rows, : len(self.top)].T)[:, :, None]
        if self.varying:
            rates = rates + np.tensordot(directions[:, self.varying], self.columns[:, rows], 1)
        return rates

    @property
    def is_uniform(self) -> bool:
        """Whether the top coordinates are, given the rest."""
        return bool(self.face.bounded == self.face.factors.stop)

    def log_density(self, forms: Floats) -> Floats:
        """Of the top coordinates."""
        face = self.face
        height = face.powers.astype(forms.dtype) @ np.log(forms[face.factors])
        if face.soft.start < face.soft.stop:
            height -= self.penalties(forms)
        return height

    def penalties(self, forms: Floats) -> Floats:
        """For the soft rows that are broken, though the nearest repair keeps them.

        A power law draws the chains toward a small repair, and yet lets them cross to another.
        """
        breaches = np.maximum(-forms[self.face.soft], 0) * math.exp(self.hardness)
        nearest = (self._required @ np.log1p(breaches)).min(axis=0)
        return np.asarray((1 + _STEEPENING * self.hardness) * nearest)

    def is_inside(self, forms: Floats) -> Bools:
        return np.asarray((forms[: self.face.bounded] > 0).all(axis=0))
