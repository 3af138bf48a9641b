"""What a fitted model says of a new table."""

from dataclasses import dataclass

from prefdsl.results.base import Answer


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
