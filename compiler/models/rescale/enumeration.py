"""How far the frontier is walked, and on which of the constraints."""

from collections.abc import Iterator
from functools import partial

from prefdsl.compiler.models.linear.problem import Solved
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale.frontier import Frontier
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Ints
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

MOST_SEARCHED_ROWS = 5_000
_FEW_WEIGHTS, _MANY_WEIGHTS, _ROWS_A_WEIGHT = 7, 20, 4
_VERTICES_BEFORE_ALL_ROWS = 200


class Enumeration:
    def __init__(self, solved: Solved, settings: Settings) -> None:
        self._solved, self.settings, self.system = solved, settings, solved.system
        self.frontier = Frontier(self.system.polyhedron)
        self._budget, self._is_checked = 0.0, self.system.is_whole

    def vertices_for(self, questions: float, *, by_odds: bool = True) -> float:
        """What so many questions are worth, by the odds that the frontier is small.

        It is so with few weights or many rows. With many weights, each vertex is dear as well.
        """
        height, width = self._solved.constraints.count, len(self.system.polyhedron.signs)
        odds = max(_FEW_WEIGHTS, height / _ROWS_A_WEIGHT) / width if by_odds else 1
        share = (min(odds, 1) * min(_MANY_WEIGHTS / width, 1)) ** 3
        return float(questions * self.settings.tuning.vertices_a_question * share)

    def expect(self, questions: float, *, by_odds: bool = True) -> None:
        """Walk the frontier for so many further questions.

        Only a whole frontier proves anything, so stop once more is in sight than they are worth.
        """
        self._budget += self.vertices_for(questions, by_odds=by_odds)
        if not self._is_checked:
            self._find_rows_that_matter()
        frontier, most = self.frontier, self.settings.tuning.frontier_vertices
        while not frontier.is_complete and frontier.least_cost <= self._budget:
            if (goal := len(frontier) + max(frontier.in_sight, 1)) > most:
                break
            self._walk(goal)

    def _walk(self, budget: int) -> None:
        budget = min(budget, self.settings.tuning.frontier_vertices)
        self.frontier.walk(budget, lambda done: self.settings.step("frontier", done))

    def _find_rows_that_matter(self) -> None:
        """A frontier of some constraints that breaks none of the others is the frontier of all."""
        constraints = self._solved.constraints
        most = self.settings.tuning.frontier_vertices
        few = constraints.count <= MOST_SEARCHED_ROWS
        patience = max(self._budget, _VERTICES_BEFORE_ALL_ROWS)
        while not self.system.is_whole:
            self._walk(2 * len(self.frontier) + 100)
            wider = constraints.widened(self.system, self.frontier.points, self.frontier.errors)
            if wider is None and self.frontier.is_complete:
                break
            if wider is None and len(self.frontier) > (min(patience, most) if few else most):
                if not few:
                    raise UncertainError(_too_large(most, constraints.count))
                wider = constraints.whole()
            if wider is not None:
                self.system, self.frontier = wider, Frontier(wider.polyhedron)
        self._is_checked = True

    def vertex_ranks(self, scorer: Scorer, chosen: slice = slice(None)) -> Iterator[Ints]:
        """The points' exact ranks at vertices that have been enumerated."""
        frontier = self.frontier
        points, errors = frontier.points, frontier.errors
        for index in range(len(frontier))[chosen]:
            self.settings.step("vertices", index, len(frontier))
            yield scorer.ranks_near(points[index], errors[index], partial(frontier.vertex, index))


def _too_large(vertices: int, rows: int) -> Diagnostic:
    return Diagnostic(
        "rescale-too-large",
        f"the frontier has over {vertices:,} vertices, and {rows:,} constraints are too many"
        f" to decide pair by pair; the limit is {MOST_SEARCHED_ROWS:,}",
        hint="use fewer criteria, or `cone` or `margin`",
    )
