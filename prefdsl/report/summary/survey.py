"""The summary for several people: what most of them choose, and where they differ."""

from collections.abc import Sequence

import numpy as np

from prefdsl.ir.wording import counted, listed
from prefdsl.render.chances import chance_text
from prefdsl.report.across import rate_texts, weight_spreads, whom
from prefdsl.report.polls import FEW_PEOPLE, Poll
from prefdsl.report.study import Study
from prefdsl.report.summary.parts import MOST_NAMED, Summary, heaviest_text, named, quotes_text, tag
from prefdsl.results.chances import Chances
from prefdsl.results.consensus import FirstPlaces

_DIFFER = "People differ"
_LEAST_SPREAD = 0.05


def survey_summary(study: Study) -> Summary:
    """The first model that has an answer speaks, and one function a person is preferred."""
    polls = sorted(study.polls.values(), key=lambda poll: (not _is_heard(poll), poll.is_set))
    poll = polls[0]
    whose = tag(poll.declaration.name, len(polls))
    summary = (_classes(poll) if study.sorts else _first_choices(poll)) or Summary("")
    summary.caption += whose * bool(summary.caption)
    for text in (text for each in polls for text in rate_texts(each)):
        if summary.headline:
            summary.add("Trade-off", text)
        else:
            summary.headline, _, rest = text.partition("; ")
            summary.add("Trade-off", rest.capitalize())
    _add_chances(summary, polls)
    _add_weights(summary, poll, whose)
    _add_clashes(summary, polls)
    firsts = {one.declaration.name: _commonest(one) for one in polls if _commonest(one)}
    if firsts and not set.intersection(*map(set, firsts.values())):
        for name, top in firsts.items():
            summary.add("Models disagree", f"Model “{name}” favours {named(top, 'or')}", "doubt")
        summary.headline, summary.tone = "No clear winner: the models disagree", "doubt"
    summary.headline = summary.headline or f"The answers of {_people(len(study.people))}"
    return summary


def _add_chances(summary: Summary, polls: Sequence[Poll]) -> None:
    """A first choice may be a narrow one, or another model may see another as likelier."""
    for poll in (poll for poll in polls if len(poll.people) <= FEW_PEOPLE):
        for person, chances in poll.answers.get("chances", {}).items():
            assert isinstance(chances, Chances)
            top = (each for each in chances.likeliest_first[:2] if each.first)
            shares = listed([f"{each.name} in {chance_text(each.first)}" for each in top])
            whose = tag(poll.declaration.name, len(polls))
            summary.add("How sure", f"For {person}, the first is {shares} of the cases{whose}")


def _add_clashes(summary: Summary, polls: Sequence[Poll]) -> None:
    for consensus in filter(None, (poll.consensus for poll in polls)):
        if clashes := [clash for clash in consensus.clashes or () if len(clash.people) > 1]:
            words = f"The statements of {named(clashes[0].people)} clash"
            more = ". More clashes follow below" * (len(clashes) > 1)
            summary.add(_DIFFER, f"{words}: {quotes_text(clashes[0].conflict)}{more}", "doubt")
            return


def _is_heard(poll: Poll) -> bool:
    return bool(poll.consensus or any(poll.answers.values()))


def _people(count: int) -> str:
    return counted(count, "person", "people")


def _commonest(poll: Poll) -> list[str]:
    """Those that no other is sure to outdo in first places."""
    places, count = poll.first_places()
    floor = max((each.first or each.lowest or 0 for each in places), default=0)
    if places and poll.is_sample(count):
        floor -= 2 * np.sqrt(2 * floor / count)  # At least two standard errors of a difference.
    return [each.name for each in places if (each.first or each.highest or 0) >= floor]


def _first_choices(poll: Poll) -> Summary | None:
    places, count = poll.first_places()
    if not places:
        return None
    top, who, leaders = places[0], whom(poll, count), _commonest(poll)
    share = top.first or top.lowest or 0
    if share == 1:
        summary = Summary(f"{top.name} is first for all {who}", "good")
        if len(leaders) > 1:
            summary = Summary(f"Nothing beats {top.name} for any of {who}", "good")
    elif len(leaders) == 1 and share > 1 / 2:
        summary = Summary(f"{top.name} is first for {_share(top, count)} of {who}")
    elif len(leaders) == 1:
        summary = Summary(f"No majority: {top.name} is first for the most people", "doubt")
    elif not poll.is_set:
        summary = Summary(f"The people are divided between {named(leaders)}", "doubt")
    elif everyone := [each.name for each in places if each.highest == 1]:
        summary = Summary(f"{named(everyone, 'or')} could be the best for all {who}", "doubt")
    else:
        summary = Summary(f"The people are divided: no choice suits all {who}", "doubt")
    shown = places[:MOST_NAMED]
    parts = [f"{each.name} for {_share(each, count)}" for each in shown]
    summary.add("First choice", f"Among {who}: {listed(parts)}")
    if poll.is_set:
        summary.add(
            "First choice",
            "A range runs from those for whom it must be first to those for whom it can be",
            "aside",
        )
    if poll.is_sample(count):
        words = f"The spec does not ask this of all {len(poll.people):,}; “query consensus” would"
        summary.add("First choice", words, "aside")
    summary.caption = f"For how many it {'can be' if poll.is_set else 'is'} first"
    lengths = [each.first or each.highest or 0 for each in shown]
    summary.bars = [(p.name, x, _part(x, count)) for p, x in zip(shown, lengths, strict=True)]
    camps: dict[tuple[str, ...], list[str]] = {}
    for person, best in poll.bests().items():
        camps.setdefault(best.necessary or best.possible, []).append(person)
    if len(camps) > 1 and len(poll.people) <= FEW_PEOPLE:
        views = [f"{listed(own)}: {named(names, 'or')}" for names, own in camps.items()]
        summary.add(_DIFFER, "; ".join(views))
    return summary


def _part(share: float, count: int) -> str:
    """A few people are counted, unless ties have split them."""
    is_whole = count <= FEW_PEOPLE and abs(share * count - round(share * count)) < 1e-9
    return str(round(share * count)) if is_whole else chance_text(share)


def _share(place: FirstPlaces, count: int) -> str:
    ends = [place.first] if place.first is not None else [place.lowest, place.highest]
    return " to ".join(dict.fromkeys(_part(end or 0, count) for end in ends))


def _classes(poll: Poll) -> Summary | None:
    if not (counts := poll.class_counts()):
        return None
    who = whom(poll, len(poll.answers["sort"]))
    agreed = {name: next(iter(own)) for name, own in counts.items() if len(own) == 1}
    agreed = {name: own for name, own in agreed.items() if own is not None}
    summary = Summary(
        f"{len(agreed):,} of {counted(len(counts), 'case')} have one class for all {who}"
    )
    for label in reversed(poll.spec.classes):
        summary.add(label, named([name for name, own in agreed.items() if own == label]))
    if split := [name for name, own in counts.items() if len(own.keys() - {None}) > 1]:
        summary.add(_DIFFER, f"They give different classes to {named(split)}", "doubt")
    if rest := [name for name in counts if name not in agreed and name not in split]:
        summary.add("Open", f"For some people, the examples leave {named(rest)} open")
    return summary


def _add_weights(summary: Summary, poll: Poll, whose: str) -> None:
    spreads, count = weight_spreads(poll)
    if not spreads:
        return
    medians = {name: middle for name, (_, middle, _) in spreads.items()}
    loose = ", in one of the many scorings that fit each" * poll.is_set
    words = f"The median weights of {whom(poll, count)} are highest for {heaviest_text(medians)}"
    summary.add("What counts", f"{words}{loose}{whose}")
    widest = max(spreads, key=lambda name: np.ptp(spreads[name]))
    low, _, high = spreads[widest]
    if high - low >= _LEAST_SPREAD:
        words = f"The weight of {widest} varies most: from {low:.0%} to {high:.0%}"
        summary.add(_DIFFER, words + " for the middle 80% of them" * (count > FEW_PEOPLE) + loose)
    if not summary.bars:
        summary.caption = f"The median weight{whose}"
        heaviest = sorted(medians.items(), key=lambda item: -item[1])[:MOST_NAMED]
        summary.bars = [(name, share, f"{share:.0%}") for name, share in heaviest]
