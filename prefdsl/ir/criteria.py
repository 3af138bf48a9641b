"""Criteria, and named sets of them."""

from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum, StrEnum

from prefdsl.ir.diagnostics import Span
from prefdsl.ir.near import Near, distance_range
from prefdsl.ir.wording import shortest


class Direction(IntEnum):
    """The sign that a criterion's slope must have."""

    DECREASING = -1
    FREE = 0
    INCREASING = 1


class Curvature(StrEnum):
    """The shape of a marginal, drawn against the value."""

    ANY = "any"
    LINEAR = "linear"
    CONCAVE = "concave"
    CONVEX = "convex"


@dataclass(frozen=True, slots=True)
class Criterion:
    name: str
    direction: Direction
    low: float
    high: float
    """The declared range, else that of the alternatives and statements. Levels count from 0."""
    span: Span
    declared_range: bool = False
    levels: tuple[str, ...] = ()
    unit: str = ""
    position: int | None = None
    """Its place in the canonical order, which the compiler works out for each model."""
    curvature: Curvature = Curvature.ANY
    is_ordered: bool = True
    """False for `categories`: free levels whose order means nothing."""
    places: tuple[int, ...] = ()
    """Each category's place in the canonical order, which the compiler works out too."""
    near: Near | None = None
    """If given, the values and the range are distances from its target."""

    @property
    def first(self) -> int:
        """The category that comes first in the canonical order."""
        return self.places.index(0) if self.places else 0

    @property
    def has_steps(self) -> bool:
        """Do linear models weigh its levels or categories one by one?"""
        return bool(self.levels) and self.curvature is not Curvature.LINEAR

    @property
    def linear_weights(self) -> int:
        """One, or one for each category or step between levels."""
        return max(1, len(self.levels) - self.is_ordered) if self.has_steps else 1

    @property
    def nature(self) -> str:
        """As its line says it: `increasing concave`, `near 9` or `categories`."""
        if not self.is_ordered:
            return "categories"
        way = f"near {self.near.target:f}" if self.near else self.direction.name.lower()
        return way if self.curvature is Curvature.ANY else f"{way} {self.curvature}"

    @property
    def as_typed(self) -> "Criterion":
        """On the user's own values, in which a `near` criterion has no direction."""
        if not self.near:
            return self
        low, high = self.near.low, self.near.high
        return replace(self, direction=Direction.FREE, low=low, high=high, near=None)

    def near_to(self, target: Decimal) -> "Criterion":
        """The reverse of `as_typed`."""
        near = Near(target, self.low, self.high)
        low, high = distance_range(float(near.offset(self.low)), float(near.offset(self.high)))
        return replace(self, direction=Direction.DECREASING, low=low, high=high, near=near)

    def show(self, value: float) -> str:
        """A value as the user would type it."""
        return self.levels[int(value)] if self.levels else shortest(value)

    def show_range(self) -> str:
        typed = self.as_typed
        return f"{self.show(typed.low)}..{self.show(typed.high)}"


@dataclass(frozen=True, slots=True)
class CriterionSet:
    """A `group`, or the one criterion that a rule or an `on` names."""

    name: str
    criteria: tuple[int, ...]
    """Ascending indices of all the criteria in it, at any depth."""
    members: tuple[str, ...] = ()
    """The criteria and groups that a `group` line lists."""
    span: Span | None = None
