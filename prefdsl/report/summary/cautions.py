"""What every summary must own up to: exclusions, errors, failed tests and unsettled answers."""

from collections import Counter

from prefdsl.ir.diagnostics import PrefError, TimeLimitError
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Tone
from prefdsl.render.run import shown_diagnostics
from prefdsl.render.violations import violations_text
from prefdsl.report.study import Study
from prefdsl.report.summary.parts import MOST_REASONS, Summary, named, quotes_text, tag, under
from prefdsl.report.views import Findings
from prefdsl.results.base import Answer, excluded_from
from prefdsl.results.comparison import Expectation
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.envelope import GroupDiagnostic
from prefdsl.results.fit import AdditiveFit
from prefdsl.results.run import Run

CAUTION = "Caution"
"""One in the tone "bad" makes the headline provisional."""


def add_exclusions(summary: Summary, study: Study) -> None:
    by_rule: dict[tuple[str, str | None], list[str]] = {}
    for each in sorted(excluded_from(study.spec) or (), key=lambda one: (one.file, one.line)):
        by_rule.setdefault((each.text, each.because), []).append(each.name)
    for (text, because), names in by_rule.items():
        verb = "does" if len(names) == 1 else "do"
        words = f"{named(names)} {verb} not meet “{text.removeprefix('require ')}”"
        summary.add("Excluded", f"{words} ({because})" if because else words)


def add_cautions(summary: Summary, study: Study, run: Run) -> None:
    told = {each.code for one in study.every if one.failure for each in one.failure.diagnostics}
    if study.polls:
        _add_people(summary, study)
    else:
        for found in study.findings.values():
            _add_model(summary, found, under(found, study.every))
    answers = [result.answer for result in run.results]
    failed = Counter(a.text for a in answers if isinstance(a, Expectation) and a.passed is False)
    if failed:
        texts = [
            text + f" (for {counted(count, 'person', 'people')})" * bool(study.polls)
            for text, count in failed.items()
        ]
        words = f"{counted(len(failed), 'expectation')} failed: {named(texts, most=MOST_REASONS)}"
        summary.add(CAUTION, words, "bad")
    if doubts := sum(not answer.settled for answer in answers if answer):
        words = f"{counted(doubts, 'answer is', 'answers are')} not fully settled"
        summary.add(CAUTION, words, "bad")
    problems = [one for one in shown_diagnostics(run) if study.polls or one.code not in told]
    problems.sort(key=lambda one: one.severity != "error")
    # What is doubtful about single people would crowd out the rest.
    shown = [
        one
        for at, one in enumerate(problems[:MOST_REASONS])
        if not isinstance(one, GroupDiagnostic) or (one.severity == "error" and not at)
    ]
    for each in shown:
        tone: Tone = "bad" if each.severity == "error" else "doubt"
        summary.add(CAUTION, f"{each.severity.capitalize()}: {each.message}", tone)
    if len(shown) < len(problems):
        what = "more errors or warnings" if shown else "warnings on single people"
        summary.add(CAUTION, f"The last section has {what}", "doubt")


def _add_model(summary: Summary, found: Findings, whose: str) -> None:
    conflicts = found.get("conflicts", Conflicts)
    if found.failure and conflicts and conflicts.conflict:
        words = f"These statements cannot hold together{whose}: {quotes_text(conflicts.conflict)}"
        summary.add(CAUTION, words, "bad")
    elif found.failure:
        cause = found.failure.diagnostics[0].message
        summary.add(CAUTION, f"Model “{found.name}” gives no answer: {cause}", "bad")
    answers = [view for view in found.views.values() if isinstance(view, Answer)]
    if dropped := next((answer.dropped for answer in answers if answer.dropped), None):
        words = f"The statements conflict. Set aside{whose}: {quotes_text(dropped)}"
        summary.add(CAUTION, words, "bad")
    for kind, view in () if found.failure else found.views.items():
        if isinstance(view, TimeLimitError):
            summary.add(CAUTION, "Time ran out before all the answers were worked out", "doubt")
        elif isinstance(view, PrefError) and kind in ("best", "rank", "sort"):
            summary.add(CAUTION, f"Not worked out{whose}: {view.diagnostics[0].message}", "doubt")
    if (fit := found.get("fit", AdditiveFit)) and fit.violated:
        summary.add(CAUTION, violations_text(fit).removesuffix(".") + whose, "doubt")


def _add_people(summary: Summary, study: Study) -> None:
    for name, poll in study.polls.items():
        whose = tag(name, len(study.polls))
        if left_out := poll.left_out:
            words = f"This leaves out {named(left_out)}, for whom there is no answer{whose}"
            summary.add(CAUTION, words, "bad")
        if mended := poll.mended:
            words = f"Some statements of {named(mended)} conflict, and were set aside{whose}"
            summary.add(CAUTION, words, "doubt")
