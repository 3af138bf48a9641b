"""The answer of `query chances`."""

from dataclasses import dataclass

from prefdsl.results.base import Answer


@dataclass(frozen=True, slots=True)
class Chance:
    name: str
    first: float
    """The probability that nothing beats it. Tied alternatives are both first."""
    ranks: tuple[float, ...]
    """The probability of each rank from 1 on. Ties share the better rank."""
    mean_rank: float
    weights: dict[str, float] | None
    """The criteria's mean shares in the cases where it is first; None if there were none."""
    classes: dict[str, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Chances(Answer):
    alternatives: tuple[Chance, ...]
    wins: tuple[tuple[float, ...], ...]
    """Entry [i][j] is the probability that alternative i is strictly better than j."""
    wins_among: tuple[str, ...] | None = None
    """If the table is large, the only alternatives that `wins` holds; `ranks` is then cut too."""
    standard_error: float
    """The largest of any of the probabilities."""
    draws: int
    cases: str
    """What was drawn, in a sentence."""

    @property
    def paired(self) -> tuple[str, ...]:
        """The names of the rows and columns of `wins`."""
        return self.wins_among or tuple(each.name for each in self.alternatives)

    @property
    def likeliest_first(self) -> list[Chance]:
        return sorted(self.alternatives, key=lambda each: (-each.first, each.mean_rank, each.name))
