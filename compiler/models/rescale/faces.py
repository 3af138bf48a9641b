"""The face lattice of a complete frontier, enumerated from the top down by vertex incidences.

A face is a row of flags for its vertices. It is named by the facts that hold all over it: row i is
tight, then w_j ≥ 0, then w_j ≤ 0. It lies on the frontier when a conic combination of its tight
rows has the sign of every coordinate that is not 0. If none has, the Farkas certificate names facts
of which any such face within it has one more.
"""

from collections.abc import Callable

import numpy as np

from prefdsl.compiler.models.rescale.frontier import Frontier
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.numbers import integers, rounding
from prefdsl.compiler.numerics.exact.polyhedron import Feasible
from prefdsl.compiler.numerics.exact.simplex import Tableaus, batches
from prefdsl.compiler.numerics.masks import flag_rows, row_masks
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Ints

_MOST_BITS = 1_000_000_000
"""Faces tried, times vertices."""
_MOST_FLAGS = 100_000_000
"""In a table of the largest faces against the vertices, or against each other."""


class Faces:
    def __init__(self, frontier: Frontier, settings: Settings) -> None:
        self.frontier, self.settings = frontier, settings
        polyhedron, vertices = frontier.polyhedron, np.arange(len(frontier))
        axes = polyhedron.alike(integers(np.eye(len(polyhedron.signs), dtype=np.int64)))
        tight, sides = frontier.signs(polyhedron, vertices) == 0, frontier.signs(axes, vertices)
        self.rows = polyhedron.take(tight.any(axis=1))
        """Those that are tight somewhere."""
        self._facts = np.vstack([tight[tight.any(axis=1)], sides >= 0, sides <= 0])
        self._planes = np.vstack([self._facts[: len(self.rows)], sides == 0])
        self._branchings: dict[bytes, Bools | None] = {}

    def common(self, faces: Bools) -> tuple[Bools, Ints]:
        """The rows that are tight all over each face, and the side of 0 of each coordinate."""
        tight, rising, falling = self._split(_covers(self._facts, faces).T)
        return tight, rising.astype(np.int64) - falling

    def subfaces(self, face: Bools) -> Bools | None:
        """None if its inside is rescale-optimal; else smaller faces that hold all such points."""
        facts = np.asarray(self._facts[:, face].all(axis=1))
        further = self._further(facts)
        return None if further is None else np.asarray(face & self._facts[further & ~facts])

    def largest(self, most: int) -> Bools | None:
        """None if over `most` faces must be tried, or they would take too much memory.

        The inside of such a face is rescale-optimal, and not only a limit of points that are.
        """
        found = np.zeros((0, len(self._facts)), dtype=bool)

        def smaller(faces: Bools) -> Bools:
            nonlocal found
            facts = _covers(self._facts, faces).T
            is_new = ~_covers(facts, found).any(axis=1)
            faces, facts = faces[is_new], facts[is_new]
            is_on, further = self._play(facts)
            found = np.vstack([found, facts[is_on]])
            face, fact = np.nonzero(further & ~facts & ~is_on[:, None])
            return np.asarray(faces[face] & self._facts[fact])

        count = len(self.frontier)
        tried = self._descend(np.ones((1, count), dtype=bool), smaller, most)
        if tried is None or len(found) * max(count, len(found)) > _MOST_FLAGS:
            return None
        return _covers(self._facts.T, found[_covers(found, found).sum(axis=1) == 1]).T

    def every(self, most: int) -> Bools | None:
        """None if there are over `most`."""

        def smaller(faces: Bools) -> Bools:
            return np.asarray(faces[:, None] & self._planes).reshape(-1, faces.shape[1])

        largest = self.largest(most)
        masks = None if largest is None else self._descend(largest, smaller, most)
        return None if masks is None else flag_rows(masks, len(self.frontier))

    def _descend(
        self, faces: Bools, smaller: Callable[[Bools], Bools], most: int
    ) -> list[int] | None:
        """These faces, and each one that repeated steps of `smaller` reach, as bit masks."""
        seen = dict.fromkeys(row_masks(faces))
        done, count = 0, faces.shape[1]
        while done < len(seen):
            level, done = list(seen)[done:], len(seen)
            for batch in batches(len(level), self.rows.rows.size + count):
                self.settings.step("faces", len(seen))
                within = smaller(flag_rows(level[batch], count))
                seen.update(dict.fromkeys(row_masks(within[within.any(axis=1)])))
                if len(seen) > min(most, _MOST_BITS // count):
                    return None
        return list(seen)

    def _split(self, facts: Bools) -> list[Bools]:
        return np.split(facts, [len(self.rows), len(self.rows) + len(self.rows.signs)], axis=-1)

    def _further(self, facts: Bools) -> Bools | None:
        if (key := facts.tobytes()) not in self._branchings:
            self._branchings[key] = self._play_exactly(facts)
        return self._branchings[key]

    def _play_exactly(self, facts: Bools) -> Bools | None:
        """The facts to branch on, in integers; None if the face's inside is rescale-optimal."""
        tight, rising, falling = self._split(facts)
        if (straddled := _first(~rising & ~falling)).any():
            return np.concatenate([tight & False, straddled, straddled])
        sides = rising.astype(np.int64) - falling
        # The combination must not push a weight off 0, to a side that its direction allows.
        wanted = np.where(sides, sides, -self.rows.signs)
        is_down, coordinate = np.nonzero([wanted >= 0, wanted <= 0])
        signed = self.rows.rows.T[coordinate] * (1 - 2 * is_down)[:, None]
        outcome = games.solved_exactly(signed[:, tight], sides[coordinate] != 0)
        if isinstance(outcome, Feasible):
            return None
        zeroed = np.isin(np.arange(len(sides)), coordinate[outcome.rows])
        return np.concatenate([outcome.multipliers @ signed[outcome.rows] > 0, zeroed, zeroed])

    def _play(self, facts: Bools) -> tuple[Bools, Bools]:
        """Which faces lie on the frontier, and for each other one the facts to branch on."""
        tight, rising, falling = self._split(facts)
        sides = rising.astype(np.int64) - falling
        signed, strict = self.rows.balanced[0].T * sides[:, :, None], sides != 0
        matrices = signed * tight[:, None]
        tableaus = Tableaus.of(games.inflated(matrices), strict * 1.0, 1)
        strategies, multipliers = games.proposals(tableaus)
        won, lost = games.certain_outcomes(matrices, strict, strategies, multipliers)
        shares = games.cleaned(multipliers * strict)[:, None]
        helps = ~(shares @ (signed + rounding(sides.shape[1]) * np.abs(signed)) <= 0)[:, 0]
        straddled = ~rising & ~falling
        zeroed = np.where(won[:, None], _first(straddled), shares[:, 0] > 0)
        is_on = won & ~straddled.any(axis=1)
        further = np.hstack([helps & ~won[:, None], zeroed, zeroed])
        for face in np.flatnonzero(won == lost):
            exact = self._further(facts[face])
            is_on[face], further[face] = exact is None, False if exact is None else exact
        return is_on, further


def _covers(sets: Bools, subsets: Bools) -> Bools:
    """[i, j]: set i holds all of subset j."""
    return np.asarray((~sets).astype(np.float32) @ subsets.T.astype(np.float32) == 0)


def _first(flags: Bools) -> Bools:
    return np.asarray(flags & (flags.cumsum(axis=-1) == 1))
