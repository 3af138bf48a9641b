"""The answers to `explain`, `improve`, `sensitivity` and `tradeoff`."""

from dataclasses import dataclass, field

from prefdsl.results.base import Answer

Value = float | str
"""A number, the name of a level, or the ends of a cell that is not known, such as `1..3`."""


@dataclass(frozen=True, kw_only=True)
class Standing(Answer):
    """Where an alternative stands, and what it is measured against."""

    name: str
    score: float
    rank: int | None
    """Among the candidates. None if it is excluded."""
    class_: str | None = None
    next_class: str | None = None
    against: str | None = None
    """If there is no next class: the best of the other candidates."""
    target: float | None = None
    """The least score of the next class, or else the score of that candidate."""
    needed: float
    """The points that it lacks; 0 for a leader, and in the best class."""
    values: dict[str, Value]
    _units: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def units(self) -> dict[str, str]:
        return self._units


@dataclass(frozen=True, kw_only=True)
class Explanation(Standing):
    contributions: dict[str, float]
    """They add up to the score."""
    at_best: dict[str, float]
    """What each criterion would contribute at its best value."""
    costs: dict[str, float]
    """The points lost to the other candidate, or else to the best value; the largest first."""
    against_values: dict[str, Value] | None = None
    against_contributions: dict[str, float] | None = None
    groups: dict[str, tuple[str, ...]] | None = None
    """The criteria in each."""


@dataclass(frozen=True, kw_only=True)
class Improvement(Standing):
    changes: dict[str, Value | None]
    """For each criterion, the nearest value that is enough by itself; None if none is."""


@dataclass(frozen=True, slots=True)
class Leeway:
    """The shares of the total between which one weight leaves the winners as they are."""

    name: str
    weight: float
    lowest: float | None
    highest: float | None
    """Both are None if the weight cannot be moved."""
    below: tuple[str, ...]
    above: tuple[str, ...]
    """Who wins just past each end; nobody new if that is 0 or 1."""


@dataclass(frozen=True, kw_only=True)
class Sensitivity(Answer):
    winners: tuple[str, ...]
    weights: tuple[Leeway, ...]
    groups: tuple[Leeway, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Tradeoff(Answer):
    """Units of `second` for one of `first`. Infinity and NaN, which is 0 / 0, are null in JSON."""

    first: str
    second: str
    rate: float | None = None
    """With one function."""
    lowest: float | None = None
    highest: float | None = None
    """Over a set of functions, which may only approach them; or a credible interval."""
    _units: tuple[str, str] = field(default=("", ""), repr=False)

    @property
    def units(self) -> tuple[str, str]:
        return self._units
