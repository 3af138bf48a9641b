"""The alternatives that a `require` knocks out."""

from collections.abc import Sequence
from dataclasses import replace

from prefdsl.ir.spec import Quote
from prefdsl.render.blocks import Block, Sentence, some
from prefdsl.render.quotes import where
from prefdsl.results.base import Excluded

_MOST_NAMES = 30


def exclusion_blocks(excluded: Sequence[Excluded] | None) -> list[Block]:
    return [
        Sentence(f"Excluded by {rule_text(rule)}: {some(names, _MOST_NAMES)}.")
        for rule, names in _by_rule(excluded or ()).items()
    ]


def exclusion_reminder(excluded: Sequence[Excluded]) -> Sentence:
    return Sentence(f"Excluded, as above: {some([each.name for each in excluded], 3)}.", "aside")


def exclusions_text(excluded: Sequence[Excluded]) -> str:
    """All of them, for one cell."""
    rules = _by_rule(excluded).items()
    return "; ".join(f"{', '.join(names)}: {rule_text(rule)}" for rule, names in rules)


def rule_text(rule: Excluded) -> str:
    because = f', because "{rule.because}"' if rule.because else ""
    return f"`{rule.text}` ({where(Quote(rule.file, rule.line, rule.text))}{because})"


def _by_rule(excluded: Sequence[Excluded]) -> dict[Excluded, list[str]]:
    names: dict[Excluded, list[str]] = {}
    for each in sorted(excluded, key=lambda one: (one.file, one.line)):
        names.setdefault(replace(each, name=""), []).append(each.name)
    return names
