"""Changes in chances that are too large to be the sampling error of the two answers."""

import math
from collections.abc import Iterator

from prefdsl.render.blocks import Cell
from prefdsl.results.chances import Chances

_ERRORS = 3.0, 4.0
"""Standard errors of a difference. The second is for figures of which there are many."""

_Figure = tuple[str, str, float, float]
"""The subject, the name, and the old and the new probability."""


def chance_changes(old: Chances, new: Chances) -> Iterator[tuple[str, str, Cell, Cell]]:
    """Of first places and classes; and for each alternative the largest of a later rank or win."""
    error = math.hypot(old.standard_error, new.standard_error)
    single, largest = (errors * error for errors in _ERRORS)
    before = {each.name: each for each in old.alternatives}
    wins, earlier_wins = _wins(new), _wins(old)
    for now in new.alternatives:
        name = now.name
        if (was := before.pop(name, None)) is None:
            yield "chance of first", name, None, round(now.first, 2)
            continue
        yield from _beyond(single, [("chance of first", name, was.first, now.first)])
        for title, chance in (now.classes or {}).items():
            earlier = (was.classes or {}).get(title, 0.0)
            yield from _beyond(largest, [(f"chance of class {title}", name, earlier, chance)])
        pairs = enumerate(zip(was.ranks[1:], now.ranks[1:], strict=False), start=2)
        yield from _beyond(largest, [(f"chance of rank {at}", name, *pair) for at, pair in pairs])
        own, earlier_own = wins.get(name, {}), earlier_wins.get(name, {})
        rivals = sorted(rival for rival in own.keys() & earlier_own.keys() if rival > name)
        beats = [("chance to win", f"{name} > {to}", earlier_own[to], own[to]) for to in rivals]
        yield from _beyond(largest, beats)
    for name, was in before.items():
        yield "chance of first", name, round(was.first, 2), None


def _beyond(limit: float, figures: list[_Figure]) -> Iterator[_Figure]:
    """The one that changed most, if it changed by more."""
    for subject, name, was, now in sorted(figures, key=lambda one: -abs(one[2] - one[3]))[:1]:
        if abs(was - now) > limit:
            yield subject, name, round(was, 2), round(now, 2)


def _wins(answer: Chances) -> dict[str, dict[str, float]]:
    names = answer.paired
    rows = zip(names, answer.wins, strict=True)
    return {name: dict(zip(names, row, strict=True)) for name, row in rows}
