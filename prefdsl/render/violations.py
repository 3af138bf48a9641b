"""The statements that a fit does not reproduce, with near ties apart from real reversals."""

from prefdsl.ir.wording import counted, listed
from prefdsl.render.blocks import Block, Sentence, Table, number
from prefdsl.render.quotes import where
from prefdsl.results.fit import AdditiveFit

NEAR_TIE = 0.02
"""Of the scale of scores, which runs from 0 to 1."""
MOST_LISTED = 10


def violation_blocks(fit: AdditiveFit) -> list[Block]:
    if not fit.violated:
        return [Sentence("The fit reproduces every statement.", "good")]
    words, table = violations_text(fit), violations_table(fit)
    if len(table.rows) <= MOST_LISTED:
        return [Sentence(words, "doubt"), table]
    lead = Sentence(f"The {MOST_LISTED} widest misses; the JSON has them all:")
    return [Sentence(words, "doubt"), lead, Table((), table.rows[:MOST_LISTED])]


def violations_text(fit: AdditiveFit) -> str:
    near = sum(miss <= NEAR_TIE for miss in fit.missed_by)
    real = len(fit.violated) - near
    kinds = [counted(real, "real reversal")] * bool(real)
    kinds += [f"{counted(near, 'near tie')} (within {NEAR_TIE} of score)"] * bool(near)
    return f"The fit violates {counted(len(fit.violated), 'statement')}: {listed(kinds)}."


def violations_table(fit: AdditiveFit) -> Table:
    """The widest miss first."""
    missed = sorted(zip(fit.violated, fit.missed_by, strict=True), key=lambda pair: -pair[1])
    return Table((), [(where(quote), _miss(miss), quote.in_full) for quote, miss in missed])


def _miss(size: float) -> str:
    return "near tie" if size <= NEAR_TIE else f"missed by {number(size, 2)}"
