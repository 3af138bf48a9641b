"""Rank ranges face by face. The set is not convex, but a face is, and few rivals cross it."""

from functools import partial

import numpy as np

from prefdsl.compiler.exact import games
from prefdsl.compiler.exact.numbers import integers, rounding
from prefdsl.compiler.exact.polyhedron import Infeasible, Polyhedron
from prefdsl.compiler.linear.ranks import Field
from prefdsl.compiler.rescale.frontier import Frontier
from prefdsl.compiler.search.fewest import Check, Held
from prefdsl.compiler.search.finder import Finder
from prefdsl.compiler.search.ranks import End, Part, RankSearch
from prefdsl.ir.arrays import Bools, Ints


class FaceRanks(RankSearch):
    def __init__(self, model: Finder, field: Field, frontier: Frontier, faces: Bools) -> None:
        super().__init__(model, field.points)
        self._field, self._frontier, self._members = field, frontier, faces.astype(np.float32)
        ranks, scores, errors = [], [], []
        for index, (point, error) in enumerate(zip(frontier.points, frontier.errors, strict=True)):
            model.settings.step("vertices", index, len(frontier))
            ranks.append(field.ranks_near(point, error, partial(frontier.vertex, index)))
            # Admitted functions come as near as we like to a vertex, and may part its ties.
            self.reached(ranks[-1], np.searchsorted(np.sort(ranks[-1]), ranks[-1], side="right"))
            scores.append(field.floats @ point)
            errors.append(field.tolerance(point, error))
        sizes = np.ptp(scores, axis=1) + errors
        self._ranks = np.array(ranks)
        self._scores, self._errors = scores / sizes[:, None], 2 * np.array(errors) / sizes

    def parts(self, end: End, rivals: Ints) -> list[Part]:
        signs = np.sign(self._ranks[:, rivals] - self._ranks[:, [end.point]]) * end.side
        # A strict condition that is nowhere negative, and somewhere positive, holds inside a face.
        can_meet = self._members @ (signs >= (not end.upward)).astype(np.float32) > 0
        can_break = self._members @ (signs < 0).astype(np.float32) > 0
        lost, crosses = (~can_meet).sum(axis=1), can_meet & can_break

        def others(face: int) -> tuple[Check, Bools]:
            vertices, crossing = np.flatnonzero(self._members[face]), rivals[crosses[face]]
            held, ranks = rivals[can_meet[face] & ~can_break[face]], self._ranks[vertices].T
            not_below = (ranks[crossing, None] <= ranks[crossing]).all(axis=2)
            return self._face_checker(vertices, end, crossing, held), not_below

        order = np.argsort(lost, kind="stable").tolist()
        return [Part(int(lost[face]), partial(others, face)) for face in order]

    def _face_checker(self, vertices: Ints, end: End, crossing: Ints, held: Ints) -> Check:
        """Checks the conditions that cross the face. Those of `held` hold all over it."""
        scores, errors = self._scores[vertices].T, self._errors[vertices] + rounding(len(vertices))
        leads = (scores[end.point] - scores[crossing]) * end.side

        def check(kept: Ints) -> Held | Ints:
            if not len(kept):
                return Held(np.ones(len(crossing), dtype=bool))
            (mix,), (is_blamed,) = games.play(leads[None, kept] + errors, np.ones(len(kept), bool))
            if is_blamed.any():
                return kept[np.flatnonzero(is_blamed)]
            if (is_met := (leads - errors) @ mix > 0)[kept].all():
                return Held(~is_met)
            if (core := self._exact_core(vertices, end, crossing[kept])) is not None:
                return kept[core]
            # A tie may lie on an edge that the set only approaches, so the set itself is asked.
            anywhere = self.checker(end.conditions(np.append(crossing, held)))
            outcome = anywhere(np.append(kept, len(crossing) + np.arange(len(held))))
            if isinstance(outcome, Held):
                return Held(outcome.broken[: len(crossing)])
            return outcome[outcome < len(crossing)]

        return check

    def _exact_core(self, vertices: Ints, end: End, rivals: Ints) -> Ints | None:
        """Conditions that no mix of the vertices meets together, if there are any."""
        corners = integers([self._frontier.vertex(index).numerators for index in vertices.tolist()])
        leads = (self._field.exact[end.point] - self._field.exact[rivals]) @ corners.T * end.side
        total = np.abs(corners).max(axis=1)
        bounds = integers([int(not end.upward)] * len(rivals) + [int(end.upward)])
        outcome = Polyhedron(np.vstack([leads, total]), bounds, np.ones_like(vertices)).find()
        return outcome.rows[outcome.rows < len(rivals)] if isinstance(outcome, Infeasible) else None
