"""What a column's title and values suggest about it."""

import re
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import fold
from prefdsl.ir.arrays import Floats

_LESS_IS_BETTER = """price cost costs fee fees rent time duration delay delays distance risk weight
consumption emissions noise errors defects waiting wait late lateness complaints commute latency
minutes debt loss"""
_MORE_IS_BETTER = """quality comfort rating stars score speed power capacity size area space battery
memory storage salary income profit return revenue reliability safety warranty accuracy"""
_SCALES = (
    "no < yes",
    "n < y",
    "none < very low < low < medium < moderate < high < very high",
    "terrible < very bad < very poor < bad < poor < basic < fair < ok < average < good"
    " < very good < great < excellent < luxury",
    "tiny < small < medium < large < huge",
    "bronze < silver < gold < platinum",
    "reject < rejected < maybe < probation < review < accept < accepted < approve < approved",
    "fail < failed < pass < passed < certified",
)
_CLEAR_CORRELATION = 0.3

NAME_TITLES = ("", "id", "name", "no", "nr", "number", "code", "key", "alternative", "label")
RANK_TITLES = ("rank", "ranking", "position", "place")
CLASS_TITLES = ("class", "category", "decision")
GROUP_TITLES = ("person", "respondent", "subject", "participant", "user")
WINNER_TITLES = ("chosen", "winner", "better", "preferred", "best")


class Guess(NamedTuple):
    direction: str
    reason: str


def sign_from_name(title: str) -> int:
    words = set(re.findall(r"[^\W\d_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))))
    less, more = (bool(words & set(known.split())) for known in (_LESS_IS_BETTER, _MORE_IS_BETTER))
    return more - less


def guess_direction(title: str, values: Floats, merit: Floats | None) -> Guess:
    """`merit` is higher for the rows that the table prefers, and NaN where it does not say."""
    if sign := sign_from_name(title):
        return Guess("increasing" if sign > 0 else "decreasing", "from the name")
    if merit is not None:
        known = ~np.isnan(merit)
        if known.sum() > 2 and np.ptp(values[known]) and np.ptp(merit[known]):
            correlation = np.corrcoef(values[known] / np.ptp(values[known]), merit[known])[0, 1]
            if abs(correlation) >= min(_CLEAR_CORRELATION, 2 / np.sqrt(known.sum())):
                return Guess("increasing" if correlation > 0 else "decreasing", "from the data")
    return Guess("increasing", "with nothing to go on")


def in_known_order(words: list[str]) -> list[str] | None:
    """The words from the lowest to the highest, if they all come from one familiar scale."""
    for scale in _SCALES:
        steps = scale.split(" < ")
        if all(fold(word) in steps for word in words):
            return sorted(words, key=lambda word: steps.index(fold(word)))
    return None
