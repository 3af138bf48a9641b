"""What `bayes` learnt: a person's mean function with its intervals, and how people differ."""

from dataclasses import dataclass

from prefdsl.results.fit import AdditiveFit

NEW_PERSON = "no group was named, so this is for a new person from the same population"


@dataclass(frozen=True, slots=True)
class Spread:
    """One criterion's weight across the people."""

    mean: float
    interval: tuple[float, float]
    """Of that mean."""
    lowest: float
    highest: float
    """The share `level` of the people have weights between these two."""


@dataclass(frozen=True)
class People:
    count: int
    weights: dict[str, Spread]


@dataclass(frozen=True, kw_only=True)
class PosteriorFit(AdditiveFit):
    """`weights` are those of the mean function, and `ranges` the intervals of the draws'."""

    level: float
    """The probability of each interval."""
    standard_error: float
    """About the most that sampling leaves in a weight."""
    consistency: float
    """The median log odds with which the best possible alternative is preferred to the worst."""
    population: People | None = None
