"""The answer to `consensus`."""

from dataclasses import dataclass, field

from prefdsl.ir.spec import Quote
from prefdsl.results.order import Dominance


@dataclass(frozen=True, slots=True)
class FirstPlaces:
    """The share of the people who put an alternative first."""

    name: str
    first: float | None = None
    """If each person has one function. Alternatives that tie share that person's place."""
    lowest: float | None = None
    highest: float | None = None
    """If each has a set: the shares for whom it must be first, and for whom it can be."""


@dataclass(frozen=True, slots=True)
class Clash:
    people: tuple[str, ...]
    conflict: tuple[Quote, ...]
    """A minimal set of their statements, and of those that all share, that cannot hold together."""


@dataclass(frozen=True, kw_only=True)
class Consensus(Dominance):
    """Its `relations` are the verdicts that hold for every person."""

    people: int
    possible: tuple[str, ...]
    """The alternatives that can be the best for every person."""
    alternatives: tuple[FirstPlaces, ...]
    clashes: tuple[Clash, ...] | None = ()
    """None if the search for them was cut short."""
    unknown: tuple[str, ...] | None = None
    """Alternatives whose place in `possible` is not settled."""
    left_out: tuple[str, ...] | None = None
    """People whose model gave no answer. The rest of the answer does not speak for them."""
    _is_sure: bool = field(default=True, repr=False)

    @property
    def settled(self) -> bool:
        return super().settled and self._is_sure and self.clashes is not None
