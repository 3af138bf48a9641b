"""The checks for rank ranges, face by face.

The set is not convex, but each maximal face is, and few rivals cross it. A check is then a matrix
game over the face's vertices, with an exact search of the face where floats cannot decide.
"""

from functools import partial

import numpy as np

from prefdsl.compiler.models.finding.outcomes import Find
from prefdsl.compiler.models.finding.rank_checks import End, Part, RankChecks
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale.face_search import FaceSearch
from prefdsl.compiler.models.rescale.optimal_set import OptimalSet
from prefdsl.compiler.models.rescale.vertices import Vertices
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.numbers import rounding
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.compiler.numerics.hitting_sets import Check, Held
from prefdsl.ir.arrays import Bools, Ints


class FaceChecks(RankChecks):
    step_cost = 2.0

    def __init__(self, find: Find, scorer: Scorer, optimal: OptimalSet, largest: Bools) -> None:
        super().__init__(find, scorer.points)
        self._scorer, self._faces, self._members = scorer, optimal.faces, largest.astype(np.float32)
        self._ranks = np.array(list(optimal.vertex_ranks(scorer)), dtype=np.int32)
        for ranks in self._ranks:
            # Admitted functions come as near as we like to a vertex, and may part its ties.
            self.reached(ranks, np.searchsorted(np.sort(ranks), ranks, side="right"))
        points = optimal.frontier.points
        scores = points @ scorer.floats.T
        errors = np.array(list(map(scorer.tolerance, points, optimal.frontier.errors)))
        sizes = np.ptp(scores, axis=1) + errors
        self._scores, self._errors = scores / sizes[:, None], 2 * errors / sizes

    def parts(self, end: End, rivals: Ints) -> list[Part]:
        signs = np.sign(self._ranks[:, rivals] - self._ranks[:, [end.point]]) * end.side
        # A strict condition that is nowhere negative, and somewhere positive, holds inside a face.
        can_meet = self._members @ (signs >= (not end.upward)).astype(np.float32) > 0
        can_break = self._members @ (signs < 0).astype(np.float32) > 0
        lost, crosses = (~can_meet).sum(axis=1), can_meet & can_break

        def others(face: int) -> tuple[Check, Bools]:
            members, crossing = self._members[face] > 0, rivals[crosses[face]]
            ranks = self._ranks[np.ix_(members, crossing)]
            not_below = np.ones((len(crossing), len(crossing)), dtype=bool)
            for batch in batches(len(ranks), not_below.size + 1):
                self._faces.settings.check_time()
                not_below &= (ranks[batch, :, None] <= ranks[batch, None]).all(axis=0)
            return self._face_checker(members, end, crossing), not_below

        order = np.argsort(lost, kind="stable").tolist()
        return [Part(int(lost[face]), partial(others, face)) for face in order]

    def _face_checker(self, face: Bools, end: End, crossing: Ints) -> Check:
        scores, errors = self._scores[face].T, self._errors[face] + rounding(int(face.sum()))
        leads = (scores[end.point] - scores[crossing]) * end.side

        def check(kept: Ints) -> Held | Ints:
            if not len(kept):
                return Held(np.ones(len(crossing), dtype=bool))
            (shares,), (in_core,) = games.play(leads[None, kept] + errors, np.ones(len(kept), bool))
            if in_core.any():
                return kept[np.flatnonzero(in_core)]
            if (is_met := (leads - errors) @ shares > 0)[kept].all():
                return Held(~is_met)
            exact, frontier = self._scorer.exact, self._faces.frontier
            rows = (exact[end.point] - exact[crossing[kept]]) * end.side
            strict = np.full(len(kept), not end.upward)
            vertices = Vertices(frontier, frontier.polyhedron.alike(rows), strict, face)
            if (found := FaceSearch(self._faces, vertices).find(face)) is None:
                return kept[np.flatnonzero(vertices.in_core)]
            return self.held(self._scorer.ranks(found), end.conditions(crossing))

        return check
