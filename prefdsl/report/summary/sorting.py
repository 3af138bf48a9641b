"""The summary of a sorting job: the classes of the alternatives that no example has placed."""

from collections.abc import Sequence

from prefdsl.ir.wording import counted, listed
from prefdsl.render.chances import chance_text
from prefdsl.report.leaders import unassigned
from prefdsl.report.study import Study
from prefdsl.report.summary.parts import (
    MOST_REASONS,
    Summary,
    changes_text,
    heaviest_text,
    named,
    under,
)
from prefdsl.report.summary.verdict import CLEAR, headline
from prefdsl.report.views import Findings
from prefdsl.results.chances import Chances
from prefdsl.results.fit import AdditiveFit, Fit
from prefdsl.results.order import Assignment, Sorting

_MOST_IN_A_CLASS = 12
_SURE = "How sure"

Classes = dict[str, tuple[str, ...]]
"""Those that a model does not rule out, for each alternative."""


def sorting_summary(study: Study) -> Summary:
    spec, every, speaker = study.spec, study.every, study.speaker
    if speaker is None:
        return Summary("The classes are not settled", "doubt")
    new = unassigned(speaker.model.spec.written or speaker.model.spec)
    names = new or list(spec.candidates.names)
    placed = _classes(speaker, names)
    members = {own: [n for n in names if placed[n] == (own,)] for own in reversed(spec.classes)}
    undecided = [name for name in names if len(placed[name]) != 1]
    counts = [f"{len(own):,} “{label}”" for label, own in members.items() if own]
    counts += [f"{len(undecided):,} open"] * bool(undecided)
    what = counted(len(names), "new case" if new else "case")
    summary = Summary(f"{what}: {listed(counts)}", "doubt" if undecided else "plain")
    for label, own in members.items():
        summary.add(label, named(own, most=_MOST_IN_A_CLASS))
    summary.add("Open", _with_classes(undecided, placed), "doubt")
    summary.caption = f"{'New cases' if new else 'Cases'} by class{under(speaker, every)}"
    summary.bars = [(c, len(own) / len(names), f"{len(own):,}") for c, own in members.items()]
    weak: set[str] = set()
    for found in every:
        _add_grounds(summary, found, [] if found is speaker else names, under(found, every))
        weak |= _add_chances(summary, found, placed, under(found, every))
    if weak and not undecided:
        summary.headline += f"; {counted(len(weak), 'is', 'are')} uncertain"
        summary.tone = "doubt"
    if (fit := speaker.get("fit", Fit)) and fit.weights and not speaker.is_set:
        summary.add("Why", f"The score weighs most on {heaviest_text(fit.shares or fit.weights)}")
    summary.add("Nearest miss", changes_text(speaker))
    for found in (one for one in every if not one.is_added and one is not speaker):
        theirs = _classes(found, names)
        if apart := [name for name in theirs if not {*theirs[name]} & {*placed[name]}]:
            words = f"Model “{found.name}” has {_with_classes(apart, theirs)}"
            summary.add("Models disagree", words, "doubt")
            summary.headline, summary.tone = f"{what}: the models disagree", "doubt"
    if study.orders and len(spec.candidates) > 1:
        summary.add("Of them all", *headline(every))
    return summary


def _classes(found: Findings, names: Sequence[str]) -> Classes:
    sorting = found.get("sort", Sorting)
    rows = {row.name: row for row in sorting.assignments} if sorting else {}
    return {
        name: (row.class_,) if isinstance(row, Assignment) else (*row.classes, *(row.unknown or ()))
        for name in names
        if (row := rows.get(name))
    }


def _with_classes(names: Sequence[str], classes: Classes) -> str:
    texts = [f"{name} ({listed(classes[name], 'or')})" for name in names]
    return named(texts, most=MOST_REASONS)


def _add_grounds(summary: Summary, found: Findings, names: Sequence[str], whose: str) -> None:
    fit = found.get("fit", Fit)
    if isinstance(fit, AdditiveFit) and fit.accuracy is not None:
        words = f"The scoring reproduces {chance_text(fit.accuracy)} of the examples{whose}"
        summary.add(_SURE, words)
    if found.is_set and (own := _classes(found, names)):
        settled = sum(len(classes) == 1 for classes in own.values())
        grounds = "alone" if found.model.rests_on == "statements" else "and maximum margin"
        summary.add(_SURE, f"The examples {grounds} settle {settled:,} of the {len(own):,}{whose}")


def _add_chances(summary: Summary, found: Findings, placed: Classes, whose: str) -> set[str]:
    """Returns those whose class is not clear."""
    chances = found.get("chances", Chances)
    odds = {one.name: one.classes for one in (chances.alternatives if chances else ())}
    if sorting := found.get("sort", Sorting):
        rows = (row for row in sorting.assignments if isinstance(row, Assignment))
        odds |= {row.name: row.chances for row in rows if row.chances}
    picks = [
        (max(shares[own] for own in classes), name, max(classes, key=shares.__getitem__))
        for name, classes in placed.items()
        if classes and (shares := odds.get(name))
    ]
    if weak := sorted(pick for pick in picks if pick[0] < CLEAR):
        texts = [f"{name} ({own}, {chance_text(chance)})" for chance, name, own in weak]
        summary.add(
            _SURE,
            f"The classes with the least chance{whose}: {named(texts, most=MOST_REASONS)}",
            "doubt",
        )
    elif picks:
        summary.add(_SURE, f"Each likeliest class has a chance of {CLEAR:.0%} or more{whose}")
    return {name for _, name, _ in weak}
