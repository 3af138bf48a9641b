"""What `bayes` learnt: a person's mean function with its intervals, and how people differ."""

from dataclasses import dataclass

from prefdsl.results.fit import AdditiveFit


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
    """`weights` are means over the draws, and `ranges` their intervals."""

    level: float
    """The probability of each interval."""
    consistency: float
    """The median log odds with which the best possible alternative is preferred to the worst."""
    population: People | None = None
