"""Sign tests at the frontier's vertices: which of them a point meeting some conditions can use.

A point of the frontier is a convex combination of vertices. So a condition that none of them makes
positive leaves only those that make it 0, and a matrix game tests the convex hull of the rest.
"""

from functools import cached_property

import numpy as np

from prefdsl.compiler.models.rescale.frontier import Frontier
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.ir.arrays import Bools, Floats


class Vertices:
    """Tables have a row for each condition and a column for each vertex. Sets are flags."""

    def __init__(
        self,
        frontier: Frontier,
        asked: Polyhedron,
        strict: Bools,
        among: Bools | slice = slice(None),
    ) -> None:
        """Only the vertices `among` these may be asked about."""
        self._frontier, self.asked, self.strict = frontier, asked, strict
        self.signs = np.zeros((len(strict), len(frontier)), dtype=np.int64)
        self.signs[:, among] = frontier.signs(asked, np.arange(len(frontier))[among])
        self.in_core = np.zeros(len(strict), dtype=bool)
        """The conditions that have served to rule vertices out."""

    @cached_property
    def highs(self) -> Floats:
        """The conditions' values, or more."""
        values, errors = self._frontier.values(self.asked, np.arange(self.signs.shape[1]))
        return np.where(self.signs == 0, 0, values + errors)

    def narrowed(self, members: Bools) -> Bools:
        """Those that a point meeting the conditions can combine, by the signs alone."""
        while members.any():
            signs = self.signs[:, members]
            highest = signs.max(axis=1)
            failed = highest < self.strict
            binding = failed if failed.any() else (highest == 0) & (signs < 0).any(axis=1)
            if not binding.any():
                break
            self.in_core[binding.argmax()] = True
            members = members & (self.signs[binding.argmax()] == 0) & ~failed.any()
        return members

    def crossing(self, members: Bools) -> Bools:
        """The conditions that one of these breaks. After `narrowed`, others hold between them."""
        return np.asarray((self.signs[:, members] < 0).any(axis=1))

    def hull_misses(self, members: Bools) -> bool:
        """Do floats prove that their convex hull misses the conditions?"""
        crossing = np.flatnonzero(self.crossing(members))
        if len(crossing) < 2:
            return False
        highs = np.vstack([self.highs[np.ix_(crossing, members)], np.ones(members.sum())])
        _, (core,) = games.play(highs[None], np.append(self.strict[crossing], True))
        self.in_core[crossing[core[:-1]]] = True
        return bool(core.any())
