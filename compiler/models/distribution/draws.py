"""What a distribution over value functions offers: batches of draws from independent chains."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.points import Points


@dataclass(frozen=True, eq=False)
class Draws:
    """Each array starts with the axes (draws, chains). Every batch has the same chains.

    They are independent of each other, past their warm-up, and a power of two from 32 up.
    """

    scores: Floats
    """Of each point."""
    weights: Floats
    """Each criterion's share of the whole, in the order of the spec."""
    thresholds: Floats
    """The least score of each class but the worst."""
    kept: Bools | None = None
    """The draws that count, if not all do."""
    tolerance: float = 1e-12
    """Scores that differ by no more are tied, as only rounding parts them."""


class Distribution(ABC):
    @abstractmethod
    def draws(self, points: Points) -> Iterator[Draws]:
        """Batches without end, which are the same on every call. Unknown cells are drawn too."""

    @property
    @abstractmethod
    def cases(self) -> str:
        """A sentence that tells the reader what is drawn."""


def not_mixed_error(cause: str) -> UncertainError:
    message = f"the sampler's chains do not mix, so the chances are not known: {cause}"
    hint = "give the marginals a shape, such as `pieces = 3`; `rank` and `best` need no sampling"
    return UncertainError(Diagnostic("not-mixed", message, hint=hint))
