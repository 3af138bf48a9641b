"""The order of the weights, as the order of each criterion's swing from its worst to its best.

It is written as comparisons of made-up pairs. Unlike `weight` rules, those can be taken back.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, product

from prefdsl.cli.sitting import screens
from prefdsl.cli.sitting.terminal import QUIT, SKIP, Terminal
from prefdsl.compiler.queries.asking.made_up import swing
from prefdsl.ir.criteria import Criterion
from prefdsl.render.blocks import Heading, Sentence, Table

_PROMPT = "Their numbers, the most valuable first, or s (skip) or q (quit)? "
_BECAUSE = 'because "the order of the weights"'


def ask_the_order(
    terminal: Terminal, criteria: tuple[Criterion, ...], by: str | None
) -> list[str] | None:
    """The statements, or None to quit."""
    columns = [at for at, each in enumerate(criteria) if each.direction and each.low < each.high]
    if len(columns) < 2:
        terminal.show([Sentence("There are no two criteria with a direction to put in order.")])
        return []
    rows = []
    for number, at in enumerate(columns, 1):
        ends = swing(criteria, at, columns[number - 2]).sides
        best, worst = (screens.with_unit(ends, side, at, criteria[at]) for side in (0, 1))
        rows.append((number, screens.label(criteria[at]), worst, best))
    terminal.show(
        [
            Heading("Which of these improvements are worth most to you?"),
            Sentence("Judge each by how far it goes, and not by the criterion's name."),
            Table(("", "", "from", "to"), rows),
            Sentence(
                "Type 2 1 for a first and a second; 2=1 if they are too close to call.", "aside"
            ),
        ]
    )
    while (reply := terminal.line(_PROMPT)) not in (SKIP, QUIT):
        if tiers := _tiers(reply, columns):
            links = (pair for both in pairwise(tiers) for pair in product(*both))
            pairs = (swing(criteria, upper, lower) for upper, lower in links)
            return [f"{screens.statement(each, '1', criteria, by)} {_BECAUSE}" for each in pairs]
        terminal.show([Sentence(f"Use the numbers 1 to {len(columns)}, each at most once.")])
    return [] if reply == SKIP else None


def _tiers(reply: str, columns: Sequence[int]) -> list[list[int]] | None:
    """Those that are not named come last. None if the reply is no order."""
    numbered = {str(number): column for number, column in enumerate(columns, 1)}
    words = re.findall(r"[^\s,>]+", re.sub(r"\s*=\s*", "=", reply))
    try:
        tiers = [[numbered.pop(number) for number in word.split("=")] for word in words]
    except KeyError:
        return None
    return [*tiers, list(numbered.values())] if tiers else None
