"""What one model says of each of several people: their weights, and their first choice or classes.

What the spec asks is known for everyone. The rest is asked of as many as an allowance covers.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.clashes import people_by_content
from prefdsl.compiler.queries.consensus import Stance, combine
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import PrefError
from prefdsl.ir.requests import ModelDeclaration, Query
from prefdsl.ir.spec import Spec
from prefdsl.report.effort import STEPS, Allowance
from prefdsl.report.views import MOST_SEARCHED, wanted_views
from prefdsl.report.weights import spread
from prefdsl.results.base import Answer
from prefdsl.results.consensus import Consensus, FirstPlaces
from prefdsl.results.fit import Fit
from prefdsl.results.order import Assignment, Best, Place, Ranking, Sorting
from prefdsl.results.run import Result

MOST_POLLED = 300
FEW_PEOPLE = 8
"""So many are named one by one, and searched unasked for what they agree on."""
_STEPS_FOR_ALL = {"fit": STEPS, "best": 4 * STEPS, "sort": 4 * STEPS}


@dataclass
class Poll:
    spec: Spec
    declaration: ModelDeclaration
    people: Sequence[str]
    asked: Sequence[Result]
    answers: dict[str, dict[str, Answer]] = field(default_factory=dict)
    """The settled ones, by query and person."""
    errors: dict[str, PrefError] = field(default_factory=dict)
    """By person, of what the spec does not ask."""
    consensus: Consensus | None = None

    @property
    def is_set(self) -> bool:
        return not MODEL_KINDS[self.declaration.kind].single_function

    @property
    def left_out(self) -> list[str]:
        """Those of whom the model learns nothing."""
        heard = {result.group for result in self.asked if result.answer}
        heard.update(*self.answers.values())
        failed = {result.group for result in self.asked if result.error} | set(self.errors)
        failed.update((self.consensus.left_out if self.consensus else None) or ())
        return [person for person in self.people if person in failed and person not in heard]

    @property
    def mended(self) -> list[str]:
        """Those of whom it sets some statement aside."""
        found = {who for own in self.answers.values() for who, one in own.items() if one.dropped}
        return [person for person in self.people if person in found]

    def is_sample(self, count: int) -> bool:
        return count < len(self.people) - len(self.left_out)

    def bests(self) -> dict[str, Best]:
        return {who: one for who, one in self.answers.get("best", {}).items() if type(one) is Best}

    def first_places(self) -> tuple[list[FirstPlaces], int]:
        """The commonest first, without those that are first for nobody; and among how many."""
        bests = self.bests().values()
        if self.consensus and self.consensus.settled:
            places, count = list(self.consensus.alternatives), self.consensus.people
        else:
            must = Counter(name for best in bests for name in best.necessary)
            can = Counter(name for best in bests for name in best.possible)
            count = len(bests)
            places = [
                FirstPlaces(name, None, must[name] / count, can[name] / count) for name in can
            ]
            if not self.is_set:
                shared = dict.fromkeys(can, 0.0)
                for best in bests:
                    for name in best.possible:
                        shared[name] += 1 / len(best.possible)
                places = [FirstPlaces(name, round(n / count, 12)) for name, n in shared.items()]
        places.sort(
            key=lambda one: (-(one.first or one.lowest or 0), -(one.highest or 0), one.name)
        )
        return [one for one in places if one.first or one.highest], count

    def class_counts(self) -> dict[str, Counter[str | None]]:
        """For each alternative, how many put it in each class. None is for an open choice."""
        counts: dict[str, Counter[str | None]] = {}
        for sorting in self.answers.get("sort", {}).values():
            for row in sorting.assignments if isinstance(sorting, Sorting) else ():
                own, *others = (row.class_,) if isinstance(row, Assignment) else row.classes
                counts.setdefault(row.name, Counter())[None if others else own] += 1
        return counts

    def weight_shares(self) -> dict[str, dict[str, float]]:
        """By person. Under a set of functions, they are those of a typical one."""
        fits = self.answers.get("fit", {}).items()
        found = {who: self._shares(who, fit) for who, fit in fits if isinstance(fit, Fit)}
        return {who: shares for who, shares in found.items() if any(shares.values())}

    def _shares(self, person: str, fit: Fit) -> dict[str, float]:
        if given := fit.shares or fit.weights:
            return given
        ends = np.array([*(fit.ranges or {}).values()], dtype=np.float64).reshape(-1, 2)
        criteria = self.spec.seen_by(self.declaration.name, person).criteria
        owners = np.repeat(np.arange(len(criteria)), [each.linear_weights for each in criteria])
        if len(ends) != len(owners) or not np.isfinite(ends).all():
            return {}
        spans = [1.0 if each.has_steps else each.high - each.low for each in criteria]
        swings = np.bincount(owners, np.abs(ends.mean(axis=1)), len(criteria)) * spans
        shares = (swings / (swings.sum() or 1.0)).tolist()
        return dict(zip((each.name for each in criteria), shares, strict=True))


def take_poll(poll: Poll, model_of: Callable[[str], Model | PrefError], *, sorts: bool) -> Poll:
    _take_what_is_asked(poll)
    spec, views = poll.spec, wanted_views(poll.spec, poll.declaration)
    choice = "sort" if sorts else "best"
    kinds = ["fit"] * views["fit"] + [choice] * views.get(choice, "rank" in views and not sorts)
    if poll.consensus and len(poll.people) > FEW_PEOPLE:
        kinds = [kind for kind in kinds if kind != "best"]
    order = people_by_content(spec, [spec.group_numbers[name] for name in poll.people])
    # However soon the allowance ends, those asked are spread evenly over that order.
    sample = [spec.groups[order[at]] for at in np.argsort(spread(len(order)))[:MOST_POLLED]]
    for kind in (kind for kind in kinds if kind not in poll.answers):
        allowance, heard = Allowance(_STEPS_FOR_ALL[kind] if poll.is_set else math.inf), {}
        for person in (one for one in sample if not (allowance.is_spent or one in poll.errors)):
            view = allowance.ask(model_of(person), kind)
            if isinstance(view, PrefError):
                poll.errors[person] = view
            elif view and view.settled:
                heard[person] = view
        poll.answers[kind] = {person: heard[person] for person in poll.people if person in heard}
    is_small = len(poll.people) <= FEW_PEOPLE and 1 < len(spec.candidates) <= MOST_SEARCHED
    if is_small and not sorts and not poll.consensus and poll.bests():
        poll.consensus = _consensus(poll, model_of)
    return poll


def _take_what_is_asked(poll: Poll) -> None:
    for result in poll.asked:
        kind, answer = result.query, result.answer
        if isinstance(answer, Consensus):
            poll.consensus = answer
        if result.group is None or answer is None or answer.on or not answer.settled:
            continue
        if isinstance(answer, Ranking) and not poll.is_set:
            top = tuple(p.name for p in answer.ranking if isinstance(p, Place) and p.rank == 1)
            kind, answer = "best", Best(possible=top, necessary=top, undominated=top)
        poll.answers.setdefault(kind, {})[result.group] = answer


def _consensus(poll: Poll, model_of: Callable[[str], Model | PrefError]) -> Consensus | None:
    allowance, declared = Allowance(_STEPS_FOR_ALL["best"]), poll.declaration
    parts: dict[str, Stance | None] = dict.fromkeys(poll.people)
    for person in poll.bests():
        part = allowance.ask(model_of(person), "consensus", is_part=True)
        if not isinstance(part, Stance):
            return None
        parts[person] = part
    settings = cast(Model, model_of(next(iter(poll.bests())))).settings
    query = Query("consensus", declared.name, declared.span)
    found = allowance.spend(settings, lambda: combine(poll.spec, query, parts, settings))
    return found if isinstance(found, Consensus) else None
