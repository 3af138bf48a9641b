"""What a column's title and values suggest about it."""

import re
from typing import NamedTuple

from prefdsl.frontend.names import fold
from prefdsl.frontend.starter.leanings import NO_LEANING, Leaning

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


def guess_direction(title: str, leaning: Leaning = NO_LEANING) -> Guess:
    named = sign_from_name(title)
    if named and not (leaning.is_beyond_doubt and leaning.sign != named):
        sign, reason = named, "from the name"
    elif leaning.sign:
        sign, reason = leaning.sign, "from the data" + ", against the name" * bool(named)
    else:
        sign, reason = 1, "with nothing to go on"
    return Guess("increasing" if sign > 0 else "decreasing", reason)


def in_known_order(words: list[str]) -> list[str] | None:
    """The words from the lowest to the highest, if they all come from one familiar scale."""
    for scale in _SCALES:
        steps = scale.split(" < ")
        if all(fold(word) in steps for word in words):
            return sorted(words, key=lambda word: steps.index(fold(word)))
    return None
