"""What a summary is made of, and the phrases that all kinds of summary share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from prefdsl.ir.criteria import Criterion
from prefdsl.ir.spec import Quote
from prefdsl.ir.wording import listed
from prefdsl.render.blocks import Sentence, Table, Tone, as_sentence
from prefdsl.render.explanations import improvement_blocks
from prefdsl.report.views import Findings
from prefdsl.results.explanation import Improvement
from prefdsl.results.fit import Fit

MOST_NAMED = 5
MOST_REASONS = 3
OFTEN = 0.05
"""An alternative that is first so often is named as a contender."""

Bar = tuple[str, float, str]
"""A name, a length from 0 to 1, and the figure that stands for it."""


@dataclass
class Summary:
    headline: str
    tone: Tone = "plain"
    rows: dict[str, list[Sentence]] = field(default_factory=dict)
    """By their label."""
    caption: str = ""
    bars: Sequence[Bar] = ()

    def add(self, label: str, text: str, tone: Tone = "plain") -> None:
        """An empty text adds nothing, and nor does one that is there."""
        if text and (sentence := Sentence(as_sentence(text), tone)) not in self.rows.get(label, ()):
            self.rows.setdefault(label, []).append(sentence)


def named(names: Sequence[str], last: str = "and", most: int = MOST_NAMED) -> str:
    more = len(names) - most
    return listed([*names[:most], f"{more:,} more"] if more > 1 else names, last)


def quotes_text(quotes: Sequence[Quote]) -> str:
    more = len(quotes) - MOST_REASONS
    texts = [quote.in_full for quote in quotes[:MOST_REASONS]]
    return "; ".join(texts + [f"and {more:,} more"] * (more > 0))


def under(found: Findings, among: Sequence[Findings]) -> str:
    """Which model speaks, where the spec has several."""
    return tag(found.name, len({each.name for each in among}) * (not found.is_added))


def tag(model: str, models: int) -> str:
    return f" (model “{model}”)" * (models > 1)


def heaviest_text(shares: Mapping[str, float]) -> str:
    names = sorted((name for name in shares if shares[name] > 0), key=lambda name: -shares[name])
    return listed([f"{name} ({shares[name]:.0%})" for name in names[:MOST_REASONS]])


def changes_text(found: Findings) -> str:
    """As the table below has them, whose figures are rounded so that they are enough."""
    answer, fit = found.get("improve", Improvement), found.get("fit", Fit)
    if not (answer and fit):
        return ""
    blocks = improvement_blocks(answer)
    rows = next((block.rows for block in blocks if isinstance(block, Table)), ())
    goal = f"reach {answer.next_class}" if answer.next_class else "draw level"
    if not rows:
        return f"No change in a single criterion lets {answer.name} {goal}" * bool(answer.needed)
    by_name = {each.name: each for each in found.model.spec.criteria}
    changes = [
        f"{name} were {grouped(str(needed), by_name[str(name)])}" for name, _, needed, _ in rows
    ]
    limits = [note for note in answer.notes or () if note not in (fit.notes or ())]
    more = len(changes) - MOST_REASONS
    changes[MOST_REASONS:] = (
        [f"through one of {more} other criteria"] if more > 1 else changes[MOST_REASONS:]
    )
    words = f"{answer.name} would {goal} if its {', or '.join(changes)}"
    return "; ".join([words, *limits])


def grouped(value: str, criterion: Criterion) -> str:
    """A level in quotes. A number gets commas from five digits on, so that no year does."""
    digits = value.partition(" ")[0].partition(".")[0]
    if criterion.levels:
        return f"“{value}”"
    if ".." in value or len(digits) < 5 or not digits.isdecimal():
        return value
    return f"{int(digits):,}{value.removeprefix(digits)}"
