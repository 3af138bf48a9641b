"""What titles, labels and words suggest. Only `init` goes by such lists."""

import re
from typing import NamedTuple

from prefdsl.frontend.names import fold
from prefdsl.frontend.starter.leanings import NO_LEANING, Leaning
from prefdsl.frontend.tables.row_search import WEIGHTS, WEIGHTS_ABROAD

_LESS_IS_BETTER = """price cost costs fee fees rent fare time duration delay delays distance risk
weight mass consumption emissions noise error errors defect defects waiting wait late lateness
complaints commute latency minutes debt loss crime pollution rank changes transfers"""
_MORE_IS_BETTER = """quality comfort rating stars score speed power capacity size area space battery
life range memory ram storage salary income profit return revenue reliability safety warranty
accuracy benefit efficiency experience service support performance security"""
_SIGNS = dict.fromkeys(_LESS_IS_BETTER.split(), -1) | dict.fromkeys(_MORE_IS_BETTER.split(), 1)
_STATED = {
    -1: r"min(imi[sz]e|imum)?\.?|costs?|non[- ]?benefi\w+|neg(ative)?|decreasing|[-−–↓]|-1"
    r"|(the )?(low|lower|less|smaller)( (is|the) better)?",
    1: r"max(imi[sz]e|imum)?\.?|benefi\w+|profit|gain|pos(itive)?|increasing|[+↑]|\+?1"
    r"|(the )?(high|higher|more|larger)( (is|the) better)?",
}
_VERDICTS = (
    "terrible < very bad < very poor < bad < poor < basic < fair < ok < average < good"
    " < very good < great < excellent < luxury"
)
_SCALES = (
    "no < partial < partly < yes",
    "n < y",
    "none < very low < low < medium < moderate < average < high < very high",
    _VERDICTS,
    "strongly disagree < disagree < neutral < agree < strongly agree",
    "tiny < small < medium < large < huge",
    "bronze < silver < gold < platinum",
    "reject < rejected < maybe < probation < review < accept < accepted < approve < approved",
    "fail < failed < pass < passed < certified",
)

ID = r"(.* )?(id|nr|code|ref)|((s|sr|sl|serial|item|row|bid) )?no|number|key|index|name|label|"
RANK = r"((overall|final|world|global) )?(rank|ranking|position|place)"
CLASS = r"class|category|decision"
TOTAL = r"(total|overall|final|weighted)( weighted)?( (score|points|rating|sum|total))?|sum|average"
PERSON = r"(person|respondent|resp|subject|participant|user|individual)( id| num)?|id|sys resp num"
CHOSEN = r"(is )?(chosen|choice|selected|picked|response)( (alt|option|mode))?"
TASK = r"(choice )?(task|set|question|ques|scenario)( id)?"
OPTION = r"alt(ernative)?|option|concept|profile"
WINNER = r"chosen|winner|better|preferred|best"
WEIGHT = f"{WEIGHTS.pattern}|{WEIGHTS_ABROAD.pattern}"
CRITERION = r"(evaluation )?(criteri(on|a)|attributes?|factors?|indicators?|metrics?|features?)"


class Guess(NamedTuple):
    sign: int
    reason: str


NO_GUESS = Guess(1, "with nothing to go on")


def words_of(title: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)))


def is_titled(title: str, pattern: str) -> bool:
    """By its words alone, so that `Rank 2025`, `#` and `BikeID` are `rank`, `` and `bike id`."""
    return re.fullmatch(pattern, " ".join(words_of(title))) is not None


def sign_from_name(title: str) -> int:
    """The last known word decides, as in `battery charging time`, but none after `per` or `to`."""
    for part in re.split(r"\b(?:per|of|to|for)\b", " ".join(words_of(title))):
        if signs := [_SIGNS[word] for word in part.split() if word in _SIGNS]:
            return signs[-1]
    return 0


def stated_sign(text: str) -> int:
    """Of a cell or a remark such as `min`, `benefit` or `lower is better`; else 0."""
    return next((sign for sign, words in _STATED.items() if re.fullmatch(words, fold(text))), 0)


def guess_direction(title: str, leaning: Leaning = NO_LEANING) -> Guess:
    named = sign_from_name(title)
    if named and not (leaning.is_beyond_doubt and leaning.sign != named):
        return Guess(named, "from the name")
    if leaning.sign:
        return Guess(leaning.sign, "from the data" + ", against the name" * bool(named))
    return NO_GUESS


def is_spent(unit: str) -> bool:
    return re.fullmatch(r"[$€£¥]|usd|eur|gbp|chf|min|(day|week|hour)s?", fold(unit)) is not None


def is_verdict(words: list[str]) -> bool:
    """A `good` price is better than a `poor` one, whichever way prices go."""
    return all(fold(word) in _VERDICTS.split(" < ") for word in words)


def in_known_order(words: list[str]) -> list[str] | None:
    """The words from the lowest to the highest, if they all come from one familiar scale."""
    for scale in _SCALES:
        steps = scale.split(" < ")
        if all(fold(word) in steps for word in words):
            return sorted(words, key=lambda word: steps.index(fold(word)))
    return None
