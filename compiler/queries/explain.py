"""`query explain A`: a score by criterion, and the criteria that cost it most."""

import numpy as np

from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.marginals import Marginals
from prefdsl.compiler.queries.standing import marginals_of, standing, values_of
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.requests import Query
from prefdsl.results.explanation import Explanation


def answer(model: SingleFunction, query: Query) -> Explanation:
    assert query.operands is not None
    (found, rival), marginals = standing(model, query), marginals_of(model)
    criteria = model.spec.criteria
    names = [each.name for each in criteria]

    def named(row: Floats) -> dict[str, float]:
        return dict(zip(names, (row + 0.0).tolist(), strict=True))

    parts = model.contributions(query.operands)
    theirs = model.contributions(rival)[0] if rival else marginals.ceilings
    (order,), (count,) = costliest(marginals, theirs - parts)
    groups = {
        group.name: tuple(names[at] for at in group.criteria)
        for group in model.spec.criterion_groups
    }
    return Explanation(
        **vars(found),
        contributions=named(parts[0]),
        at_best=named(marginals.ceilings),
        costs={names[at]: float(theirs[at] - parts[0, at]) for at in order[:count].tolist()},
        against_values=values_of(rival, criteria)[0] if rival else None,
        against_contributions=named(theirs) if rival else None,
        groups=groups or None,
    )


def costliest(marginals: Marginals, losses: Floats) -> tuple[Ints, Ints]:
    """For each row of points lost, the criteria from the costliest on, and how many cost any."""
    order = np.array(canonical_order(marginals.criteria))
    ticks = np.rint(losses[:, order] / (marginals.tie or 1.0))
    return order[np.argsort(-ticks, axis=1, kind="stable")], (ticks > 0).sum(axis=1)
