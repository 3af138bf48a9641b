"""The rescale-optimal set, and the cheapest sure way to tell whether it meets some conditions.

In turn: the signs at the vertices, a pool of fits, a search of the faces if the frontier is
complete, and else disjunctive branching, which takes turns with more of the enumeration.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice

import numpy as np

from prefdsl.compiler.models.finding.outcomes import Found, Refuted
from prefdsl.compiler.models.linear.problem import Solved
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale.cells import Cells
from prefdsl.compiler.models.rescale.complementarity import Pairs
from prefdsl.compiler.models.rescale.disjunctions import Branching, Directions
from prefdsl.compiler.models.rescale.enumeration import Enumeration
from prefdsl.compiler.models.rescale.face_search import FaceSearch
from prefdsl.compiler.models.rescale.faces import Faces
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.refits import Refit, Refits
from prefdsl.compiler.models.rescale.scaling import mildest_scaling
from prefdsl.compiler.models.rescale.search import Search
from prefdsl.compiler.models.rescale.vertices import Vertices
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Ints

_NODES_A_QUESTION, _QUESTIONS_A_STEP = 60, 0.2
"""What the search has cost so far counts toward the walk along the frontier."""
_MOST_CELL_FLAGS = 30_000_000
_NODES_A_CLIMB, _STEPS_A_CLIMB = 24, 12
EFFORTS = (40, 800, math.inf)
"""Nodes for each round over many questions, so that a time limit cuts off only the hard ones."""


Outcome = Refit | Vector | Bools
"""A point that meets some conditions, or else those of them that rule every point out."""


@dataclass(frozen=True, eq=False)
class _Tools:
    polyhedron: Polyhedron
    """The frontier's rows that can be tight in the set. The others change nothing."""
    refits: Refits


class OptimalSet(Enumeration):
    def __init__(self, solved: Solved, within: Fraction | None, settings: Settings) -> None:
        super().__init__(solved, settings)
        self.within = within

    @cached_property
    def _tools(self) -> _Tools:
        polyhedron = self.system.polyhedron
        rows = np.ones(len(polyhedron), dtype=bool)
        if self.frontier.is_complete:
            rows = self.frontier.rows_in_reach(np.arange(len(self.frontier)))
        near = self._solved.nearest if rows.all() and self.system is self._solved.system else None
        kept = polyhedron.take(rows)
        return _Tools(kept, Refits(kept, self.within, near, self.settings))

    @property
    def refits(self) -> Refits:
        return self._tools.refits

    @cached_property
    def branching(self) -> Branching:
        polyhedron, unscaled = self._tools.polyhedron, self.refits.unscaled.point
        if self.within is None:
            return Directions(polyhedron, unscaled)
        return Pairs(polyhedron, unscaled, self.within)

    def find_on(self, scorer: Scorer, conditions: Rows) -> Found | Refuted:
        """As `find`, for conditions on the values of some points."""
        outcome = self.find(Inequalities.on_values(conditions, scorer.exact))
        point = point_of(outcome)
        return Found(scorer.ranks(point)) if point else Refuted(np.flatnonzero(np.asarray(outcome)))

    def find(self, conditions: Inequalities) -> Outcome:
        return next(self.find_each([conditions]))[1]

    def find_each(
        self,
        asked: Sequence[Inequalities],
        nodes: float = math.inf,
        is_open: Bools | None = None,
        *,
        limits: bool = False,
    ) -> Iterator[tuple[int, Outcome]]:
        """The questions that end within so many nodes each, as they end.

        The caller may close questions in `is_open` meanwhile. With `limits`, a Limit will do.
        """
        is_open = np.ones(len(asked), dtype=bool) if is_open is None else is_open
        limits &= self.within is None
        hard = []
        for index, conditions in enumerate(asked):
            self.settings.check_time()
            if is_open[index]:
                if (outcome := self._without_search(conditions, by_pool=not limits)) is None:
                    hard.append(index)
                else:
                    yield index, outcome
        if hard:
            yield from self._searched(asked, np.array(hard), nodes, is_open, limits)

    def _searched(
        self, asked: Sequence[Inequalities], hard: Ints, nodes: float, is_open: Bools, limits: bool
    ) -> Iterator[tuple[int, Outcome]]:
        """A long search takes turns with the walk, and with a climb that may find a point first."""
        search = Search(self.branching, [asked[index] for index in hard], limits=limits)
        climbs = [self.refits.climb(asked[index]) for index in hard]
        while search.keep(is_open[hard] & (search.spent < nodes)):
            before = search.spent.copy()
            self.settings.step("search", int(before.sum()))
            for question, outcome in search.step():
                yield int(hard[question]), outcome
                search.keep(is_open[hard])
            is_due = search.spent // _NODES_A_CLIMB > before // _NODES_A_CLIMB
            for question in np.flatnonzero(is_due & search.is_open).tolist():
                if fit := next(filter(None, islice(climbs[question], _STEPS_A_CLIMB)), None):
                    search.is_open[question] = False
                    yield int(hard[question]), fit
            if not self.frontier.is_complete:
                self.expect((search.spent - before).sum() / _NODES_A_QUESTION + _QUESTIONS_A_STEP)
                if self.is_tabulated:
                    is_left = is_open & np.isin(np.arange(len(asked)), hard[search.is_open])
                    yield from self.find_each(asked, nodes, is_left)
                    return

    def _without_search(self, conditions: Inequalities, *, by_pool: bool) -> Outcome | None:
        unscaled = self._solved.nearest.point
        if conditions.hold(unscaled):
            return self.refits.unscaled
        if self.within == 1:
            return np.asarray(conditions.signs(unscaled) < conditions.strict)
        if not self.frontier.is_complete:
            return self.refits.from_pool(conditions) if by_pool else None
        asked = self.system.polyhedron.alike(conditions.rows, conditions.bounds)
        vertices = Vertices(self.frontier, asked, conditions.strict)
        if not (members := vertices.narrowed(np.ones(len(self.frontier), dtype=bool))).any():
            return vertices.in_core
        if by_pool and (fit := self.refits.from_pool(conditions)):
            return fit
        if self.within is None:
            if len(conditions) > 1:  # Far more faces than nodes lie between several conditions.
                return None
            if (vertices.signs > 0).all(axis=0).any():  # A point with room tells more.
                vertices.strict = np.ones(len(conditions), dtype=bool)
            return FaceSearch(self.faces, vertices).find(members) or vertices.in_core
        if vertices.hull_misses(members):
            return vertices.in_core
        return self._cells.find(vertices) or vertices.in_core if self._cells else None

    @cached_property
    def faces(self) -> Faces:
        """Of the frontier, which must be complete."""
        return Faces(self.frontier, self.settings)

    @property
    def is_tabulated(self) -> bool:
        """Can any single condition be decided from the faces, with no disjunctive search?"""
        return self.frontier.is_complete and (self.within in (None, 1) or self._cells is not None)

    @cached_property
    def _cells(self) -> Cells | None:
        assert self.within is not None
        members = self.faces.every(_MOST_CELL_FLAGS // len(self.frontier))
        return None if members is None else Cells(self.faces, members, self.within)

    def refit(self, found: Refit | Vector) -> Refit:
        """A point with its scaling, which a fresh fit has confirmed."""
        if isinstance(found, Refit):
            return found
        scaling = mildest_scaling(self._tools.polyhedron, found, self.within)
        assert scaling is not None, "the search proves its point rescale-optimal"
        fit = self.refits.exact(tuple(scaling))
        assert fit.point.fractions() == found.fractions(), "the scaling gives its point"
        return fit


def point_of(outcome: Outcome) -> Vector | None:
    if isinstance(outcome, Refit):
        return outcome.point
    return outcome if isinstance(outcome, Vector) else None
