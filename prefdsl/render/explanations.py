"""`explain`, `improve` and `score --explain` in words, for someone who did not win."""

import math
from collections.abc import Mapping, Sequence

from prefdsl.ir.wording import either, listed, shortest
from prefdsl.render.blocks import Block, Cell, Sentence, Table, number
from prefdsl.render.comparisons import threshold_blocks
from prefdsl.render.exclusions import rule_text
from prefdsl.results.explanation import Explanation, Improvement, Standing, Value
from prefdsl.results.scores import MOST_REASONS, ExplainedScores

_CHANGE_DIGITS = 4
_NOISE_DIGITS = 9


def explanation_blocks(answer: Explanation) -> list[Block]:
    own, theirs = answer.contributions, answer.against_contributions
    reference = theirs or answer.at_best
    size = max(map(abs, [*own.values(), *reference.values(), *answer.at_best.values()]))

    def points(parts: Mapping[str, float], names: Sequence[str]) -> float:
        return _denoised(sum(parts[name] for name in names), size)

    def row(title: str, names: Sequence[str], *, is_sum: bool) -> list[Cell]:
        cells: list[Cell] = [title]
        for values, parts in (answer.values, own), (answer.against_values, theirs):
            if values and parts:
                value = None if is_sum else _with_unit(answer, title, values[title])
                cells += [value, points(parts, names)]
        lead = _denoised(points(own, names) - points(reference, names), size)
        return [*cells, points(answer.at_best, names), lead]

    sums = {f"group {name}": names for name, names in (answer.groups or {}).items()}
    rows = [row(name, [name], is_sum=False) for name in own]
    rows += [row(title, names, is_sum=True) for title, names in (sums | {"total": (*own,)}).items()]
    rival = [str(answer.against), "scores"] * bool(theirs)
    headers = ["criterion", answer.name, "scores", *rival, "at best", "difference"]
    blocks = _standing(answer)
    costs = [f"{name} ({number(cost)})" for name, cost in answer.costs.items()][:MOST_REASONS]
    against = f"Against {answer.against}" if theirs else "Against the best values"
    if costs:
        blocks.append(Sentence(f"{against} it loses most on {listed(costs)}."))
    leads = {name: _denoised(own[name] - reference[name], size) for name in own}
    ahead = sorted((name for name in own if leads[name] > 0), key=lambda name: -leads[name])
    if gains := [f"{name} ({number(leads[name])})" for name in ahead[:MOST_REASONS]]:
        blocks.append(Sentence(f"It gains most on {listed(gains)}."))
    return [*blocks, Table(headers, rows), *_unknown_cells(answer.values, answer.against_values)]


def improvement_blocks(answer: Improvement) -> list[Block]:
    blocks = _standing(answer)
    if not answer.needed:
        return [*blocks, Sentence("Its score needs no change.")]
    goal = f"reach {answer.next_class}" if answer.next_class else f"tie with {answer.against}"
    rows: list[tuple[Cell, ...]] = []
    for name, needed in answer.changes.items():
        if needed is not None:
            now, step = answer.values[name], None
            shown = _enough(now, needed)
            if isinstance(now, float) and isinstance(shown, float):
                size = _denoised(shown - now, abs(shown - now))
                step = "+" * (size > 0) + _with_unit(answer, name, size)
            rows.append(
                (name, _with_unit(answer, name, now), _with_unit(answer, name, shown), step)
            )
    if not rows:
        words = f"No allowed change in a single criterion is enough to {goal}."
        return [*blocks, Sentence(words)]
    lead = "This change" if len(rows) == 1 else "Any one of these changes"
    blocks.append(Sentence(f"{lead} is enough to {goal}, if all else stays as it is:"))
    blocks.append(Table(("criterion", "now", "needed", "change"), rows))
    if others := [name for name, needed in answer.changes.items() if needed is None]:
        blocks.append(Sentence(f"No allowed value of {either(others)} is enough by itself."))
    return blocks + _unknown_cells(answer.values)


def explained_scores_blocks(answer: ExplainedScores) -> list[Block]:
    sorts = answer.thresholds is not None
    rows: list[tuple[Cell, ...]] = []
    for row in answer.scores:
        lift = ""
        if row.changes:
            changes = [
                f"{name} {_text(_enough(row.values[name], needed))}"
                for name, needed in row.changes.items()
                if needed is not None
            ]
            lift = f"{row.next_class}: {either(changes) or 'no single change'}"
        reasons = ", ".join(row.reasons)
        rows.append(
            (row.name, row.score, row.rank, *[row.class_] * sorts, reasons, *[lift] * sorts)
        )
    headers = ["name", "score", "rank", *["class"] * sorts, "loses most on"]
    size = max(map(abs, answer.at_best.values()))
    parts = [(row.name, row.contributions) for row in answer.scores] + [("at best", answer.at_best)]
    split: list[tuple[Cell, ...]] = [
        (name, *(_denoised(part, size) for part in own.values())) for name, own in parts
    ]
    return [
        Table([*headers, *["enough for the next class"] * sorts], rows),
        *threshold_blocks(answer.thresholds),
        Sentence("What each criterion adds to the score:"),
        Table(("name", *answer.at_best), split),
    ]


def _standing(answer: Standing) -> list[Block]:
    name, blocks = answer.name, list[Block]()
    if own := [each for each in answer.excluded or () if each.name == name]:
        words = f"{name} is excluded whatever its score, as it fails {rule_text(own[0])}."
        blocks += [Sentence(words, "bad"), Sentence("What follows is as if it met that rule.")]
    words = f"{name} scores {number(answer.score)}"
    if answer.class_:
        words += f" and is in {answer.class_}" + ", the best class" * (not answer.next_class)
    elif answer.rank:
        words += f" and has rank {answer.rank:,}"
    if answer.target is not None and math.isinf(answer.target):
        words += f". No example shows where {answer.next_class} begins"
    elif answer.next_class and answer.target is not None:
        start = f"{answer.next_class}, which begins at {number(answer.target)}"
        words += f": {number(answer.needed)} short of {start}"
    elif answer.target is not None:
        lead = _denoised(answer.score - answer.target, abs(answer.score) + abs(answer.target))
        way = (
            f"{number(abs(lead))} {'ahead of' if lead > 0 else 'behind'}" if lead else "level with"
        )
        role = "the runner-up" if lead > 0 else "the leader"
        words += f": {way} {answer.against}, {role}, which scores {number(answer.target)}"
    return [*blocks, Sentence(f"{words}.")]


def _unknown_cells(*values: Mapping[str, Value] | None) -> list[Block]:
    cells = (cell for own in values for cell in (own or {}).values())
    if not any(isinstance(cell, str) and ".." in cell for cell in cells):
        return []
    return [Sentence("A value that is not known scores the mean over its interval.", "aside")]


def _enough(now: Value, needed: Value) -> Value:
    """In a few digits of the change, rounded away from the present value so that it still does."""
    if isinstance(needed, str) or needed == now:
        return needed
    if isinstance(now, str):
        return float(number(needed, 2 * _CHANGE_DIGITS))
    digits = _CHANGE_DIGITS - 1 - math.floor(math.log10(abs(needed - now)))
    shown = round(needed, digits)
    if (shown - needed) * (needed - now) < 0:
        shown = round(shown + math.copysign(10.0**-digits, needed - now), digits)
    return shown


def _with_unit(answer: Standing, criterion: str, value: Value) -> str:
    return f"{_text(value)} {answer.units.get(criterion, '')}".rstrip()


def _text(value: Value) -> str:
    return value if isinstance(value, str) else shortest(value)


def _denoised(value: float, size: float) -> float:
    return round(value, _NOISE_DIGITS - math.ceil(math.log10(size or 1))) + 0.0
