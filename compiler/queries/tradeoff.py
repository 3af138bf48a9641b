"""`query tradeoff A, B`: the units of B that one unit of A is worth, over their whole ranges."""

import math
from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.standing import marginals_of
from prefdsl.compiler.queries.weight_ratios import least_ratio
from prefdsl.ir.arrays import Floats
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Query
from prefdsl.ir.wording import listed
from prefdsl.results.explanation import Tradeoff

_DIGITS = 12


def answer(model: SingleFunction | FunctionSet, query: Query) -> Tradeoff:
    first, second = pair = [model.spec.criteria[at] for at in query.criteria]
    bent = [each for each in pair if not _is_straight(model, each)]
    for criterion in pair:
        _require_units(model, query, criterion, is_bent=criterion in bent)
    rate, ends = None, None
    if isinstance(model, SingleFunction):

        def ratio(weights: Floats) -> Floats:
            with np.errstate(all="ignore"):
                return np.asarray(np.divide(*weights.T[[*query.criteria]]))

        rate, ends = float(ratio(marginals_of(model).weights)), model.interval(ratio)
    else:
        top, bottom = ([at] for at in query.criteria)
        low, inverse = least_ratio(model, top, bottom), least_ratio(model, bottom, top)
        high = 1 / inverse if inverse else math.inf
        ends = (low, high) if min(low, inverse) < math.inf else (math.nan, math.nan)

    def in_units(ratio: float | None) -> float | None:
        return ratio and float(f"{ratio * unit_factor(first, second):.{_DIGITS}g}")

    lowest, highest = ends or (None, None)
    found = Tradeoff(
        first=first.name,
        second=second.name,
        rate=in_units(rate),
        lowest=in_units(lowest),
        highest=in_units(highest),
        _units=(_unit(first), _unit(second)),
    )
    names = listed([each.name for each in bent])
    note = f"this is a mean over the range, as the units of {names} need not be worth the same"
    return replace(found, notes=(note,)) if bent else found


def unit_factor(first: Criterion, second: Criterion) -> float:
    """From the ratio of two weights to the rate between units."""
    return (second.high - second.low) / (first.high - first.low)


def _is_straight(model: SingleFunction | FunctionSet, criterion: Criterion) -> bool:
    if criterion.curvature is Curvature.LINEAR or len(criterion.levels) == 2:
        return True
    if criterion.levels or MODEL_KINDS[model.declaration.kind].linear:
        return not criterion.levels
    at = model.spec.criteria.index(criterion)
    if isinstance(model, SingleFunction):
        return marginals_of(model).is_straight(at)
    shape = model.declaration.shapes[at]
    return shape.pieces == 1 and (shape.degree or 1) == 1


def _unit(criterion: Criterion) -> str:
    return "level" if criterion.levels else criterion.unit


def _require_units(
    model: SingleFunction | FunctionSet, query: Query, criterion: Criterion, *, is_bent: bool
) -> None:
    name = criterion.name
    if not criterion.is_ordered:
        message = f"{name} has categories, and so no unit to trade"
        hint = f"`compare` two profiles that differ in {name} and in one other criterion"
    elif criterion.low == criterion.high:
        message = f"{name} has only one value, so nothing shows what a unit of it is worth"
        hint = f"declare its range: criterion {name} ... in LOW..HIGH"
    elif is_bent and not criterion.direction and isinstance(model, FunctionSet):
        message = f"{name} is `free` and may rise and fall, so its units have no one worth"
        hint = f"give {name} a direction, or ask a `uta` model"
    else:
        return
    raise InputError(Diagnostic("no-tradeoff", message, query.span, hint))
