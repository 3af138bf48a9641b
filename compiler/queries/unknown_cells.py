"""Points with cells that are not known, under a set of functions.

A verdict must hold for every value of those cells. So a point can be above another if it can at
its best, with the other at its worst, unless a chain of stated and proved links says otherwise.
"""

from collections import deque
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.models.function_set import NO, UNKNOWN, Answers, FunctionSet
from prefdsl.compiler.numerics.closure import Closure
from prefdsl.compiler.queries.stated_links import Link, Stated, stated_on
from prefdsl.compiler.statements.lowering import at_best_or_worst
from prefdsl.ir import limits
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import (
    ConflictError,
    Diagnostic,
    InputError,
    Label,
    Span,
    UncertainError,
)
from prefdsl.ir.points import Points


def unknown_cells(model: FunctionSet, points: Points) -> "UnknownCells | None":
    """None if the points, and all that the statements say, are known."""
    written = model.spec.written
    if points.upper is None and (written is None or written.points.upper is None):
        return None
    seen: dict[Points, UnknownCells | None] = model.memo.setdefault("unknown cells", {})
    if points not in seen:
        stated = stated_on(model, points)
        is_needed = points.upper is not None or stated.links or stated.classes
        seen[points] = UnknownCells(model, stated) if is_needed else None
    return seen[points]


class UnknownCells:
    def __init__(self, model: FunctionSet, stated: Stated) -> None:
        self.model, self.stated = model, stated
        nodes, criteria = stated.nodes, model.spec.criteria
        unknown = np.flatnonzero(nodes.is_unknown.any(axis=1))
        self.ends = at_best_or_worst(nodes, criteria, 1).followed_by(
            at_best_or_worst(nodes.take(unknown), criteria, -1)
        )
        """Each node at its best, under its own number; then the unknown ones at their worst."""
        self.worst = np.arange(len(nodes))
        self.worst[unknown] = len(nodes) + np.arange(len(unknown))
        linked = [node for link in stated.links for node in link[:2]]
        self.linked = np.unique([*linked, *(node for node, *_ in stated.classes)]).astype(np.int64)
        self._is_settled = True

    def find_many(
        self, upper: ArrayLike, lower: ArrayLike, *, strict: bool, until: int | None = None
    ) -> Answers:
        """As `FunctionSet.find_many`, on the nodes."""
        uppers, lowers = np.broadcast_arrays(upper, lower)
        is_opposed = self.holds(lowers, uppers, strict=not strict)
        answers = self._at_ends(uppers, np.where(is_opposed, uppers, lowers), strict, until)
        answers[is_opposed] = NO
        return answers if self._is_settled else np.minimum(answers, UNKNOWN)

    def holds(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        """Does a chain of links put one node above the other, or at least level?"""
        if not len(self.linked):
            return np.zeros(np.broadcast(upper, lower).shape, dtype=bool)
        return self._closure.holds(upper, lower, strict=strict)

    def chain(self, upper: int, lower: int, *, strict: bool) -> list[Link]:
        """A shortest one, by breadth-first search; none if there is no such chain."""
        leaving: dict[int, list[Link]] = {}
        for link in self._links:
            leaving.setdefault(link.upper, []).append(link)
        chains: dict[tuple[int, bool], list[Link]] = {(upper, not strict): []}
        queue = deque(chains)
        while queue and (lower, True) not in chains:
            node, is_enough = reached = queue.popleft()
            for link in leaving.get(node, ()):
                if (then := (link.lower, is_enough or link.strict)) not in chains:
                    chains[then] = [*chains[reached], link]
                    queue.append(then)
        return chains.get((lower, True), [])

    def require_settled(self) -> None:
        """That no chain forbids something is known only once all the links are."""
        if not self._is_settled:
            self.model.settings.check_time()
            message = "it is not certain how the alternatives with unknown cells compare"
            raise UncertainError(Diagnostic("uncertain-links", message, hint="fill those cells in"))

    def refuse_cycles(self) -> None:
        """Each statement of a cycle can hold at its own kindest values, but not all at once."""
        if not len(closing := self.linked[self.holds(self.linked, self.linked, strict=True)]):
            return
        cycle = self.chain(int(closing[0]), int(closing[0]), strict=True)
        quotes = sorted({link.quote for link in cycle if link.quote})
        labels = tuple(Label(Span(quote.file, quote.line), quote.text) for quote in quotes)
        message = (
            "whatever the unknown cells hold, these statements put something above itself: "
            + "; ".join(quote.text for quote in quotes)
        )
        hint = "remove one of them; `conflicts = drop` needs those cells to be filled in"
        raise ConflictError(Diagnostic("conflict-cycle", message, labels[0].span, hint, labels))

    @cached_property
    def _links(self) -> list[Link]:
        """The stated ones, and what the functions prove of each node and each linked one."""
        pairs = np.broadcast_arrays(np.arange(len(self.worst))[:, None], self.linked)
        uppers, lowers = np.concatenate(pairs).ravel(), np.concatenate(pairs[::-1]).ravel()
        passed = self._at_ends(lowers, uppers, True)
        is_link = (passed == NO) & (uppers != lowers)
        uppers, lowers = uppers[is_link], lowers[is_link]
        level = self._at_ends(lowers, uppers, False)
        self._is_settled = UNKNOWN not in passed and UNKNOWN not in level
        proved = map(Link, uppers.tolist(), lowers.tolist(), (level == NO).tolist())
        return [*self.stated.links, *proved]

    @cached_property
    def _closure(self) -> Closure:
        closure = Closure(len(self.worst))
        links = np.array([link[:3] for link in self._links], dtype=np.int64).reshape(-1, 3)
        for strict in False, True:
            closure.add(*links[links[:, 2] == strict, :2].T, strict=strict)
        closure.close_through(self.linked)
        return closure

    def _at_ends(self, upper: Ints, lower: Ints, strict: bool, until: int | None = None) -> Answers:
        if len(self.worst) > limits.PAIRED_ALTERNATIVES:
            message = (
                "with unknown cells this query judges every pair, so it takes at most"
                f" {limits.PAIRED_ALTERNATIVES:,} alternatives; the spec has more"
            )
            hint = "make a shortlist first, with `rank` under a `uta` model"
            raise InputError(Diagnostic("too-large", message, self.model.declaration.span, hint))
        lower = np.where(upper == lower, upper, self.worst[lower])
        return self.model.find_many(self.ends, upper, lower, strict=strict, until=until)
