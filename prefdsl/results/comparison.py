"""The answers to `compare`, `expect` and `admits`."""

from dataclasses import dataclass
from typing import Literal

from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Quote
from prefdsl.results.base import Answer


@dataclass(frozen=True)
class Witness:
    """An admitted function that shows one side of a verdict."""

    difference: float
    """The value of the left side minus that of the right."""
    weights: dict[str, float]
    scaling: dict[str, float] | None = None
    """Under `rescale`: multiply each column by this, and the function has maximum margin."""
    contributions: dict[str, float] | None = None
    """The difference split by criterion, where the weights alone do not give it."""
    shares: dict[str, float] | None = None
    """Where the weights are per unit: each criterion's share of the total weight."""
    total_weight: float | None = None
    """With `shares`: the value gained from the worst end of every range to the best."""


@dataclass(frozen=True)
class Reason:
    """Why one side wins under every admitted function."""

    kind: Literal["pareto", "statements", "margin"]
    """It is no worse on any criterion; the statements imply it; or only maximum margin does."""
    statements: tuple[Quote, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison(Answer):
    left: str
    right: str
    verdict: Verdict
    witnesses: tuple[Witness, ...] | None = None
    reason: Reason | None = None
    difference: float | None = None
    """With one function: the value of the left side minus that of the right."""
    contributions: dict[str, float] | None = None
    """With one function: the difference split by criterion."""
    chance: float | None = None
    """Under `bayes`: that the left side is the better."""
    standard_error: float | None = None
    """Under `bayes`: about the most that sampling leaves in a probability."""

    @property
    def settled(self) -> bool:
        return self.verdict is not Verdict.UNKNOWN


@dataclass(frozen=True, kw_only=True)
class Expectation(Answer):
    text: str
    passed: bool | None
    """None if the answer is unknown."""
    comparison: Comparison | None = None
    """The evidence for an expected verdict."""
    classes: tuple[str, ...] | None = None
    """The evidence for an expected class: those that the alternative can be in."""
    score: float | None = None
    thresholds: dict[str, float] | None = None
    rank: int | None = None
    """The evidence for an expected place: that under one function."""
    ahead: tuple[str, ...] | None = None
    """If it fails: those that are above the alternative or, in a set of functions, can be."""
    is_excluded: bool | None = None

    @property
    def settled(self) -> bool:
        return self.passed is not None


@dataclass(frozen=True, kw_only=True)
class Admission(Answer):
    admitted: bool
    weights: dict[str, float]
    scaling: dict[str, float] | None = None
    why_not: str | None = None
