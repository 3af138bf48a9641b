"""What `compare` asks of a set of functions, beyond `find`: evidence for each side."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from prefdsl.compiler.models.base import Model
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote
from prefdsl.results.comparison import Witness


@dataclass(frozen=True, eq=False)
class Lead:
    """An admitted function, as one comparison sees it."""

    side: int
    """The side that it puts ahead: 1 for the left, -1 for the right and 0 for neither."""
    witness: Callable[[], Witness] | None = None


@dataclass(frozen=True, eq=False)
class Claim:
    """What no admitted function does in one comparison."""

    operands: Points
    ruled_out: tuple[tuple[int, bool], ...]
    """Each side that cannot be strictly ahead (True), or cannot even be level (False)."""


class Comparing(Model):
    """A kind may replace these, to show witnesses, give reasons and share work."""

    @abstractmethod
    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        """An admitted function that puts the left side (1) or the right (-1) ahead, or level."""

    def implying(self, claims: list[Claim]) -> dict[Claim, tuple[Quote, ...]]:
        """For each claim that the statements alone imply, some of them of which none is spare."""
        return {}

    def easy_comparisons(self, asked: list[Points]) -> Iterator[list[Points]]:
        """Batches of these that are quicker to settle now and together than each in its turn."""
        return iter(())
