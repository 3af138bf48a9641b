"""The probabilities and intervals that `bayes` adds, in words and tables."""

import math

from prefdsl.ir.wording import listed
from prefdsl.render.blocks import Block, Columns, Sentence, Table, number
from prefdsl.render.chances import chance_text
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison
from prefdsl.results.order import Assignment, Best, Place, Ranking, Sorting
from prefdsl.results.posterior import People, PosteriorFit

_MOST_CONTENDERS, _CONTENDER = 8, 0.01
_MEANINGS = {
    Ranking: "`first` is the chance of being the best, and `above next` of beating the next row.",
    Sorting: "Each chance is that of being put in the class, with slips allowed for.",
}


def chance_columns(answer: Answer) -> Columns:
    """Those that follow an answer's own columns. There are none without a posterior."""
    match answer:
        case Comparison(chance=float(chance)):
            return {"chance": [chance]}
        case Ranking(standard_error=float()):
            places = [each for each in answer.ranking if isinstance(each, Place)]
            return {
                name: [getattr(one, name) for one in places] for name in ("first", "above_next")
            }
        case Sorting(standard_error=float()):
            rows = [
                each.chances or {} for each in answer.assignments if isinstance(each, Assignment)
            ]
            return {f"chance_{name}": [row[name] for row in rows] for name in rows[0]}
    return {}


def in_percent(columns: Columns, answer: Answer) -> Columns:
    """Whole percentages are all the digits that the error allows."""
    return columns | {
        name: ["" if cell is None else chance_text(cell).rjust(len(name)) for cell in cells]
        for name, cells in chance_columns(answer).items()
    }


def chance_blocks(answer: Answer) -> list[Block]:
    if not isinstance(answer, Comparison | Ranking | Sorting | Best) or not answer.standard_error:
        return []
    blocks: list[Block] = []
    if isinstance(answer, Comparison) and answer.chance is not None:
        words = f"The chance that {answer.left} is better than {answer.right}"
        blocks.append(Sentence(f"{words} is {chance_text(answer.chance)}."))
    if isinstance(answer, Best):
        blocks.append(Sentence(f"The chance of being the best: {contenders_text(answer)}."))
    error = f"The sampling error is about {100 * answer.standard_error:.1f} percentage points."
    return [*blocks, Sentence(f"{_MEANINGS.get(type(answer), '')} {error}".strip(), "aside")]


def contenders_text(answer: Best) -> str:
    first = list((answer.first or {}).items())[:_MOST_CONTENDERS]
    shown = first[:1] + [each for each in first[1:] if each[1] >= _CONTENDER]
    return listed([f"{name} {chance_text(chance)}" for name, chance in shown])


def consistency_text(answer: PosteriorFit) -> str:
    lead = math.log(9) / answer.consistency
    if lead > 1:
        return "The statements are close to random"
    return f"A lead of {number(lead, 2)} in score is stated rightly 9 times in 10"


def population_blocks(answer: Answer | None) -> list[Block]:
    if not (isinstance(answer, PosteriorFit) and answer.population):
        return []
    lead = f"The weights across the {answer.population.count:,} people:"
    return [Sentence(lead), _spreads(answer.population, f"{answer.level:.0%}")]


def _spreads(people: People, level: str) -> Table:
    rows = [
        (name, f"{each.mean:.3f}", _range(*each.interval), _range(each.lowest, each.highest))
        for name, each in people.weights.items()
    ]
    return Table(("criterion", "mean", f"its {level} interval", f"{level} of the people"), rows)


def _range(low: float, high: float) -> str:
    return f"{low:.3f} to {high:.3f}"
