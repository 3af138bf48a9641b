"""What an answer concludes, in a form that does not depend on the order of the spec."""

from prefdsl.diff.explanation_facts import explanation_facts, group_facts
from prefdsl.diff.posteriors import chance_facts
from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.render.blocks import Cell
from prefdsl.render.fits import marginal_value
from prefdsl.render.generic import as_cell, is_records, own_fields
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Admission, Comparison, Expectation
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.consensus import Consensus
from prefdsl.results.explanation import Sensitivity, Standing, Tradeoff
from prefdsl.results.fit import AdditiveFit, Fit
from prefdsl.results.order import (
    Assignment,
    Best,
    Dominance,
    Place,
    Question,
    Ranking,
    Sorting,
)

Facts = dict[tuple[str, str], Cell]
"""By subject and name."""

UNKNOWN = Verdict.UNKNOWN.value


def facts_of(answer: Answer, spec: Spec) -> Facts:
    facts: Facts = {}
    match answer:
        case Comparison():
            facts["verdict", ""] = answer.verdict.value
        case Expectation():
            facts["test", ""] = {True: "passed", False: "failed", None: UNKNOWN}[answer.passed]
        case Ranking():
            for place in answer.ranking:
                if isinstance(place, Place):
                    facts["rank", place.name] = place.rank
                elif place.best_rank == place.worst_rank:
                    facts["rank", place.name] = place.best_rank
                else:
                    span = f"{place.best_rank}..{place.worst_rank}"
                    facts["rank", place.name] = UNKNOWN if place.unknown else span
        case Sorting():
            for row in answer.assignments:
                if isinstance(row, Assignment):
                    facts["class", row.name] = row.class_
                else:
                    facts["class", row.name] = UNKNOWN if row.unknown else ", ".join(row.classes)
        case Best():
            for role in ("possible", "necessary", "undominated"):
                names = ", ".join(sorted(getattr(answer, role))) or "none"
                facts[role, ""] = names if answer.settled else UNKNOWN
        case Fit():
            facts = _fit_facts(answer, spec) | group_facts(answer)
        case Standing() | Sensitivity() | Tradeoff():
            facts = explanation_facts(answer)
        case Conflicts():
            facts["consistent", ""] = answer.consistent
        case Consensus():
            facts = _consensus_facts(answer)
        case Dominance():
            pass
        case Admission():
            facts["admitted", ""] = answer.admitted
        case Question(left=str(left), right=str(right)):
            facts["pair", ""] = ", ".join(sorted([left, right]))
        case _:
            facts = _generic_facts(answer)
    return {**facts, **chance_facts(answer)}


def _generic_facts(answer: Answer) -> Facts:
    """Every field, so that a new query needs nothing here. A record goes by its first field."""
    facts: Facts = {}
    for field, value in own_fields(answer).items():
        if is_records(value):
            for (_, name), *cells in (record.items() for record in value):
                facts |= {(key, str(name)): as_cell(cell) for key, cell in cells}
        elif isinstance(value, dict):
            facts |= {(field, name): as_cell(cell) for name, cell in value.items()}
        else:
            facts[field, ""] = as_cell(value)
    return facts if answer.settled else dict.fromkeys(facts, UNKNOWN)


def _consensus_facts(answer: Consensus) -> Facts:
    clashing = sorted(" and ".join(clash.people) or "all" for clash in answer.clashes or ())
    facts: Facts = {
        ("people", ""): answer.people,
        ("possible", ""): ", ".join(sorted(answer.possible)) or "none",
        ("clashes", ""): "; ".join(clashing) or "none",
    }
    for each in answer.alternatives:
        shares = {
            "first": each.first,
            "certainly first": each.lowest,
            "possibly first": each.highest,
        }
        facts |= {(key, each.name): share for key, share in shares.items() if share is not None}
    return facts if answer.settled else dict.fromkeys(facts, UNKNOWN)


def _fit_facts(answer: Fit, spec: Spec) -> Facts:
    facts: Facts = {("unique", ""): answer.unique}
    facts |= {("weight", name): weight for name, weight in (answer.weights or {}).items()}
    for name, (low, high) in (answer.ranges or {}).items():
        facts["lowest weight", name] = "no bound" if low is None else low
        facts["highest weight", name] = "no bound" if high is None else high
    facts |= {("threshold", name): score for name, score in (answer.thresholds or {}).items()}
    if isinstance(answer, AdditiveFit):
        categories = {each.name: each.levels for each in spec.criteria if not each.is_ordered}
        for name, pieces in answer.marginals.items():
            if name in categories:
                for place, category in enumerate(categories[name]):
                    facts["value", f"{name} {category}"] = marginal_value(pieces, place)
            elif any(len(piece.coefficients) > 2 for piece in pieces) or len(pieces) > 1:
                middle = (pieces[0].from_ + pieces[-1].to) / 2
                facts["mid-range value", name] = marginal_value(pieces, middle)
    return facts
