"""The answers that show a model, whether or not the spec asks for them."""

import time
from collections.abc import Mapping

import numpy as np

from prefdsl.compiler.function_set import FunctionSet
from prefdsl.compiler.model import Model
from prefdsl.ir.diagnostics import ConflictError, PrefError
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.statements import Form
from prefdsl.results.base import Answer
from prefdsl.results.order import CODE, Dominance, PlaceRange, Ranking

VIEWS = ("conflicts", "fit", "best", "rank", "sort", "dominance")
Views = dict[str, Answer | PrefError]

MOST_SEARCHED = 40
"""With more alternatives, a set of functions is not searched unasked for best and worst ranks."""
MOST_PAIRED = 1000
_SECONDS_UNASKED = 30.0


def views_of(model: Model, asked: Mapping[str, Answer]) -> Views:
    """Each view in the order of VIEWS, or the error that stopped it. `asked` are known already."""
    views: Views = dict(asked)
    for kind in _wanted(model):
        if kind not in views:
            views[kind] = unasked(model, kind)
        if isinstance(views[kind], PrefError) and kind == "fit":
            break
    if isinstance(views["fit"], ConflictError):
        conflicts = views.get("conflicts") or unasked(model, "conflicts")
        if isinstance(conflicts, Answer):
            views["conflicts"] = conflicts
    if "rank" not in views and isinstance(pairs := views.get("dominance"), Dominance):
        views["rank"] = _rank_bounds(pairs)
    return {kind: views[kind] for kind in VIEWS if kind in views}


def unasked(model: Model, kind: str) -> Answer | PrefError:
    """Nobody asked for this, so it may neither fail the report nor hold it up for long."""
    deadline = model.settings.deadline
    model.settings.deadline = min(deadline, time.monotonic() + _SECONDS_UNASKED)
    try:
        return model.answer(Query(kind, model.declaration.name, model.declaration.span))
    except PrefError as error:
        return error
    finally:
        model.settings.deadline = deadline


def _wanted(model: Model) -> list[str]:
    spec = model.spec
    count, is_set = len(spec.points.names), isinstance(model, FunctionSet)
    has_examples = bool((spec.statements.form == Form.ASSIGNMENT).any())
    wanted = {
        "fit": True,
        "dominance": is_set and 1 < count <= MOST_PAIRED,
        "best": is_set and 0 < count <= MOST_PAIRED,
        "rank": count > 0 and (not is_set or count <= MOST_SEARCHED),
        "sort": has_examples and count > 0 and (not is_set or count <= MOST_PAIRED),
    }
    return [kind for kind, is_wanted in wanted.items() if is_wanted]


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
