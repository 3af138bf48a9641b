"""`query chances`: the probability of each rank, class and pairwise win."""

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.distribution.tally import tally
from prefdsl.compiler.models.stated.choice import distribution_of
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.ir.requests import Query
from prefdsl.results.chances import Chance, Chances


def answer(model: Model, query: Query) -> Chances:
    distribution = distribution_of(model)
    points, classes = candidates(model, query), model.spec.classes
    found, count = tally(distribution, points, model.settings), len(points)
    criteria = [criterion.name for criterion in model.spec.criteria]
    columns = found.ranks, found.mean_ranks, found.central_weights, found.classes
    alternatives = tuple(
        Chance(
            name,
            first=ranks[0],
            ranks=tuple(ranks),
            mean_rank=mean_rank,
            weights=dict(zip(criteria, weights, strict=True)) if ranks[0] else None,
            classes=dict(zip(classes, shares, strict=True)) if classes else None,
        )
        for name, ranks, mean_rank, weights, shares in zip(
            points.names, *(column.tolist() for column in columns), strict=True
        )
    )
    paired = tuple(points.names[row] for row in found.paired.tolist())
    is_cut = len(paired) < count
    note = (
        f"with {count:,} alternatives, `ranks` stops at rank {len(paired)}, and `wins` holds only"
        f" the {len(paired)} leading ones"
    )
    return Chances(
        alternatives=alternatives,
        wins=tuple(map(tuple, found.wins.tolist())),
        wins_among=paired if is_cut else None,
        standard_error=found.standard_error,
        draws=found.draws,
        cases=distribution.cases,
        notes=(note,) if is_cut else None,
    )
