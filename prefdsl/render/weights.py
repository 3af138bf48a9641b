"""`tradeoff`, `sensitivity` and the weights of groups, in words and tables."""

import math
from collections.abc import Sequence

from prefdsl.ir.wording import listed
from prefdsl.render.blocks import Block, Cell, Sentence, Table, number, percent, some
from prefdsl.results.explanation import Leeway, Sensitivity, Tradeoff
from prefdsl.results.fit import GroupWeight


def tradeoff_blocks(answer: Tradeoff) -> list[Block]:
    (first, second), (own, other) = (answer.first, answer.second), answer.units
    one = f"One unit of {first}" + f" ({own})" * bool(own)
    if own == "level":
        one = f"One level of {first}"
    units = f"{'levels' if other == 'level' else other or 'units'} of {second}"
    low, high = answer.lowest, answer.highest
    least = answer.rate if answer.rate is not None else low
    assert least is not None
    if math.isnan(least):
        return [Sentence(f"Neither {first} nor {second} has any weight, so there is no rate.")]
    if math.isinf(least):
        return [Sentence(f"{second} has no weight, so no amount of it makes up for {first}.")]
    if low is None or high is None or (low == high and answer.rate is None):
        why = f", as {first} has no weight" * (not least)
        return [Sentence(f"{one} is worth {number(least)} {units}{why}.")]
    span = f"at least {number(low)}" if math.isinf(high) else f"{number(low)} to {number(high)}"
    if answer.rate is not None:
        return [Sentence(f"{one} is worth {number(least)} {units}; credibly {span}.")]
    if math.isinf(high) and not low:
        words = f"{one} may be worth any amount of {second}: nothing sets a limit."
        return [Sentence(words, "doubt")]
    return [Sentence(f"{one} is worth {span} {units}{', with no upper limit' * math.isinf(high)}.")]


def sensitivity_blocks(answer: Sensitivity) -> list[Block]:
    named = named_leeways(answer)
    rows: list[tuple[Cell, ...]] = [
        (name, *map(percent, (each.weight, each.lowest, each.highest)), *_successors(each))
        for name, each in named
    ]
    lead = f"{some(answer.winners)} {'wins' if len(answer.winners) == 1 else 'tie for first'}."
    how = "One weight moves at a time, and the others keep their proportions."
    headers = "weight of", "now", "lowest", "highest", "below that", "above that"
    blocks: list[Block] = [Sentence(f"{lead} {closest_call(answer)}"), Table(headers, rows)]
    if fixed := [name for name, each in named if each.lowest is None]:
        how += f" That gives no way to move {listed(fixed)}."
    return [*blocks, Sentence(how, "aside")]


def group_weight_blocks(groups: Sequence[GroupWeight] | None) -> list[Block]:
    if not groups:
        return []
    columns: dict[str, list[Cell]] = {"group": [each.name for each in groups]}
    for title, field in ("share", "weight"), ("lowest", "lowest"), ("highest", "highest"):
        if getattr(groups[0], field) is not None:
            columns[title] = [percent(getattr(each, field)) for each in groups]
    if len(columns) == 1:
        return []
    columns["members"] = [", ".join(each.members) for each in groups]
    return [Sentence("Each group's share of the total weight:"), Table.of(columns)]


def _successors(leeway: Leeway) -> list[str]:
    return [
        f"{some(names)} {'wins' if len(names) == 1 else 'tie'}" if names else ""
        for names in (leeway.below, leeway.above)
    ]


def named_leeways(answer: Sensitivity) -> list[tuple[str, Leeway]]:
    groups = [(f"group {each.name}", each) for each in answer.groups or ()]
    return [*((each.name, each) for each in answer.weights), *groups]


def closest_call(answer: Sensitivity) -> str:
    calls = [
        (round(abs(end - each.weight), 9), name, way, each.weight, end, names)
        for name, each in named_leeways(answer)
        for way, end, names in (
            ("falls", each.lowest, each.below),
            ("rises", each.highest, each.above),
        )
        if names and end is not None
    ]
    if not calls:
        return "No change in a single weight alters that."
    distance, name, way, now, end, names = min(calls)
    if not distance:
        return "The least change in a weight can alter that."
    move = f"from {percent(now).strip()} past {percent(end).strip()}"
    return f"The closest call: {some(names)} takes over if the weight of {name} {way} {move}."
