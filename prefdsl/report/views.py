"""The answers that show a model, whether or not the spec asks for them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.ir.catalog import MODEL_KINDS, queries_of
from prefdsl.ir.diagnostics import ConflictError, PrefError
from prefdsl.ir.requests import ModelDeclaration, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form
from prefdsl.report.effort import Allowance, View
from prefdsl.results.base import Answer
from prefdsl.results.fit import Fit
from prefdsl.results.order import CODE, Dominance, PlaceRange, Ranking
from prefdsl.results.run import Result

VIEWS = ("conflicts", "fit", "chances", "best", "sort", "dominance", "rank", "sensitivity")
"""In the order in which they are worked out."""
_PAIR_SEARCHES = ("best", "dominance", "rank")
"""Each takes longer than the last, so none is begun once one was cut short."""

MOST_SEARCHED = 40
"""With more alternatives, a set of functions is not searched unasked for best and worst ranks."""
MOST_PAIRED = 1000
MOST_PLACED = 2000
"""For `best` and `sort`, whose work grows with the alternatives and not with their pairs."""
MOST_IF_CUBIC = 200
"""Every test costs far more where a marginal is cubic or higher."""
MOST_RESCALED_WEIGHTS = 40
FEW_RESCALED_WEIGHTS = 8
"""The work of `rescale` can double with each weight, so past a few it is asked for less."""

_Answer = TypeVar("_Answer", bound=Answer)


@dataclass
class Findings:
    """What the page shows of one model, for one group or for all."""

    model: Model
    views: dict[str, View] = field(default_factory=dict)
    others: list[Result] = field(default_factory=list)
    """The spec's further questions."""
    cut_short: set[str] = field(default_factory=set)
    """The views whose allowance ran out."""
    failure: PrefError | None = None
    """Why the model learns nothing."""
    is_added: bool = False
    """The spec does not declare it. It shows how sure the model of that name can be."""

    @property
    def name(self) -> str:
        return self.model.declaration.name

    @property
    def is_set(self) -> bool:
        return isinstance(self.model, FunctionSet)

    def get(self, kind: str, type_: type[_Answer]) -> _Answer | None:
        view = self.views.get(kind)
        return view if isinstance(view, type_) else None


def findings_of(
    model: Model, asked: Sequence[Result] = (), only: Collection[str] = VIEWS
) -> Findings:
    """`asked` is known already. Of the other views, those in `only` are added where they fit."""
    found = Findings(model)
    for result in asked:
        answer, known = result.answer, found.get(result.query, Answer)
        if result.query not in VIEWS or answer is None or answer.on:
            found.others.append(result)
        elif known is None or (isinstance(answer, Fit) and answer.ranges):
            found.views[result.query] = answer  # `fit ranges` says all that `fit` does, and more.
    failed = {result.query for result in asked if result.answer is None}
    if failure := _learn(found):
        found.failure = failure
        if isinstance(failure, ConflictError) and "conflicts" in {*only} - {*found.views}:
            found.views["conflicts"] = Allowance().ask(model, "conflicts")
        return found
    for kind, is_quick in wanted_views(model.spec, model.declaration).items():
        if kind in only and kind not in found.views and kind not in failed:
            is_search, allowance = found.is_set and kind in _PAIR_SEARCHES, Allowance()
            is_begun = is_quick and not (is_search and found.cut_short.intersection(_PAIR_SEARCHES))
            found.views[kind] = allowance.ask(model, kind) if is_begun else None
            if allowance.is_spent:
                found.cut_short.add(kind)
    if found.views.get("rank", True) is None and (pairs := found.get("dominance", Dominance)):
        found.views["rank"] = _rank_bounds(pairs)
    return found


def _learn(found: Findings) -> PrefError | None:
    """No allowance limits this, since the spec asks for it by declaring the model."""
    model, unlimited = found.model, Allowance(math.inf)
    if isinstance(model, FunctionSet):
        kept = unlimited.spend(model.settings, lambda: model.kept)
        return kept if isinstance(kept, PrefError) else None
    fit = found.views.get("fit") or unlimited.ask(model, "fit")
    if isinstance(fit, PrefError):
        return fit
    found.views["fit"] = fit
    return None


def wanted_views(spec: Spec, declaration: ModelDeclaration) -> dict[str, bool]:
    """Those that have a meaning, each with whether its size allows it unasked."""
    count, kind = len(spec.candidates), declaration.kind
    is_set = not MODEL_KINDS[kind].single_function
    placed, paired, searched = MOST_PLACED, MOST_PAIRED, MOST_SEARCHED
    if is_set and any((shape.degree or 1) > 2 for shape in declaration.shapes):
        placed = paired = MOST_IF_CUBIC
    weights = sum(each.linear_weights for each in spec.criteria) * (kind == "rescale")
    if weights > FEW_RESCALED_WEIGHTS:
        placed, paired, searched = placed * (weights <= MOST_RESCALED_WEIGHTS), MOST_SEARCHED, 0
    is_sorted_once = has_examples(spec) and not is_set  # Its `sort` has any chances that it gives.
    has_chances = gives_chances(declaration) and count > 1 and not is_sorted_once
    views = {
        "fit": (True, weights <= FEW_RESCALED_WEIGHTS),
        "chances": (has_chances, count <= min(placed, MOST_PAIRED)),
        "best": (is_set and count > 0, count <= placed),
        "sort": (has_examples(spec) and count > 0, not is_set or count <= placed),
        "dominance": (is_set and count > 1, count <= min(placed, paired)),
        "rank": (count > 0, not is_set or count <= searched),
    }
    return {name: is_quick for name, (has_meaning, is_quick) in views.items() if has_meaning}


def gives_chances(declaration: ModelDeclaration) -> bool:
    is_unbounded = declaration.kind == "rescale" and declaration.within is None
    return "chances" in queries_of(declaration.kind) and not is_unbounded


def has_examples(spec: Spec) -> bool:
    return bool((spec.statements.form == Form.ASSIGNMENT).any())


def _rank_bounds(pairs: Dominance) -> Ranking:
    """An alternative is behind those that always beat it, and not behind those that never do."""
    names, matrix = pairs.relations.names, pairs.relations.matrix
    always = (matrix == CODE[Verdict.WORSE]).sum(axis=1)
    never = [CODE[verdict] for verdict in (Verdict.BETTER, Verdict.NOT_WORSE, Verdict.EQUAL)]
    maybe = (~np.isin(matrix, never) & ~np.eye(len(names), dtype=bool)).sum(axis=1)
    places = [
        PlaceRange(name, 1 + least, 1 + most, least < most or None)
        for name, least, most in zip(names, always.tolist(), maybe.tolist(), strict=True)
    ]
    note = "these bounds follow from the decided pairs; `query rank` finds the exact ranges"
    places.sort(key=lambda place: (place.best_rank, place.worst_rank))
    return Ranking(ranking=tuple(places), notes=(note,))
