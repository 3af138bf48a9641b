"""Notes, each said once: a caveat under its answer, and the rest together at the end."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Sentence, as_sentence, some
from prefdsl.results.notes import MethodNote
from prefdsl.results.run import Result

Bearers = dict[str, dict[str | None, None]]
"""The models whose answers carry a note, each with those of its groups."""

_MOST_A_MODEL = 8
"""Hundreds of groups can have as many different notes."""
_GROUPS_NAMED = 3


def note_blocks(notes: Sequence[str]) -> list[Block]:
    """Of one answer. Those on method share a line."""
    lines = [f"Note: {as_sentence(note)}" for note in notes if not isinstance(note, MethodNote)]
    if method := [note.removesuffix(".") for note in notes if isinstance(note, MethodNote)]:
        lines.append(f"Method: {'; '.join(method)}.")
    return [Sentence(line, "aside") for line in lines]


def closing_notes(results: Iterable[Result], *, in_full: bool) -> dict[str, Bearers]:
    """Those on method, those that models or groups share, and those of groups not shown in full."""
    found: dict[str, Bearers] = defaultdict(lambda: defaultdict(dict))
    for result in results:
        for note in (result.answer.notes if result.answer else None) or ():
            found[note][result.model][result.group] = None

    def waits(note: str, bearers: Bearers) -> bool:
        first, *others = (group for groups in bearers.values() for group in groups)
        return isinstance(note, MethodNote) or bool(others) or not (in_full or first is None)

    return {note: bearers for note, bearers in found.items() if waits(note, bearers)}


def closing_blocks(notes: Mapping[str, Bearers]) -> list[Block]:
    """Under the names of those who bear them. Of the notes of groups, only the commonest."""
    by_bearers: dict[str, list[str]] = defaultdict(list)
    shown: Counter[str] = Counter()
    for note, bearers in sorted(notes.items(), key=lambda item: -max(map(len, item[1].values()))):
        model = next(iter(bearers))
        shown[model] += None not in bearers[model]
        if None in bearers[model] or shown[model] <= _MOST_A_MODEL:
            by_bearers["; ".join(_bearer(*each) for each in bearers.items())].append(note)
    blocks: list[Block] = []
    for whose, own in by_bearers.items():
        blocks.append(Sentence(f"For {whose}:"))
        blocks += [Sentence(f"- {as_sentence(note)}", "aside") for note in own]
    if rest := sum(max(count - _MOST_A_MODEL, 0) for count in shown.values()):
        blocks.append(Sentence(f"The JSON has {counted(rest, 'rarer note')} as well.", "aside"))
    return blocks


def _bearer(model: str, groups: Mapping[str | None, None]) -> str:
    names = [group for group in groups if group is not None]
    if len(names) > _GROUPS_NAMED:
        return f"model {model}, in {counted(len(names), 'group')}"
    return f"model {model}" + f", group{'s' * (len(names) > 1)} {some(names)}" * bool(names)
