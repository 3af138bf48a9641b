"""Statements quoted as evidence."""

from collections.abc import Sequence
from pathlib import PurePath

from prefdsl.ir.spec import Quote, Spec
from prefdsl.render.blocks import Block, Sentence, Table, Tone


def quoted(lead: str, quotes: Sequence[Quote] | None, tone: Tone = "plain") -> list[Block]:
    """A sentence and the statements that it introduces; nothing if there are none."""
    if not quotes:
        return []
    return [Sentence(lead, tone), quote_table(quotes)]


def quote_table(quotes: Sequence[Quote]) -> Table:
    return Table((), [(where(quote), quote.in_full) for quote in quotes])


def rule_quotes(spec: Spec) -> list[Quote]:
    """One for each rule, so two alike for a range; and then the `require` lines."""
    first = len(spec.statements)
    return [*map(spec.quote, range(first, first + len(spec.rules))), *spec.requirements]


def where(quote: Quote) -> str:
    return f"{PurePath(quote.file).name}:{quote.line}"
