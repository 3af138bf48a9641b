"""The distribution that `query chances` draws from, for each kind of model."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.distribution.draws import Distribution, Draws
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.models.stated.additive import Conditioned
from prefdsl.compiler.models.stated.table import Table, written_numbers
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.points import Points
from prefdsl.ir.query_rules import chances_refusal

_CHAINS_A_PART = 128


class EvenMixture(Distribution):
    """Of one distribution for each repair, where no volume can weigh them against each other."""

    def __init__(self, parts: Sequence[Distribution]) -> None:
        self._parts = parts

    @property
    def cases(self) -> str:
        return f"{self._parts[0].cases} Each repair of the conflicts has an equal share of them."

    def draws(self, points: Points) -> Iterator[Draws]:
        for batches in zip(*(part.draws(points) for part in self._parts), strict=True):
            fields = zip(*map(_regrouped, batches), strict=True)
            scores, weights, thresholds, kept = map(np.concatenate, fields)
            yield Draws(scores, weights, thresholds, kept, max(b.tolerance for b in batches))


def _regrouped(batch: Draws) -> list[np.ndarray]:
    """As many draws from every part, whatever its number of chains."""
    kept = np.ones(batch.scores.shape[:2], dtype=bool) if batch.kept is None else batch.kept
    arrays = batch.scores, batch.weights, batch.thresholds, kept
    return [each[:, :_CHAINS_A_PART] for each in arrays]


def distribution_of(model: Model) -> Distribution:
    if isinstance(model, Distribution):
        return model
    if model.declaration.kind == "rescale":
        return _rescaled(model)
    consistency = cast(OrdinalModel, model).consistency
    if model.declaration.conflicts != "drop":
        consistency.require()
    elif not consistency.repairs.are_all:
        raise consistency.doubt()
    is_linear = MODEL_KINDS[model.declaration.kind].linear
    table = Table.of(model.spec, None if is_linear else model.declaration.shapes)
    numbers, copies = written_numbers(model.spec), consistency.content.copies
    repairs = np.array([table.rows_of(numbers[copies(each)]) for each in consistency.repairs.found])
    return _over_repairs(table, repairs, model.settings)


def _over_repairs(table: Table, repairs: Bools, settings: Settings) -> Distribution:
    """Beside the repairs of most dimensions the others have no volume."""
    union = Conditioned(table, repairs, settings)
    if len(repairs) == 1:
        return union
    lost = union.lost_dimensions(~repairs)
    repairs = repairs[lost == lost.min()]
    if union.lost_dimensions(~repairs.any(axis=0, keepdims=True)) == lost.min():
        return Conditioned(table, repairs, settings)
    return EvenMixture([Conditioned(table, each[None], settings) for each in repairs])


def _rescaled(model: Model) -> Distribution:
    # Slow to import.
    from prefdsl.compiler.models.repaired import RepairedSet
    from prefdsl.compiler.models.rescale.model import RescaleModel
    from prefdsl.compiler.models.stated.rescaled import Rescaled

    if refusal := chances_refusal(model.declaration):
        raise InputError(refusal)
    if isinstance(model, RescaleModel):
        return Rescaled(model)
    assert isinstance(model, RepairedSet)
    if not model.has_all_parts:
        raise model.consistency.doubt()
    parts = [distribution_of(part) for part in model.parts]
    return parts[0] if len(parts) == 1 else EvenMixture(parts)
