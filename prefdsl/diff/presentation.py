"""Changes for reading."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from prefdsl.diff.changes import Change
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Heading, Sentence, Tone, cell_text, number
from prefdsl.render.quotes import where

_MOST_LINES = 40
_MARKS: dict[str, tuple[str, Tone]] = {
    "added": ("+", "good"),
    "removed": ("-", "bad"),
    "changed": ("*", "plain"),
}


def change_blocks(
    inputs: Sequence[Change], conclusions: Sequence[Change], *, settled: bool
) -> Iterator[Block]:
    if settled and not inputs and not conclusions:
        yield Sentence("No change.", "good")
        return
    yield Heading("statements and data")
    if not inputs:
        yield Sentence("No change.")
    for _, changes in groupby(inputs, key=lambda change: (change.subject, change.change)):
        yield from _lines(changes)
    for (query, line), changes in groupby(conclusions, key=lambda one: (one.query, one.line)):
        yield Heading(f"conclusions of {query}", f"line {line}")
        yield from _lines(changes)
    if not conclusions or not settled:
        yield Heading("conclusions")
        yield (
            Sentence("No change in the answers to the queries that both versions ask.")
            if settled
            else Sentence("Some answers are not settled, and they may have changed.", "doubt")
        )


def _lines(changes: Iterator[Change]) -> Iterator[Sentence]:
    for change in islice(changes, _MOST_LINES):
        mark, tone = _MARKS[change.change]
        group = "" if change.group is None else f"group {change.group}: "
        title = f"{change.subject} {change.name}".rstrip()
        yield Sentence(f"{mark} {group}{title}: {_values(change)}", tone)
        if change.statements and (count := change.statement_count):
            quotes = [f"{quote.in_full} ({where(quote)})" for quote in change.statements]
            quotes += [f"and {count - len(quotes):,} more"] * (count > len(quotes))
            older = counted(count, "older statement")
            yield Sentence(f"  This changes the meaning of {older}: {'; '.join(quotes)}", "doubt")
    if more := sum(1 for _ in changes):
        yield Sentence(f"... and {more:,} more; --json lists them all", "aside")


def _values(change: Change) -> str:
    old, new = change.old, change.new
    if old is None or new is None:
        return cell_text(new if old is None else old)
    texts = cell_text(old), cell_text(new)
    if isinstance(old, float) and isinstance(new, float) and texts[0] == texts[1]:
        texts = number(old, 7), number(new, 7)
    return f"was {texts[0]}; now {texts[1]}"
