"""The headline of a choice among alternatives. It is as firm as the weakest of the evidence."""

from collections.abc import Sequence
from statistics import median

from prefdsl.render.blocks import Tone
from prefdsl.report.leaders import chances_of, favourites, noise, places, race_of
from prefdsl.report.summary.parts import MOST_NAMED, named
from prefdsl.report.views import Findings
from prefdsl.results.fit import AdditiveFit
from prefdsl.results.order import Best

CLEAR = 0.9
"""The chance of being first from which a lead is called clear."""
CLOSE = 0.2
"""A race is close if the two best chances differ by less."""
CLOSE_IN_SCORE = 0.1
"""Without chances: if the lead is less than this share of the differences, for and against."""

Headline = tuple[str, Tone]


def contenders(found: Findings) -> tuple[str, ...]:
    """Its favourites or, failing that, all that it does not rule out."""
    best = found.get("best", Best)
    return favourites(found) or ((*best.possible, *(best.unknown or ())) if best else ())


def shared_contenders(every: Sequence[Findings]) -> list[str] | None:
    lists = [own for found in every if not found.is_added and (own := contenders(found))]
    if not lists:
        return None
    shared = set(lists[0]).intersection(*lists)
    return [name for name in lists[0] if name in shared]


def headline(every: Sequence[Findings]) -> Headline:
    declared = [found for found in every if not found.is_added]
    shared = shared_contenders(every)
    if shared == []:
        return "No clear winner: the models disagree", "doubt"
    if shared is None or not any(map(favourites, declared)):
        return _open(declared, shared)
    if len(shared) == 1:
        return _lead(shared[0], every)
    if all(map(_is_exact, filter(favourites, declared))):
        return f"{named(shared)} tie for first place", "doubt"
    return f"Too close to call: {named(shared, 'or')}", "doubt"


def _is_exact(found: Findings) -> bool:
    best = found.get("best", Best)
    return bool(places(found) or (best and best.necessary))


def _open(declared: Sequence[Findings], shared: list[str] | None) -> Headline:
    bests = [best for found in declared if (best := found.get("best", Best))]
    if shared is None or not all(best.settled for best in bests):
        return "It is not settled which is the best", "doubt"
    if len(shared) == 1:
        return f"Only {shared[0]} can be the best under every model", "doubt"
    who = named(shared, "or") if len(shared) <= MOST_NAMED else f"any of {len(shared):,}"
    return f"No single winner: {who} can be the best", "doubt"


def _lead(leader: str, every: Sequence[Findings]) -> Headline:
    tallies = [chances for found in every if (chances := chances_of(found))]
    least, margin = 1.0, 1.0
    for chances in tallies:
        own = next(each.first for each in chances.alternatives if each.name == leader)
        rival = next((each for each in chances.likeliest_first if each.name != leader), None)
        if rival and rival.first > own + noise(chances):
            return f"No clear winner: {leader} leads, but {rival.name} is first more often", "doubt"
        least, margin = min(least, own), min(margin, own - (rival.first if rival else 0))
    bests = [found.get("best", Best) for found in every if found.is_set and not found.failure]
    is_proved = any(best and best.rests_on == "statements" for best in bests)
    if is_proved and least >= CLEAR and all(best and leader in best.necessary for best in bests):
        is_alone = all(best and best.settled and len(best.possible) == 1 for best in bests)
        return (f"{leader} is the best" if is_alone else f"Nothing can beat {leader}"), "good"
    if margin < CLOSE or (not tallies and any(map(_is_close_in_score, every))):
        return f"{leader} leads, but the race is close", "doubt"
    if not tallies:
        return f"{leader} comes first", "plain"
    if least >= CLEAR:
        return f"{leader} is the clear leader", "good"
    if least > 1 / 2:
        return f"{leader} leads, but is not certain to be the best", "plain"
    return f"{leader} leads, but the race is open", "doubt"


def _is_close_in_score(found: Findings) -> bool:
    """A lead also counts for little if the fit misses statements by more."""
    race = race_of(found)
    if not (race and race.contributions):
        return False
    parts = race.contributions.values()
    fit = found.get("fit", AdditiveFit)
    usual_miss = median(fit.missed_by) if fit and fit.missed_by else 0
    return abs(sum(parts)) < max(usual_miss, CLOSE_IN_SCORE * sum(map(abs, parts)))
