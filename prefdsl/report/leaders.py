"""Who leads under one model, and the further views that say why."""

import math

import numpy as np

from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form
from prefdsl.report.effort import Allowance
from prefdsl.report.views import Findings, has_examples
from prefdsl.results.chances import Chance, Chances
from prefdsl.results.comparison import Comparison
from prefdsl.results.explanation import Explanation, Standing
from prefdsl.results.order import Assignment, Best, Place, Ranking, Sorting
from prefdsl.results.run import Result


def places(found: Findings) -> list[Place]:
    """The ranking under one function; empty for a set of them."""
    ranking = found.get("rank", Ranking)
    return [each for each in ranking.ranking if isinstance(each, Place)] if ranking else []


def chances_of(found: Findings) -> Chances | None:
    """Failing `chances`, a ranking under `bayes` has those of being first."""
    chances, ranking = found.get("chances", Chances), found.get("rank", Ranking)
    if chances or not (ranking and ranking.standard_error):
        return chances
    firsts = tuple(Chance(p.name, p.first or 0.0, (), p.rank, None) for p in places(found))
    error = ranking.standard_error
    return Chances(alternatives=firsts, wins=(), standard_error=error, draws=0, cases="")


def noise(chances: Chances) -> float:
    """Three standard errors of the difference of two chances."""
    return 3 * math.sqrt(2) * chances.standard_error


def favourites(found: Findings) -> tuple[str, ...]:
    """Those on top under its one function or under all; else those that are most often so."""
    if ranked := places(found):
        return tuple(each.name for each in ranked if each.rank == 1)
    if (best := found.get("best", Best)) and best.necessary:
        return best.necessary
    if chances := found.get("chances", Chances):
        ordered = chances.likeliest_first
        return tuple(one.name for one in ordered if one.first >= ordered[0].first - noise(chances))
    return ()


def unassigned(spec: Spec) -> list[str]:
    """The candidates that no example gives a class."""
    names, statements = spec.points.names, spec.statements
    rows = np.unique(statements.points[statements.form == Form.ASSIGNMENT, 0]).tolist()
    given = {names[row] for row in rows if row < len(names)}
    return [name for name in spec.candidates.names if name not in given]


def add_race(found: Findings) -> None:
    """The leader against the runner-up, and what would turn that round."""
    chances, leaders = found.get("chances", Chances), favourites(found)
    order = [each.name for each in places(found) or (chances.likeliest_first if chances else ())]
    if len(order) < 2:
        return
    first, second, *_ = dict.fromkeys([*leaders, *order])
    if found.is_set:
        _add(found, "compare", first, second)
        return
    _add(found, "explain", first)
    if "sensitivity" not in found.views:
        _add(found, "sensitivity")
    if (race := race_of(found)) and len(leaders) == 1 and not has_examples(found.model.spec):
        _add(found, "improve", race.right)


def race_of(found: Findings) -> Comparison | None:
    """The two that `add_race` set against each other."""
    why = found.get("explain", Explanation)
    if not (why and why.against and why.against_contributions):
        return found.get("compare", Comparison)
    leads = {
        name: part - why.against_contributions[name] for name, part in why.contributions.items()
    }
    verdict = Verdict.EQUAL if why.against in favourites(found) else Verdict.BETTER
    return Comparison(left=why.name, right=why.against, verdict=verdict, contributions=leads)


def add_nearest_miss(found: Findings) -> None:
    """What would lift the new alternative that is nearest to a better class."""
    sorting, new = found.get("sort", Sorting), set(unassigned(found.model.spec))
    if not (sorting and sorting.thresholds):
        return
    misses = [
        (least - row.score, row.name)
        for row in sorting.assignments
        if isinstance(row, Assignment) and row.name in new
        for least in sorting.thresholds.values()
        if row.score < least < math.inf
    ]
    if misses:
        _add(found, "improve", min(misses)[1])


def _add(found: Findings, kind: str, *names: str) -> None:
    """If the spec asks the same, its answer moves up among the views."""
    if same := next((one for one in found.others if _asks(one, kind, names)), None):
        found.others = [one for one in found.others if one is not same]
        found.views[kind] = same.answer
        return
    points = (found.model.spec.written or found.model.spec).candidates
    operands = points.take([points.names.index(name) for name in names], names) if names else None
    found.views[kind] = Allowance().ask(found.model, kind, operands)


def _asks(result: Result, kind: str, names: tuple[str, ...]) -> bool:
    answer = result.answer
    if result.query != kind or answer is None or answer.on:
        return False
    if isinstance(answer, Comparison):
        return {answer.left, answer.right} == set(names)
    return isinstance(answer, Standing) and (answer.name,) == names
