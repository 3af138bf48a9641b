"""The values of an answer that lie past an undeclared range."""

from collections.abc import Sequence

from prefdsl.ir.wording import counted, shortest
from prefdsl.render.blocks import Block, Cell, Sentence, Table, some
from prefdsl.results.base import Outside

_MOST_LISTED = 8
"""More values than this are summed up by criterion."""
_MOST_NAMES = 3
_LEAD = "outside what the model learnt from, so the answer extrapolates"


def outside_blocks(outside: Sequence[Outside] | None) -> list[Block]:
    if not outside:
        return []
    if len(outside) <= _MOST_LISTED:
        rows = [(one.name, one.criterion, shortest(one.value), _range(one)) for one in outside]
        table = Table(("name", "criterion", "value", "range"), rows)
    else:
        by_criterion: dict[str, list[Outside]] = {}
        for one in outside:
            by_criterion.setdefault(one.criterion, []).append(one)
        headers = "criterion", "range", "values", "farthest", "in"
        table = Table(headers, list(map(_summed_up, by_criterion.values())))
    lead = f"{counted(len(outside), 'value lies', 'values lie')} {_LEAD}:"
    blocks: list[Block] = [Sentence(lead, "doubt"), table]
    if fixed := list(dict.fromkeys(one.criterion for one in outside if one.low == one.high)):
        words = f"No statement shows what a change in {some(fixed)} is worth."
        blocks.append(Sentence(words, "doubt"))
    return blocks


def groups_outside(groups: Sequence[str], nouns: tuple[str, str]) -> list[Block]:
    words = f"For {counted(len(groups), *nouns)} a value lies {_LEAD}: {some(groups)}."
    return [Sentence(words, "doubt")] if groups else []


def _summed_up(own: Sequence[Outside]) -> tuple[Cell, ...]:
    farthest = max(own, key=lambda one: (max(one.low - one.value, one.value - one.high), one.value))
    names = some([one.name for one in own], _MOST_NAMES)
    return farthest.criterion, _range(farthest), len(own), shortest(farthest.value), names


def _range(one: Outside) -> str:
    return f"{shortest(one.low)}..{shortest(one.high)}"
