"""What a fitted model says of a new table."""

from dataclasses import dataclass, field

from prefdsl.results.base import Answer
from prefdsl.results.explanation import Value

MOST_REASONS = 3


@dataclass(frozen=True, slots=True)
class Score:
    name: str
    score: float
    rank: int
    """Within the table; ties share the better rank."""
    class_: str | None = None


@dataclass(frozen=True, kw_only=True)
class Scores(Answer):
    scores: tuple[Score, ...]
    """In table order."""
    thresholds: dict[str, float] | None = None


@dataclass(frozen=True, slots=True)
class ExplainedScore(Score):
    values: dict[str, Value] = field(default_factory=dict)
    contributions: dict[str, float] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()
    """The few criteria on which it loses most against their best values, the costliest first."""
    next_class: str | None = None
    changes: dict[str, Value | None] | None = None
    """By criterion, the nearest value that alone reaches the next class; None if none does."""


@dataclass(frozen=True, kw_only=True)
class ExplainedScores(Scores):
    scores: tuple[ExplainedScore, ...]
    at_best: dict[str, float]
    """What each criterion contributes at its best value."""
