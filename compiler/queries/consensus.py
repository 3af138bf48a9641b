"""`query consensus`: what the people agree on, from the verdicts of each one's own model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.clashes import clashes_among
from prefdsl.compiler.queries.pairs import among, verdicts
from prefdsl.compiler.queries.winners import winners
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer, excluded_from
from prefdsl.results.consensus import Consensus, FirstPlaces
from prefdsl.results.order import CODE, Relations, VerdictMatrix


@dataclass(frozen=True, kw_only=True, eq=False)
class Stance(Answer):
    """One person's part. One function has ranks, which take less room than its verdicts."""

    possible: Bools
    necessary: Bools
    unknown: Bools
    ranks: Ints | None = None
    verdicts: VerdictMatrix | None = None


def answer(model: SingleFunction | FunctionSet, query: Query) -> Consensus | Stance:
    points = candidates(model, query)
    if isinstance(model, SingleFunction):
        ranks = model.ranks(points)
        stance = Stance(possible=ranks == 1, necessary=ranks == 1, unknown=ranks < 1, ranks=ranks)
    else:
        matrix, top = verdicts(model, points), winners(model, points)
        stance = Stance(
            possible=top.possible, necessary=top.necessary, unknown=top.unknown, verdicts=matrix
        )
    return stance if query.is_part else _agreement(points.names, [stance])


def combine(
    spec: Spec, query: Query, parts: Mapping[str, Stance | None], settings: Settings
) -> Consensus:
    stances = [part for part in parts.values() if part]
    people = [spec.group_numbers[name] for name in parts]
    declaration = next(each for each in spec.models if each.name == query.model)
    clashes, note = clashes_among(spec, people, declaration, settings)
    return replace(
        _agreement(spec.candidates.names, stances),
        left_out=tuple(name for name, part in parts.items() if not part) or None,
        clashes=clashes,
        dropped=tuple(sorted({q for each in stances for q in each.dropped or ()})) or None,
        excluded=excluded_from(spec),
        notes=(note,) if note else None,
    )


def _agreement(names: tuple[str, ...], stances: list[Stance]) -> Consensus:
    possible = np.array([each.possible for each in stances])
    unknown = np.array([each.unknown for each in stances])
    if stances[0].ranks is None:
        lowest = np.mean([each.necessary for each in stances], axis=0).tolist()
        highest = (possible | unknown).mean(axis=0).tolist()
        shares = [
            FirstPlaces(n, None, *ends) for n, *ends in zip(names, lowest, highest, strict=True)
        ]
    else:
        # Sorted, so that the order of the people does not change the rounding of the sum.
        first = np.sort(possible / possible.sum(axis=1, keepdims=True), axis=0).mean(axis=0)
        shares = list(map(FirstPlaces, names, first.tolist()))
    in_doubt = unknown.any(axis=0) & (possible | unknown).all(axis=0) & ~possible.all(axis=0)
    return Consensus(
        people=len(stances),
        relations=Relations(names, _shared_verdicts(stances)),
        possible=tuple(compress(names, np.asarray(possible.all(axis=0)))),
        unknown=tuple(compress(names, np.asarray(in_doubt))) or None,
        alternatives=tuple(shares),
        _is_sure=not unknown.any(),
    )


def _shared_verdicts(stances: list[Stance]) -> VerdictMatrix:
    """Those that hold under every function of every person."""
    count = len(stances[0].possible)
    higher, level, unknown = np.zeros((3, count, count), dtype=bool)
    for each in stances:
        if each.ranks is not None:
            higher |= each.ranks[:, None] < each.ranks
            level |= each.ranks[:, None] == each.ranks
        elif each.verdicts is not None:
            higher |= among(each.verdicts, Verdict.BETTER, Verdict.NOT_WORSE, Verdict.OPEN)
            level |= among(each.verdicts, Verdict.NOT_WORSE, Verdict.EQUAL, Verdict.NOT_BETTER)
            unknown |= among(each.verdicts, Verdict.UNKNOWN)
    cases = {
        Verdict.OPEN: higher & higher.T,
        Verdict.UNKNOWN: unknown,
        Verdict.NOT_WORSE: higher & level,
        Verdict.BETTER: higher,
        Verdict.NOT_BETTER: higher.T & level,
        Verdict.WORSE: higher.T,
    }
    codes = np.select(list(cases.values()), [CODE[each] for each in cases], CODE[Verdict.EQUAL])
    return codes.astype(np.int8)
