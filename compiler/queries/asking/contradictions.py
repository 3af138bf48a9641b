"""The contradictions that a person is asked about.

A model that allows for mistakes may hold some already. Only new answers that add to them count.
"""

from collections.abc import Collection
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model, compile_model
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.queries.answering import refuse_hidden_cycles
from prefdsl.compiler.queries.asking.adviser import advising
from prefdsl.compiler.queries.asking.contest import Contest
from prefdsl.ir.arrays import Bools
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.spec import Spec


def allows_mistakes(model: Model) -> bool:
    return bool(advising(model).conflicts == "drop")


def refuse_contradictions(model: Model, new_lines: Collection[int]) -> None:
    """Raises ConflictError, whose labels are a minimal set of lines that cannot all hold."""
    spec = Contest.of(model).spec
    if MODEL_KINDS[model.declaration.kind].pooled:
        # Nothing else of this kind searches for repairs, which a noisy table makes slow.
        spec = spec.keeping(spec.statements.table_line == 0)
    if allows_mistakes(model):
        origins = spec.statements.origins
        is_new = np.array(
            [each.span.file == spec.file and each.span.line in new_lines for each in origins], bool
        )[spec.statements.origin]
        if not is_new.any():
            return
        is_dropped = np.zeros(len(is_new), dtype=bool)
        is_dropped[~is_new] = first_repair(model, spec.keeping(~is_new))
        if is_dropped.any() and first_repair(model, spec).sum() <= is_dropped.sum():
            return
        spec = spec.keeping(~is_dropped)
    strict = strict_model(model, spec)
    strict.consistency.require()
    refuse_hidden_cycles(strict)


def strict_model(model: Model, spec: Spec) -> OrdinalModel:
    """The adviser's kind on another spec, with no statement set aside."""
    declaration = advising(model).with_options(conflicts="refuse")
    return cast(OrdinalModel, compile_model(spec, declaration, model.settings))


def first_repair(model: Model, spec: Spec) -> Bools:
    """Which statements of a spec, as written, the adviser's kind would set aside."""
    strict = strict_model(model, spec)
    consistency, written = strict.consistency, strict.spec.statements.written
    dropped = np.flatnonzero(consistency.content.copies(consistency.repairs.found[0]))
    return np.isin(
        np.arange(len(spec.statements)), dropped if written is None else written[dropped]
    )
