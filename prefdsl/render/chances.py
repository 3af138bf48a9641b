"""Chances in words and tables. Whole percentages are all the digits that their error allows."""

from collections.abc import Sequence

from prefdsl.ir.wording import listed
from prefdsl.render.blocks import Block, Cell, Columns, Sentence, Table
from prefdsl.results.chances import Chance, Chances

_MOST_ROWS = 30
_MOST_RANKS = 10
"""With more alternatives, the table has a few running totals in place of every rank."""
_TOTALS = 3, 10
_MOST_COLUMNS = 5
_CONTENDER = 0.05
"""An alternative that is first this often is named, and has enough cases for its mean weights."""


def chance_text(chance: float) -> str:
    """What happened in some cases and not in others is never rounded to none or to all."""
    text = f"{chance:.0%}"
    if 0 < chance < 1 - 1e-12:
        return {"0%": "<1%", "100%": ">99%"}.get(text, text)
    return text


def first_text(answer: Chances) -> str:
    """Such as "Norma is first in 71% of the cases, and Lyra in 22%"."""
    leader, *others = _contenders(answer)
    rest = [f"{each.name} in {chance_text(each.first)}" for each in others]
    return listed([f"{leader.name} is first in {chance_text(leader.first)} of the cases", *rest])


def chances_blocks(answer: Chances) -> list[Block]:
    ordered = answer.likeliest_first
    blocks: list[Block] = [Sentence(f"{first_text(answer)}.")]
    if sum(each.first for each in ordered) > 1 + 1e-9:
        blocks.append(Sentence("Where alternatives tie, each has the better rank.", "aside"))
    blocks.append(_ranks_table(ordered))
    if len(ordered) > _MOST_ROWS:
        more = f"{len(ordered) - _MOST_ROWS:,} more are in the JSON and the CSV."
        blocks.append(Sentence(more, "aside"))
    if classes := ordered[0].classes:
        rows = [(each.name, *_cells([*(each.classes or {}).values()])) for each in ordered]
        blocks += [Sentence("The chance of each class:"), _table(("name", *classes), rows)]
    error = (
        f"The standard error is at most {100 * answer.standard_error:.1f} percentage points, from"
        f" {answer.draws:,} draws. A chance of 0% need not mean impossible."
    )
    return [
        *blocks,
        *_wins_blocks(answer),
        *_weights_blocks(_contenders(answer)),
        Sentence(answer.cases, "aside"),
        Sentence(error, "aside"),
    ]


def chances_columns(answer: Chances) -> Columns:
    """A row for each alternative, in table order."""
    rows, wins = answer.alternatives, dict(zip(answer.paired, answer.wins, strict=True))
    table: Columns = {
        "name": [each.name for each in rows],
        "first": [each.first for each in rows],
        "mean_rank": [each.mean_rank for each in rows],
        "standard_error": [answer.standard_error] * len(rows),
    }
    for rank, column in enumerate(zip(*(each.ranks for each in rows), strict=True), start=1):
        table[f"rank_{rank}"] = list(column)
    for name in rows[0].classes or ():
        table[f"class_{name}"] = [(each.classes or {})[name] for each in rows]
    for name in answer.likeliest_first[0].weights or ():
        table[f"weight_{name}"] = [each.weights and each.weights[name] for each in rows]
    for at, name in enumerate(answer.paired):
        table[f"beats_{name}"] = [wins[one.name][at] if one.name in wins else None for one in rows]
    return table


def chances_in_brief(answer: Chances) -> dict[str, Cell]:
    leader, *others = _contenders(answer)
    return {
        "first": leader.name,
        "chance": f"{chance_text(leader.first):>6}",
        "then": ", ".join(f"{each.name} {chance_text(each.first)}" for each in others),
    }


def _contenders(answer: Chances) -> list[Chance]:
    leader, *others = answer.likeliest_first[:_MOST_COLUMNS]
    return [leader, *(each for each in others if each.first >= _CONTENDER)]


def _cells(chances: Sequence[float]) -> list[str]:
    return list(map(chance_text, chances))


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Names, and then figures that end where their headers do."""
    widths = [0, *(max(len(header), len(">99%")) for header in headers[1:])]
    padded = [list(map(str.rjust, row, widths)) for row in (headers, *rows)]
    return Table(padded[0], padded[1:])


def _ranks_table(ordered: list[Chance]) -> Table:
    if len(ordered) <= _MOST_RANKS:
        later = [f"rank {rank}" for rank in range(2, len(ordered) + 1)]
        return _table(
            ("name", "first", *later), [(one.name, *_cells(one.ranks)) for one in ordered]
        )
    digits = 1 if len(ordered) <= _MOST_ROWS else None
    rows = [
        (
            each.name,
            *_cells([sum(each.ranks[:top]) for top in (1, *_TOTALS)]),
            str(round(each.mean_rank, digits)),
        )
        for each in ordered[:_MOST_ROWS]
    ]
    return _table(("name", "first", *(f"top {top}" for top in _TOTALS), "mean rank"), rows)


def _wins_blocks(answer: Chances) -> list[Block]:
    place = {name: index for index, name in enumerate(answer.paired)}
    names = [each.name for each in answer.likeliest_first if each.name in place][:_MOST_COLUMNS]
    rows = [
        (name, *("" if name == to else chance_text(wins[place[to]]) for to in names))
        for name in names
        for wins in [answer.wins[place[name]]]
    ]
    lead = Sentence("How often the row is better than the column:")
    return [lead, _table(("", *names), rows)] if len(names) > 1 else []


def _weights_blocks(contenders: list[Chance]) -> list[Block]:
    weights = [each.weights or {} for each in contenders]
    rows = [(name, *_cells([own[name] for own in weights])) for name in weights[0]]
    lead = Sentence("The mean weights in the cases where each is first:")
    return [lead, _table(("criterion", *(each.name for each in contenders)), rows)]
