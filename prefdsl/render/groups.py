"""One query as many groups answered it: a row for each, and a tally."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Cell, Columns, Sentence, Table, cell_text, number, some
from prefdsl.render.chances import chance_text, chances_in_brief
from prefdsl.render.columns import columns_of, labelled, stacked
from prefdsl.render.explanation_columns import in_brief
from prefdsl.render.outside import groups_outside
from prefdsl.render.posteriors import contenders_text, in_percent, population_blocks
from prefdsl.render.present import on_blocks
from prefdsl.render.quotes import where
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.explanation import Sensitivity, Standing, Tradeoff
from prefdsl.results.fit import Fit
from prefdsl.results.order import Best, Dominance, Place, Question, Ranking
from prefdsl.results.run import Result

_TALLIED = ("verdict", "passed", "consistent", "admitted", "unique", "first", "possible")
_MOST_NAMES = 8

Nouns = tuple[str, str]
"""What one group and several are called."""


def group_blocks(results: Sequence[Result], nouns: Nouns = ("group", "groups")) -> list[Block]:
    answers = [
        (result.group, result.answer) for result in results if result.answer and not result.error
    ]
    table = stacked(_rows(nouns[0], group, answer) for group, answer in answers)
    blocks: list[Block] = []
    first = answers[0][1] if answers else None
    if isinstance(first, Comparison):
        blocks.append(Sentence(f"{first.left} against {first.right}"))
    elif isinstance(first, Expectation):
        blocks.append(Sentence(first.text))
    elif isinstance(first, Tradeoff):
        unit = first.units[1] if first.units[1] not in ("", "level") else "Units"
        blocks.append(Sentence(f"{unit} of {first.second} for one unit of {first.first}"))
    if first and (set(table.get("passed", ())) != {True} or "dropped" in table):
        blocks += [*on_blocks(first), Table.of(table)]
    tallied = (name for name in _TALLIED if name in table and not isinstance(table[name][0], float))
    blocks += [_tally(name, table[name], nouns) for name in tallied][:1]
    blocks += population_blocks(first)
    blocks += groups_outside([str(group) for group, answer in answers if answer.outside], nouns)
    failed = sorted((one for one in results if one.error), key=lambda one: str(one.error))
    for code, struck in groupby(failed, key=lambda one: one.error):
        groups = [str(result.group) for result in struck]
        lead = f"No answer for {counted(len(groups), *nouns)}, because of [{code}]"
        blocks.append(Sentence(f"{lead}: {some(groups)}.", "bad"))
    return blocks


def _rows(title: str, group: str | None, answer: Answer) -> Columns:
    brief = _in_brief(answer)
    cells = {name: [cell] for name, cell in (brief or {}).items()}
    table = in_percent(columns_of(answer), answer) if brief is None else cells
    table = labelled({title: group}, table)
    height = len(table[title])
    if answer.dropped:
        table["dropped"] = [some([where(quote) for quote in answer.dropped])] * height
    if not answer.settled and not isinstance(answer, Comparison | Expectation):
        table["settled"] = [False] * height
    return table


def _in_brief(answer: Answer) -> dict[str, Cell] | None:
    """One row that stands for the answer, if its own table is not the best way to show it."""
    match answer:
        case Comparison(chance=float(chance)):
            return {"verdict": answer.verdict.value, "chance": f"{chance_text(chance):>6}"}
        case Comparison():
            return {"verdict": answer.verdict.value}
        case Expectation():
            return {"passed": "unknown" if answer.passed is None else answer.passed}
        case Conflicts():
            drop = some([where(quote) for quote in answer.drop])
            return {"consistent": answer.consistent, "cause": answer.cause, "drop": drop}
        case Best(first=dict()):
            return {"first": some(answer.possible), "chances": contenders_text(answer)}
        case Best():
            return {"possible": some(answer.possible), "necessary": some(answer.necessary)}
        case Tradeoff():
            rates = {"rate": answer.rate, "lowest": answer.lowest, "highest": answer.highest}
            return {name: _rate(rate) for name, rate in rates.items() if rate is not None}
        case Chances():
            return chances_in_brief(answer)
        case Dominance():
            return {"pairs decided": answer.relations.decided()}
        case Question():
            return {"ask next": f"{answer.left} or {answer.right}" if answer.left else "nothing"}
        case Ranking() if places := [one for one in answer.ranking if isinstance(one, Place)]:
            first = places[0].first
            return {
                "first": some([place.name for place in places if place.rank == 1]),
                **({} if first is None else {"chance": f"{chance_text(first):>6}"}),
                "then": some([place.name for place in places if place.rank > 1]),
            }
        case Standing() | Sensitivity():
            return in_brief(answer)
        case Fit():
            unique: dict[str, Cell] = {} if answer.unique is None else {"unique": answer.unique}
            shares = {f"group {one.name}": one.weight for one in answer.groups or ()}
            weights = _weights(answer) | (shares if answer.weights else {})
            return unique | {f"{name} ": cell for name, cell in weights.items()}
    return None


def _rate(rate: float) -> Cell:
    return "no limit" if math.isinf(rate) else "none" if math.isnan(rate) else rate


def _weights(answer: Fit) -> dict[str, Cell]:
    if answer.weights:
        return dict(answer.weights)
    return {
        name: "..".join("" if end is None else number(end, 3) for end in ends)
        for name, ends in (answer.ranges or {}).items()
    }


def _tally(name: str, column: list[Cell], nouns: Nouns) -> Sentence:
    counts = Counter(map(cell_text, column))
    parts = [
        f"{value or 'none'} in {counted(count, *nouns)}"
        for value, count in counts.most_common(_MOST_NAMES)
    ]
    rest = "; ..." * (len(counts) > _MOST_NAMES)
    return Sentence(f"{name.capitalize()}: {'; '.join(parts)}{rest}")
