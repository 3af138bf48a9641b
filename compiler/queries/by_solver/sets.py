"""Queries on a set of functions, by one program for each question.

Pairs, winners and classes are feasibility programs. An extreme rank is a mixed-integer program with
a binary for each rival. The set is a union of parts, one for each repair.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import permutations
from typing import cast

import numpy as np

from prefdsl.compiler.families.features import Features
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.finding.ratios import Ratio
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.programs.kinds import Ranges, SetPrograms, programs_of
from prefdsl.compiler.queries.by_solver.solver import Solver
from prefdsl.compiler.statements.operands import lead
from prefdsl.compiler.statements.rows import Rows, above, stacked
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Verdict
from prefdsl.ir.statements import Form
from prefdsl.results.order import CODE, VerdictMatrix, verdict_of

_CLEAR = 1e-5
"""A lead that no row asked for counts if it is this share of the weights' total size."""


class SetRoute:
    def __init__(self, model: Model, solver: Solver) -> None:
        assert isinstance(model, FunctionSet)
        self.model, self.spec, self._solver = model, model.spec, solver
        self._parts = [cast(SetPrograms, programs_of(part, solver)) for part in model.parts]

    def verdict(self, operands: Points) -> Ints:
        search = _Search(self._parts, operands, self._solver)

        def can(side: int, *, strict: bool) -> bool:
            return search.find(lead(operands, side, strict=strict))

        return np.full(2, _code(partial(can, 1), partial(can, -1)))

    def verdicts(self, points: Points) -> Ints:
        codes = _Search(self._parts, points, self._solver).verdicts()
        return np.array([codes, codes])

    def winners(self, points: Points) -> Bools:
        search, count = _Search(self._parts, points, self._solver), len(points)
        table = np.zeros((3, count), dtype=bool)
        for a in range(count):
            self._solver.step("winners", a, count)
            rivals = [b for b in search.best_first().tolist() if b != a]
            possible = search.find(above(a, rivals, strict=False))
            necessary = possible and not any(search.can(b, a, strict=True) for b in rivals)
            undominated = possible or all(search.can(a, b, strict=False) for b in rivals)
            table[:, a] = possible, necessary, undominated
        return np.array([table, table])

    def rank_ranges(self, points: Points) -> Ints:
        """Only the rivals that may or may not be above a point need a binary."""
        search, ends = _Search(self._parts, points, self._solver), []
        for a, codes in enumerate(search.verdicts()):
            self._solver.step("ranks", a, len(points))
            floor = 1 + np.count_nonzero(codes == CODE[Verdict.WORSE])
            rivals = np.flatnonzero(np.isin(codes, [CODE[Verdict.OPEN], CODE[Verdict.NOT_BETTER]]))
            ahead = search.fewest_broken(above(a, rivals, strict=False))
            not_ahead = search.fewest_broken(above(rivals, a, strict=True))
            ends.append((floor + ahead, floor + len(rivals) - not_ahead))
        return np.array([ends, ends])

    def worst_rank(self, points: Points, point: int) -> int:
        search, others = _Search(self._parts, points, self._solver), range(len(points))
        rivals = [b for b in others if search.can(b, point, strict=True)]
        return (
            1 + len(rivals) - search.fewest_broken(above(np.array(rivals, int), point, strict=True))
        )

    def can_be_below(self, ratio: Ratio, bound: Fraction) -> bool:
        return _Search(self._parts, ratio.points, self._solver).find(ratio.below(bound))

    def ranges(self) -> Ranges | None:
        found = [part.ranges() for part in self._parts]
        return reduce(Ranges.joined, filter(None, found)) if all(found) else None

    def classes(self, points: Points) -> Bools:
        """A point can be in a class if it can lie above all lower examples and below all higher."""
        table = np.zeros((len(points), len(self.spec.classes)), dtype=bool)
        for part in self._parts:
            spec = part.model.kept
            assigned = spec.statements.take(spec.statements.form == Form.ASSIGNMENT)
            examples = spec.points.take(assigned.points[:, 0])
            search = _Search([part], points.followed_by(examples), self._solver)
            for a, class_ in np.argwhere(~table).tolist():
                self._solver.step("classes", a, len(points))
                lower = len(points) + np.flatnonzero(assigned.classes[:, 1] < class_)
                higher = len(points) + np.flatnonzero(assigned.classes[:, 0] > class_)
                between = stacked(above(a, lower, strict=True), above(higher, a, strict=True))
                table[a, class_] = search.find(between)
        return np.array([table, table])


def _code(left: Callable[..., bool], right: Callable[..., bool]) -> int:
    """From whether each side can be ahead, if asked with `strict`, or else at least level."""
    if not right(strict=False):
        return CODE[Verdict.BETTER]
    if not left(strict=False):
        return CODE[Verdict.WORSE]
    return CODE[verdict_of(higher=left(strict=True), lower=right(strict=True), level=True)]


class _Search:
    """Questions on some points. What each answer shows of them saves later programs."""

    def __init__(self, parts: Sequence[SetPrograms], points: Points, solver: Solver) -> None:
        self._parts = [part.formulation(points) for part in parts]
        self._solver, count = solver, len(points)
        self._scores = np.zeros((0, count))
        """Under each function found so far, in units of a clear lead."""
        self._can = np.zeros((2, count, count), dtype=bool)
        self._cannot = np.array([np.zeros((count, count), dtype=bool), np.eye(count, dtype=bool)])
        """[0, a, b]: a is never level with or above b. [1, a, b]: it is never above."""

    def best_first(self) -> Ints:
        """By the functions found so far, which only orders the work."""
        return np.argsort(-self._scores.sum(axis=0), kind="stable")

    def fewest_seen(self, conditions: Rows) -> int:
        """The fewest of the conditions that a function found so far does not clearly meet."""
        leads = (self._scores[:, conditions.points] * conditions.signs).sum(axis=2)
        return int((leads <= 1).sum(axis=1).min(initial=len(conditions) + 1))

    def find(self, conditions: Rows) -> bool:
        """Does some admitted function meet the conditions?"""
        if not self.fewest_seen(conditions):
            return True
        for made in self._parts:
            if (values := self._solver.feasible_point(made.meeting(conditions))) is not None:
                self._note(made.features, values)
                return True
        return False

    def can(self, upper: int, lower: int, *, strict: bool) -> bool:
        """Can one point be above another, or without `strict` at least level?"""
        place = int(strict), upper, lower
        if not (self._can[place] or self._cannot[place]):
            if self.find(above(upper, lower, strict=strict)):
                self._can[: strict + 1, upper, lower] = True
            else:
                never_above = self._cannot[1]
                self._cannot[int(strict) :] |= np.outer(never_above[:, upper], never_above[lower])
        return bool(self._can[place])

    def verdicts(self) -> VerdictMatrix:
        count = self._scores.shape[1]
        self.find(above(0, np.arange(0), strict=False))
        # Neighbours come first, as transitivity then settles the pairs that lie further apart.
        upper, lower = np.triu_indices(count, 1)
        pairs = self.best_first()[np.column_stack([upper, lower])[np.argsort(lower - upper)]]
        codes = np.full((count, count), CODE[Verdict.EQUAL], dtype=np.int8)
        for done, pair in enumerate(pairs.tolist()):
            self._solver.step("pairs", done, len(pairs))
            for a, b in permutations(pair):
                codes[a, b] = _code(partial(self.can, a, b), partial(self.can, b, a))
        return codes

    def fewest_broken(self, conditions: Rows) -> int:
        """Each of the conditions can be met by itself."""
        fewest = min(self.fewest_seen(conditions), max(len(conditions) - 1, 0))
        for made in self._parts:
            program = made.breaking_fewest(conditions, fewest - 1)
            if fewest and (values := self._solver(program)) is not None:
                self._note(made.features, values)
                fewest = round(program.objective(values))
        return fewest

    def _note(self, features: Features, values: Floats) -> None:
        weights, count = values[: features.width], self._scores.shape[1]
        clear = (_CLEAR + 4 * features.error) * (1 + np.abs(weights).sum())
        self._scores = np.vstack([self._scores, features.floats[:count] @ weights / clear])
