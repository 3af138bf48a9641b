"""The answers that show a model, whether or not the spec asks for them."""

from collections.abc import Mapping

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries import answering
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import ConflictError, PrefError
from prefdsl.ir.requests import ModelDeclaration, Query, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form
from prefdsl.results.base import Answer
from prefdsl.results.order import CODE, Dominance, PlaceRange, Ranking

VIEWS = ("conflicts", "fit", "best", "rank", "sort", "dominance")
Views = dict[str, Answer | PrefError]

MOST_SEARCHED = 40
"""With more alternatives, a set of functions is not searched unasked for best and worst ranks."""
MOST_PAIRED = 1000
MOST_PLACED = 2000
"""For `best` and `sort`, whose work grows with the alternatives and not with their pairs."""
MOST_IF_CUBIC = 200
"""Every test costs far more where a marginal is cubic or higher."""
MOST_RESCALED_WEIGHTS = 20
"""The work of `rescale` can double with each weight."""


def views_of(model: Model, asked: Mapping[str, Answer]) -> Views:
    """Each view in the order of VIEWS, or the error that stopped it. `asked` are known already.

    Sizes choose the views, and no clock, so that a spec always gives the same page.
    """
    views: Views = dict(asked)
    for kind in _wanted(model.spec, model.declaration):
        if kind not in views:
            views[kind] = _unasked(model, kind)
        if isinstance(views[kind], PrefError) and kind == "fit":
            break
    if isinstance(views.get("fit"), ConflictError):
        conflicts = views.get("conflicts") or _unasked(model, "conflicts")
        if isinstance(conflicts, Answer):
            views["conflicts"] = conflicts
    if "rank" not in views and isinstance(pairs := views.get("dominance"), Dominance):
        views["rank"] = _rank_bounds(pairs)
    return {kind: views[kind] for kind in VIEWS if kind in views}


def _unasked(model: Model, kind: str) -> Answer | PrefError:
    """Nobody asked for this, so it may not fail the report."""
    try:
        return answering.answer(model, Query(kind, model.declaration.name, model.declaration.span))
    except PrefError as error:
        return error


def _wanted(spec: Spec, declaration: ModelDeclaration) -> list[str]:
    count, is_set = len(spec.candidates), not MODEL_KINDS[declaration.kind].single_function
    weights = sum(criterion.linear_weights for criterion in spec.criteria)
    if declaration.kind == "rescale" and weights > MOST_RESCALED_WEIGHTS:
        return []
    placed, paired = MOST_PLACED, MOST_PAIRED
    if any((shape.degree or 1) > 2 for shape in declaration.shapes):
        placed = paired = MOST_IF_CUBIC
    has_examples = bool((spec.statements.form == Form.ASSIGNMENT).any())
    wanted = {
        "fit": True,
        "dominance": is_set and 1 < count <= paired,
        "best": is_set and 0 < count <= placed,
        "rank": count > 0 and (not is_set or count <= MOST_SEARCHED),
        "sort": has_examples and count > 0 and (not is_set or count <= placed),
    }
    return [kind for kind, is_wanted in wanted.items() if is_wanted]


def overview_queries(spec: Spec) -> tuple[Query, ...]:
    """What a page of many groups needs of each, beyond what the spec asks."""
    asked = {(query.kind, query.model) for query in spec.queries}
    return tuple(
        Query(kind, declaration.name, declaration.span)
        for declaration in spec.models
        if (views := _wanted(spec, declaration))
        for kind in ("fit", "best")
        if (kind, declaration.name) not in asked
        and (kind == "fit" or "best" in views or "rank" in views)
    )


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
