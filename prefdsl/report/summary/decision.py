"""The summary of a choice among alternatives: who leads, how surely, and who else is in it."""

from collections.abc import Sequence

from prefdsl.ir.wording import listed
from prefdsl.render.blocks import number
from prefdsl.render.chances import chance_text
from prefdsl.report.leaders import chances_of, favourites, noise, places
from prefdsl.report.study import Study
from prefdsl.report.summary.parts import MOST_NAMED, OFTEN, Summary, named, under
from prefdsl.report.summary.reasons import RUNNER_UP, add_reasons
from prefdsl.report.summary.verdict import contenders, headline, shared_contenders
from prefdsl.report.views import Findings
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.order import Best

_MOST_IN_WORDS = 3
_SURE, _DISAGREE = "How sure", "Models disagree"


def decision_summary(study: Study) -> Summary:
    every, names = study.every, study.spec.candidates.names
    if len(names) == 1:
        return Summary(f"{names[0]} is the only candidate")
    summary, declared = Summary(*headline(every)), [*filter(contenders, study.findings.values())]
    _add_disagreement(summary, declared)
    for found in every:
        chances, best = chances_of(found), found.get("best", Best)
        if chances and not (found.is_set and best and best.necessary):
            summary.add(_SURE, _chances_text(found, chances) + under(found, every))
    for found in every:
        if found.is_set and (best := found.get("best", Best)):
            summary.add(_SURE, _best_text(found, best, len(names)) + under(found, every))
    if _SURE not in summary.rows:
        summary.add(_SURE, _without_chances(every), "doubt")
    if study.speaker:
        add_reasons(summary, study.speaker, under(study.speaker, every))
        _add_likelier_rival(summary, study.speaker, every)
    shared, sure = shared_contenders(declared) or [], [*filter(favourites, declared)]
    if len(shared) == 1 and len(sure) > 1:
        models = listed([f"“{found.name}”" for found in sure])
        summary.add(_SURE, f"The models {models} agree on {shared[0]}")
    _add_bars(summary, study)
    return summary


def _scorings(found: Findings) -> str:
    if found.model.rests_on == "maximum margin":
        return "scorings of maximum margin"
    if not found.is_set:
        return "likely scorings, which allow for slips in the statements"
    rules = " and rules" * bool((found.model.spec.written or found.model.spec).rules)
    answers = (view for view in found.views.values() if isinstance(view, Answer))
    mended = ", once their conflicts are mended" * any(answer.dropped for answer in answers)
    return f"scorings that agree with the statements{rules}{mended}"


def _chances_text(found: Findings, chances: Chances) -> str:
    first, *others = chances.likeliest_first[:_MOST_IN_WORDS]
    shown = [one for one in others if one.first >= OFTEN]
    words = f"{first.name} is first in {chance_text(first.first)} of the {_scorings(found)}"
    rest = listed([f"{each.name} in {chance_text(each.first)}" for each in shown])
    return f"{words}; {rest}" if rest else words


def _best_text(found: Findings, best: Best, count: int) -> str:
    if best.necessary:
        verb = "is" if len(best.necessary) == 1 else "are"
        tie = ", or tied for it," * (not best.settled or len(best.possible) > 1)
        return f"{named(best.necessary)} {verb} first{tie} in all the {_scorings(found)}"
    if best.unknown:
        some = f"{named(best.possible)} can be the best. " * bool(best.possible)
        return f"{some}The search stopped before it had settled all who can"
    margin = " with maximum margin" if best.rests_on != "statements" else ""
    margin += ", by the statements alone" * found.is_added
    if len(best.possible) == count:
        return f"None of the {count:,} is ruled out{margin}"
    if len(best.possible) > MOST_NAMED:
        return f"Of the {count:,} candidates, {len(best.possible):,} can be the best{margin}"
    return f"Only {listed(best.possible, 'or')} can be the best{margin}"


def _without_chances(every: Sequence[Findings]) -> str:
    if any(map(places, every)):
        return "This rests on fitted scores alone. A “bayes” model would give chances"
    return "No chances were worked out" * any(not found.failure for found in every)


def _add_likelier_rival(summary: Summary, speaker: Findings, every: Sequence[Findings]) -> None:
    """The second in score need not be the second in chances."""
    chances = next(filter(None, map(chances_of, every)), None)
    ranked = places(speaker)
    if not (chances and RUNNER_UP in summary.rows and ranked):
        return
    first = {each.name: each.first for each in chances.alternatives}
    rival = max(ranked[1:], key=lambda place: first[place.name])
    if first[rival.name] > first[ranked[1].name] + max(noise(chances), OFTEN):
        words = f"{rival.name} has rank {rival.rank}, yet a better chance than {ranked[1].name}"
        summary.add(
            RUNNER_UP, words + "; not all its values are known" * (rival.lowest != rival.highest)
        )


def _add_disagreement(summary: Summary, declared: Sequence[Findings]) -> None:
    if shared_contenders(declared) == []:
        for found in declared:
            verb = "puts {} first" if places(found) else "favours {}"
            words = verb if favourites(found) else "leaves only {}"
            text = words.format(named(contenders(found), "or"))
            summary.add(_DISAGREE, f"Model “{found.name}” {text}", "doubt")


def _add_bars(summary: Summary, study: Study) -> None:
    for found in study.every:
        if chances := chances_of(found):
            top = [each for each in chances.likeliest_first[:MOST_NAMED] if each.first]
            summary.caption = "The chance of being the best"
            summary.caption += under(found, study.every) * (_DISAGREE in summary.rows)
            summary.bars = [(each.name, each.first, chance_text(each.first)) for each in top]
            return
    ranked = places(study.speaker)[:MOST_NAMED] if study.speaker else []
    if study.speaker and ranked and ranked[-1].score >= 0 and ranked[0].score > 0:
        summary.caption = "The highest scores" + under(study.speaker, study.every)
        summary.bars = [(p.name, p.score / ranked[0].score, number(p.score, 3)) for p in ranked]
