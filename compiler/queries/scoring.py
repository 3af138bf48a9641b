"""`score --explain`: `explain` and `improve` for all the rows of a new table at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prefdsl.compiler.queries.explain import costliest
from prefdsl.compiler.queries.improve import changes_of
from prefdsl.compiler.queries.marginals import Marginals
from prefdsl.compiler.queries.standing import next_classes, values_of
from prefdsl.ir.points import Points
from prefdsl.ir.rules import Bound
from prefdsl.results.scores import MOST_REASONS, ExplainedScore, ExplainedScores, Scores


def explained(
    scores: Scores,
    marginals: Marginals,
    points: Points,
    classes: tuple[str, ...],
    bounds: Sequence[Bound],
) -> ExplainedScores:
    """Each row is measured against the best values and the thresholds, never against other rows."""
    names = [each.name for each in marginals.criteria]
    parts = marginals.function.contributions(points) + 0.0
    order, counts = costliest(marginals, marginals.ceilings - parts)
    reasons = np.array(names, dtype=object)[order[:, :MOST_REASONS]].tolist()
    following: list[str | None] = [None] * len(points)
    changes: list[Any] = following.copy()
    if classes:
        own, entered, needed = next_classes(marginals.function, points)
        rows = np.flatnonzero(entered > own)
        found = changes_of(marginals, points, needed, bounds)[rows].tolist()
        for row, index, cells in zip(rows.tolist(), entered[rows].tolist(), found, strict=True):
            following[row], changes[row] = classes[index], dict(zip(names, cells, strict=True))
    columns = (
        values_of(points, marginals.criteria),
        [dict(zip(names, row, strict=True)) for row in parts.tolist()],
        [tuple(row[:count]) for row, count in zip(reasons, counts.tolist(), strict=True)],
        following,
        changes,
    )
    extended = (
        ExplainedScore(row.name, row.score, row.rank, row.class_, *more)
        for row, *more in zip(scores.scores, *columns, strict=True)
    )
    fields: dict[str, Any] = vars(scores) | {"scores": tuple(extended)}
    return ExplainedScores(
        **fields,
        at_best=dict(zip(names, marginals.ceilings.tolist(), strict=True)),
    )
