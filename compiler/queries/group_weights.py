"""Each group's share of the total weight, and its range over a set of functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.weight_ratios import least_ratio
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.requests import Shape
from prefdsl.ir.wording import listed
from prefdsl.results.fit import Fit, GroupWeight

_DIGITS = 9
_Range = tuple[float, float] | None


def with_groups(model: Model, fit: Fit) -> Fit:
    criteria, given, notes = model.spec.criteria, fit.shares or fit.weights, [*(fit.notes or ())]
    range_of = _ranges(model, fit, notes)
    groups = []
    for group in model.spec.criterion_groups:
        share = None
        if given:
            share = float(_share(group, np.array([given[each.name] for each in criteria])))
        ends = [round(end, _DIGITS) + 0.0 for end in range_of(group) or ()]
        groups.append(GroupWeight(group.name, group.members, share, *ends))
    return replace(fit, groups=tuple(groups), notes=tuple(dict.fromkeys(notes)) or None)


def _share(group: CriterionSet, weights: Floats) -> Floats:
    total = weights.sum(axis=-1)
    return np.asarray(weights[..., group.criteria].sum(axis=-1) / np.where(total > 0, total, 1))


def _ranges(model: Model, fit: Fit, notes: list[str]) -> Callable[[CriterionSet], _Range]:
    varying = [each for each in model.spec.criteria if each.low < each.high]
    if isinstance(model, SingleFunction):
        return lambda group: model.interval(partial(_share, group))
    assert isinstance(model, FunctionSet)
    if fit.ranges and varying and not fit.unique:
        if not (free := [each.name for each in varying if not each.direction]):
            return partial(_by_ratios, model)
        if model.rests_on == "statements":
            return _by_peaks(model, notes)
        notes.append(
            f"The groups' weights have no ranges here, as there is no direction for {listed(free)};"
            " those under `cone` hold them."
        )
    return lambda group: None


def _by_ratios(model: FunctionSet, group: CriterionSet) -> _Range:
    directed = [at for at, each in enumerate(model.spec.criteria) if each.direction]
    own, rest = ([at for at in directed if (at in group.criteria) == way] for way in (True, False))
    return least_ratio(model, own, directed), 1 - least_ratio(model, rest, directed)


def _by_peaks(model: FunctionSet, notes: list[str]) -> Callable[[CriterionSet], _Range]:
    """A linear function is an additive one of single pieces."""
    from prefdsl.compiler.families.additive import AdditiveFamily  # slow to import
    from prefdsl.compiler.models.robust.shares import Shares

    declaration = model.declaration
    shapes = declaration.shapes or (Shape(pieces=1),) * len(model.spec.criteria)
    parts = [
        Shares(AdditiveFamily(part.spec, shapes, declaration.span), part.kept, model.settings)
        for part in model.every_part()
    ]

    def range_of(group: CriterionSet) -> _Range:
        lows, highs, are_tight = zip(*(part.range(*group.criteria) for part in parts), strict=True)
        if min(lows) < max(highs) and not all(are_tight):
            notes.append(f"The true range of {group.name} may be narrower than that shown.")
        return min(lows), max(highs)

    return range_of
