"""What the solver finds, for either sort of model.

Each finding is a pair of bounds, stacked on the first axis. They differ where the solver's digits
cannot tell, as at a tie, and the exact answer must lie between them.
"""

from typing import Protocol

from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Points


class Route(Protocol):
    def verdict(self, operands: Points) -> Ints:
        """A code of a verdict. Those of one function run from `>` through `~` to `<`."""

    def verdicts(self, points: Points) -> Ints:
        """The code for each pair."""

    def winners(self, points: Points) -> Bools:
        """A row each for possibly best, necessarily best and undominated."""

    def ranks(self, points: Points) -> Ints:
        """A row for the best ranks and one for the worst."""

    def classes(self, points: Points) -> Bools:
        """For each point and class, whether it can be in it."""
