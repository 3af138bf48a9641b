"""The probabilities that `bayes` adds, and how much of a change is only sampling error."""

import math

from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison
from prefdsl.results.order import Assignment, Best, Place, Ranking, Sorting
from prefdsl.results.posterior import PosteriorFit

_ERRORS = 3.0
"""Standard errors of a difference."""
_OF_AN_END = 2.1
"""The error of an end of a 90% interval, beside that of the mean."""


def chance_facts(answer: Answer) -> dict[tuple[str, str], float]:
    match answer:
        case Comparison(chance=float(chance)):
            return {("chance", ""): chance}
        case Best(first=dict(first)):
            return {("chance of first", name): first.get(name, 0.0) for name in answer.possible}
        case Ranking():
            places = (each for each in answer.ranking if isinstance(each, Place))
            return {
                ("chance of first", one.name): one.first for one in places if one.first is not None
            }
        case Sorting():
            return {
                (f"chance of class {title}", row.name): chance
                for row in answer.assignments
                if isinstance(row, Assignment)
                for title, chance in (row.chances or {}).items()
            }
    return {}


def sampling_error(*answers: Answer) -> float:
    """A smaller change between them means nothing. It is 0 if nothing was sampled."""
    errors = (
        (each.standard_error or 0.0) * (_OF_AN_END if isinstance(each, PosteriorFit) else 1)
        for each in answers
        if isinstance(each, Comparison | Best | Ranking | Sorting | PosteriorFit)
    )
    return _ERRORS * math.hypot(*errors)
