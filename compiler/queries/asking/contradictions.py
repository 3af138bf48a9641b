"""The contradictions that a person is asked about.

A model that allows for mistakes may hold some already. Only new answers that add to them count.
"""

from collections.abc import Collection

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.answering import refuse_hidden_cycles
from prefdsl.compiler.queries.asking.adviser import (
    first_repair,
    has_posterior,
    strict_model,
    whole_adviser,
)
from prefdsl.compiler.queries.asking.contest import Contest


def refuse_any(model: Model) -> None:
    """Raises ConflictError, whose labels are a minimal set of lines that cannot all hold."""
    adviser = whole_adviser(model)
    adviser.consistency.require()
    refuse_hidden_cycles(adviser)


def refuse_new(model: Model, lines: Collection[int]) -> None:
    """The same, if the statements on these lines of the spec make its repairs larger."""
    spec = Contest.of(model).spec
    if has_posterior(model):
        # Nothing else of this kind searches for repairs, which a noisy table makes slow.
        spec = spec.keeping(spec.statements.table_line == 0)
    spans = (each.span for each in spec.statements.origins)
    is_new = np.array([each.file == spec.file and each.line in lines for each in spans], dtype=bool)
    if not (is_new := is_new[spec.statements.origin]).any():
        return
    whole = strict_model(model, spec) if has_posterior(model) else whole_adviser(model)
    is_dropped = np.zeros(len(is_new), dtype=bool)
    if not whole.consistency.holds:
        is_dropped[~is_new] = first_repair(strict_model(model, spec.keeping(~is_new)))
        if first_repair(whole).sum() <= is_dropped.sum():
            return
    refuse_any(strict_model(model, spec.keeping(~is_dropped)))
