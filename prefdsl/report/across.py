"""A model's part of the page for several people at a glance."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Cell, Sentence, Table, number, some
from prefdsl.render.chances import chance_text
from prefdsl.render.groups import group_blocks
from prefdsl.report.markup import Markup
from prefdsl.report.people import first_places_figure, people_weights_figure, rates_figure
from prefdsl.report.polls import FEW_PEOPLE, Poll
from prefdsl.report.sections import add_heading
from prefdsl.results.explanation import Tradeoff
from prefdsl.results.run import Result

Spread = tuple[float, float, float]
"""The median between two ends: those of a few people, or of the middle 80% of many."""


def add_poll(page: Markup, poll: Poll) -> None:
    page.heading(3, "Across the people")
    if left_out := poll.left_out:
        page.blocks([Sentence(f"The model has no answer for {some(left_out)}.", "bad")])
    if mended := poll.mended:
        page.blocks([Sentence(f"It sets aside some statements of {some(mended)}.", "doubt")])
    places, count = poll.first_places()
    if places:
        title = f"First choices of {whom(poll, count)}"
        page.figures({title: first_places_figure(places)})
    if len(poll.people) <= FEW_PEOPLE:
        rows = [(who, some(b.necessary), some(b.possible)) for who, b in poll.bests().items()]
        headers = (
            ("person", "must be first", "can be first") if poll.is_set else ("person", "first")
        )
        page.blocks([Table(headers, [row[: len(headers)] for row in rows])])
    if counts := poll.class_counts():
        classes = [*poll.spec.classes, *[None] * poll.is_set]
        cells: list[Sequence[Cell]] = [(n, *(own[c] for c in classes)) for n, own in counts.items()]
        lead = f"How many of {whom(poll, len(poll.answers['sort']))} give each class:"
        page.blocks([Sentence(lead), Table(("name", *(c or "open" for c in classes)), cells)])
    spreads, count = weight_spreads(poll)
    if spreads:
        shares = poll.weight_shares()
        title = f"How the weights differ among {whom(poll, count)}"
        title += ", in one of the many scorings that fit each" * poll.is_set
        page.figures({title: people_weights_figure(shares, spreads)})
        table = [(who, *map(chance_text, own.values())) for who, own in shares.items()]
        page.folded([Table(("person", *spreads), table)])
    if not (places or counts or spreads or left_out):
        page.blocks([Sentence("At this size, the people are compared only on request.", "aside")])


def add_questions(page: Markup, poll: Poll, *, in_full: bool) -> None:
    """With `in_full` each person has a part of their own, and only rates are compared here."""
    for answers in _by_line(poll):
        rates = _rates(answers)
        if rates or not in_full:
            add_heading(page, answers[0])
        if rates:
            page.blocks([Sentence(f"{_rate_text(answers)}.")])
            page.figures({"Each person's rate": rates_figure(rates)})
        if not in_full:
            # The first names the units again.
            blocks = group_blocks(answers, ("person", "people"))[bool(rates) :]
            is_long = len(answers) > FEW_PEOPLE
            page.blocks(one for one in blocks if not (is_long and isinstance(one, Table)))
            page.folded([one for one in blocks if is_long and isinstance(one, Table)])


def whom(poll: Poll, count: int) -> str:
    sampled = "sampled " * poll.is_sample(count)
    return counted(count, f"{sampled}person", f"{sampled}people")


def weight_spreads(poll: Poll) -> tuple[dict[str, Spread], int]:
    """By criterion; and of how many people."""
    shares = list(poll.weight_shares().values())
    names = shares[0] if shares else ()
    return {name: _spread([own[name] for own in shares]) for name in names}, len(shares)


def rate_texts(poll: Poll) -> list[str]:
    return [_rate_text(answers) for answers in _by_line(poll) if _rates(answers)]


def _by_line(poll: Poll) -> list[list[Result]]:
    own = (result for result in poll.asked if result.group is not None)
    return [list(line) for _, line in groupby(own, key=lambda one: (one.file, one.line))]


def _rates(results: Sequence[Result]) -> list[Tradeoff]:
    """Of the people who have one rate. It is infinite if they give the second no weight."""
    answers = (result.answer for result in results)
    rated = [one for one in answers if isinstance(one, Tradeoff) and one.rate is not None]
    rated = [one for one in rated if not np.isnan(one.rate or 0)]
    return rated if rated and np.isfinite(_spread([one.rate or 0 for one in rated])[1]) else []


def _rate_text(results: Sequence[Result]) -> str:
    first, *_ = rates = _rates(results)
    low, median, high = _spread([one.rate or 0 for one in rates])
    unit = first.units[1] if first.units[1] not in ("", "level") else "units"
    words = f"To the median person, one unit of {first.first} is worth {number(median, 3)} {unit}"
    top = number(high, 3) if np.isfinite(high) else "no limit"
    who = "the middle 80% of the people" if len(rates) > FEW_PEOPLE else "the people"
    return f"{words} of {first.second}; {who} range from {number(low, 3)} to {top}"


def _spread(values: Sequence[float]) -> Spread:
    tail = 0.1 * (len(values) > FEW_PEOPLE)
    low, high = np.quantile(values, [tail, 1 - tail], method="nearest").tolist()
    return low, float(np.median(values)), high
