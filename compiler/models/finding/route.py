"""A way to answer a batch of questions, and the one that needs nothing but `find`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.outcomes import NO, Found, Refuted
from prefdsl.compiler.models.finding.pool import shown_by
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError


@dataclass(frozen=True, eq=False)
class Questions:
    """Can each node `upper` be above `lower`, or level with it unless `strict`?"""

    upper: Ints
    lower: Ints
    strict: bool

    def __len__(self) -> int:
        return len(self.upper)

    def take(self, chosen: Ints | Bools | slice) -> "Questions":
        return Questions(self.upper[chosen], self.lower[chosen], self.strict)


class Route(ABC):
    """It puts the functions that it finds in the pool, and what it proves in the closure.

    It may leave any question open, and `find` then decides it.
    """

    rounds = 1
    """The open questions are offered this many times."""
    lookahead = 32
    """About so many waiting questions are checked against each new finding."""

    def __init__(self, known: Knowledge) -> None:
        self.known = known

    @property
    def batch_size(self) -> int:
        return 1

    def begin(self, questions: Questions, round_: int) -> None:  # noqa: B027
        """Do any work that serves all the open questions of a round."""

    def order(self, questions: Questions, until: int | None) -> Ints:
        """Near pairs go first, as proofs about them imply those about far ones.

        Where one NO ends a row, the strongest rivals go first.
        """
        places = self.known.places.astype(np.min_scalar_type(-len(self.known.places)))
        if until == NO:
            return np.lexsort((places[questions.upper], places[questions.lower]))
        return np.argsort(np.abs(places[questions.upper] - places[questions.lower]), kind="stable")

    @abstractmethod
    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        """Which questions it shows to be YES, and which it would like to be offered again."""


class FindRoute(Route):
    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        """It takes the first question alone."""
        first, is_first = batch.take(slice(1)), np.arange(len(batch)) == 0
        upper, lower, known = first.upper, first.lower, self.known
        # Ruling out a tie as well often takes the same one program, and saves another.
        is_tie_first = (
            first.strict
            and not known.has_thresholds
            and not known.pool.show(upper, lower, strict=False)[0]
        )
        try:
            if is_tie_first:
                if not self._ask(upper, lower, strict=False):
                    return is_first & False, ~is_first
                if shown_by(known.pool.groups[-1:], upper, lower, strict=True)[0]:
                    return is_first, ~is_first
            return is_first & self._ask(upper, lower, strict=first.strict), ~is_first
        except TimeLimitError:
            raise
        except UncertainError:
            # Doubt about one question leaves the others to be settled.
            return is_first & False, ~is_first

    def find(self, conditions: Rows) -> Found | Refuted:
        return self.known.find(self.known.all_points, conditions)

    def _ask(self, upper: Ints, lower: Ints, *, strict: bool) -> bool:
        outcome = self.find(self.known.conditions(int(upper[0]), int(lower[0]), strict=strict))
        if isinstance(outcome, Found):
            self.known.add_ranks(outcome.ranks)
        else:
            self.known.closure.add(lower, upper, strict=not strict)
        return isinstance(outcome, Found)
