"""The rescale-optimal set, and the cheapest sure way to tell whether it meets some conditions.

In turn: the signs at the vertices, a pool of fits, a search of the faces if the frontier is
complete, and else branch and cut, interleaved with local search and with more of the enumeration.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice

import numpy as np

from prefdsl.compiler.models.finding.outcomes import Found, Refuted
from prefdsl.compiler.models.linear.problem import Solved
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale.cells import Cells
from prefdsl.compiler.models.rescale.face_search import FaceSearch
from prefdsl.compiler.models.rescale.faces import Faces
from prefdsl.compiler.models.rescale.frontier import Frontier
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.refits import Refit, Refits
from prefdsl.compiler.models.rescale.scaling import mildest_scaling
from prefdsl.compiler.models.rescale.search import DisjunctiveSearch
from prefdsl.compiler.models.rescale.vertices import Vertices
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

MOST_SEARCHED_ROWS = 5_000
_EAGER_NODES = 10
_NODES_A_CLIMB = 15
_NODES_A_TURN = 16
_HOPELESS = 20_000
_MOST_CELL_FLAGS = 30_000_000
EFFORTS = (1, 12, math.inf)
"""Nodes for each round over many questions, so that a time limit cuts off only the hard ones."""


class TooHardError(Exception):
    """The search used up its nodes."""


@dataclass(frozen=True, eq=False)
class _Tools:
    polyhedron: Polyhedron
    """The frontier's rows that can be tight in the set. The others change nothing."""
    refits: Refits


class OptimalSet:
    def __init__(self, solved: Solved, within: Fraction | None, settings: Settings) -> None:
        self._solved, self.within, self.settings = solved, within, settings
        self.system = solved.system
        self.frontier = Frontier(self.system.polyhedron)
        self._budget = 0
        self._is_checked = self.system.is_whole

    @property
    def share(self) -> int:
        """The vertices that a question is worth. Past 20 criteria each costs too much."""
        width = len(self.system.polyhedron.signs)
        return math.ceil(self.settings.tuning.vertices_a_question * min(20 / width, 1) ** 3)

    def expect(self, questions: int) -> None:
        """Walk as much of the frontier as so many further questions are worth."""
        self._budget += self.share * questions
        if not self._is_checked:
            self._find_rows_that_matter()
        self._walk(self._budget)

    def _walk(self, budget: int) -> None:
        budget = min(budget, self.settings.tuning.frontier_vertices)
        self.frontier.walk(budget, lambda done: self.settings.step("frontier", done))

    def _find_rows_that_matter(self) -> None:
        """A frontier of some constraints that breaks none of the others is the frontier of all."""
        constraints = self._solved.constraints
        most = self.settings.tuning.frontier_vertices
        few = constraints.count <= MOST_SEARCHED_ROWS
        while not self.system.is_whole:
            self._walk(2 * len(self.frontier) + 100)
            wider = constraints.widened(self.system, self.frontier.points, self.frontier.errors)
            if wider is None and self.frontier.is_complete:
                break
            if wider is None and len(self.frontier) > (min(self._budget, most) if few else most):
                if not few:
                    raise UncertainError(_too_large(most, constraints.count))
                wider = constraints.whole()
            if wider is not None:
                self.system, self.frontier = wider, Frontier(wider.polyhedron)
        self._is_checked = True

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
    def _search(self) -> DisjunctiveSearch:
        return DisjunctiveSearch(self._tools.polyhedron, self.refits.unscaled.point, self.within)

    def vertex_ranks(self, scorer: Scorer, chosen: slice = slice(None)) -> Iterator[Ints]:
        """The points' exact ranks at vertices that have been enumerated."""
        frontier = self.frontier
        points, errors = frontier.points, frontier.errors
        for index in range(len(frontier))[chosen]:
            self.settings.step("vertices", index, len(frontier))
            yield scorer.ranks_near(points[index], errors[index], partial(frontier.vertex, index))

    def find_on(self, scorer: Scorer, conditions: Rows, nodes: float = math.inf) -> Found | Refuted:
        """As `find`, for conditions on the values of some points."""
        rows, bounds = conditions.over(scorer.exact), integers([0] * len(conditions))
        outcome = self.find(Inequalities(rows, bounds, conditions.strict), nodes)
        point = point_of(outcome)
        return Found(scorer.ranks(point)) if point else Refuted(np.flatnonzero(np.asarray(outcome)))

    def find(self, conditions: Inequalities, nodes: float = math.inf) -> Refit | Vector | Bools:
        """A point that meets the conditions, or else those of them that rule every point out.

        A search that needs more than `nodes` nodes raises TooHardError.
        """
        self.settings.check_time()
        unscaled = self._solved.nearest.point
        if conditions.hold(unscaled):
            return self.refits.unscaled
        if self.within == 1:
            return np.asarray(conditions.signs(unscaled) < conditions.strict)
        asked = self.system.polyhedron.alike(conditions.rows, conditions.bounds)
        vertices = Vertices(self.frontier, asked, conditions.strict)
        members = np.ones(len(self.frontier), dtype=bool)
        if self.frontier.is_complete and not (members := vertices.narrowed(members)).any():
            return vertices.in_core
        if fit := self.refits.from_pool(conditions) or self._at_vertex(conditions, vertices.signs):
            return fit
        if self.frontier.is_complete:
            if self.within is None:
                return FaceSearch(self.faces, vertices).find(members) or vertices.in_core
            if vertices.hull_misses(members):
                return vertices.in_core
            if self._cells:
                return self._cells.find(vertices) or vertices.in_core
        climb = self._climb(conditions, asked)
        # The search is quick to prove and the climb to refute, so they take turns.
        for done, outcome in enumerate(self._search.steps(conditions), 1):
            if outcome is not None:
                return outcome if isinstance(outcome, Vector) else vertices.in_core | outcome
            if done >= nodes:
                break
            self.settings.step("search", done)
            if done <= _EAGER_NODES or done % _NODES_A_CLIMB == 0:
                for fit in filter(None, islice(climb, 3)):
                    return fit
            if done % _NODES_A_TURN == 0 and self._walk_on():
                return self.find(conditions, nodes)
        raise TooHardError

    @cached_property
    def faces(self) -> Faces:
        """Of the frontier, which must be complete."""
        return Faces(self.frontier, self.settings)

    @property
    def is_tabulated(self) -> bool:
        """Can every question be answered from the faces, with no branch and cut?"""
        return self.frontier.is_complete and (self.within in (None, 1) or self._cells is not None)

    @cached_property
    def _cells(self) -> Cells | None:
        assert self.within is not None
        members = self.faces.every(_MOST_CELL_FLAGS // len(self.frontier))
        return None if members is None else Cells(self.faces, members, self.within)

    def _climb(self, conditions: Inequalities, asked: Polyhedron) -> Iterator[Refit | None]:
        if self.within is not None:
            yield from self.refits.climb(conditions)
        else:
            for vertex in self.frontier.climb(asked):
                yield self._close_to(vertex, conditions) if vertex else None

    def _walk_on(self) -> bool:
        """Give the walk a turn, unless it is hopeless. True if that completes the frontier."""
        frontier = self.frontier
        if frontier.is_complete or frontier.in_sight > _HOPELESS:
            return False
        # A node's cost grows with the square of the rows, and a vertex's only with the rows.
        turn = _NODES_A_TURN * len(frontier.polyhedron) // 8
        self._walk(len(frontier) + turn)
        return frontier.is_complete

    def refit(self, found: Refit | Vector) -> Refit:
        """A point with its scaling, which a fresh fit has confirmed."""
        if isinstance(found, Refit):
            return found
        scaling = mildest_scaling(self._tools.polyhedron, found, self.within)
        assert scaling is not None, "the search proves its point rescale-optimal"
        fit = self.refits.exact(tuple(scaling))
        assert fit.point.fractions() == found.fractions(), "the scaling gives its point"
        return fit

    def _at_vertex(self, conditions: Inequalities, signs: Ints) -> Refit | None:
        meeting = np.flatnonzero((signs >= conditions.strict[:, None]).all(axis=0))
        if self.within is not None or not len(meeting):
            return None
        best = meeting[conditions.room(self.frontier.points[meeting]).argmax()]
        return self._close_to(self.frontier.vertex(int(best)), conditions)

    def _close_to(self, vertex: Vector, conditions: Inequalities) -> Refit | None:
        """The vertex, or a point of the set near enough to it to meet the conditions."""
        scaling = mildest_scaling(self._tools.polyhedron, vertex, limit=True)
        assert scaling is not None, "the walk stays on the frontier"
        zeros, has_room = vertex.signs() == 0, (conditions.signs(vertex) > 0).all()
        for power in (0, 2, 6, 18, 54) if has_room else (0,):
            shrunk = min(scaling) / 10**power
            squares = (shrunk if zero else s for s, zero in zip(scaling, zeros, strict=True))
            fit = self.refits.rounded(tuple(squares), conditions)
            if conditions.hold(fit.point):
                return fit
        return None


def point_of(outcome: Refit | Vector | Bools) -> Vector | None:
    if isinstance(outcome, Refit):
        return outcome.point
    return outcome if isinstance(outcome, Vector) else None


def _too_large(vertices: int, rows: int) -> Diagnostic:
    return Diagnostic(
        "rescale-too-large",
        f"the frontier has over {vertices:,} vertices, and {rows:,} constraints are too many"
        f" to decide pair by pair; the limit is {MOST_SEARCHED_ROWS:,}",
        hint="use fewer criteria, or `cone` or `margin`",
    )
