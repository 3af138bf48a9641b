"""The answer to `conflicts`."""

from dataclasses import dataclass
from typing import Literal

from prefdsl.ir.spec import Quote
from prefdsl.results.base import Answer


@dataclass(frozen=True, kw_only=True)
class Conflicts(Answer):
    consistent: bool
    conflict: tuple[Quote, ...] = ()
    """A minimal set of statements that cannot hold together."""
    directions: tuple[Quote, ...] | None = None
    """The monotonicity declarations that take part in it."""
    cause: Literal["cycle", "direction", "shape", "rules"] | None = None
    explanation: str | None = None
    drop: tuple[Quote, ...] = ()
    """The fewest statements whose removal mends every conflict."""
    drop_is_smallest: bool | None = None
    """False if the search ended before it proved that."""
    drop_has_rivals: bool | None = None
    """Other sets are equally small."""
    rivals: tuple[tuple[Quote, ...], ...] | None = None
    """The first of those."""

    @property
    def settled(self) -> bool:
        return self.drop_is_smallest is not False
