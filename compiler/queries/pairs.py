"""The verdict on every pair."""

from functools import partial
from itertools import product

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import NO, UNKNOWN, YES, FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.unknown_cells import UnknownCells, unknown_cells
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VERDICTS, VerdictMatrix, verdict_of


def verdicts(model: Model, points: Points) -> VerdictMatrix:
    """Those that doubt or the time limit cut off are unknown."""
    if isinstance(model, SingleFunction):
        return _of_ranks(model.ranks(points))
    assert isinstance(model, FunctionSet)
    is_own = points is model.spec.candidates
    if is_own and "verdicts" in model.memo:
        return np.asarray(model.memo["verdicts"])
    matrix = set_verdicts(model, points, unknown_cells(model, points))
    if is_own and (matrix != CODE[Verdict.UNKNOWN]).all():
        model.memo["verdicts"] = matrix
    return matrix


def among(codes: VerdictMatrix, *wanted: Verdict) -> Bools:
    """Where the verdict is one of those given."""
    return np.array([verdict in wanted for verdict in VERDICTS])[codes]


def _of_ranks(ranks: Ints) -> VerdictMatrix:
    matrix = np.full((len(ranks), len(ranks)), CODE[Verdict.EQUAL], dtype=np.int8)
    matrix[ranks[:, None] < ranks] = CODE[Verdict.BETTER]
    matrix[ranks[:, None] > ranks] = CODE[Verdict.WORSE]
    return matrix


def set_verdicts(model: FunctionSet, points: Points, cells: UnknownCells | None) -> VerdictMatrix:
    """Can a be above b? If not, can it be level with b?"""
    find_many = cells.find_many if cells else partial(model.find_many, points)
    everyone = np.arange(len(points))
    blocks = _blocks(model, cells.ends.take(everyone) if cells else points)
    higher = np.full((len(points), len(points)), UNKNOWN, dtype=np.int8)
    level = higher.copy()
    for rows in blocks:
        higher[rows] = find_many(rows[:, None], everyone, strict=True)
        if model.settings.seconds_left() <= 0:
            break
    np.fill_diagonal(higher, NO)
    lower = np.ascontiguousarray(higher.T)
    for rows in blocks:
        is_asked = (higher[rows] == NO) & (lower[rows] != NO)
        if is_asked.any():
            losers, rivals = rows.repeat(is_asked.sum(axis=1)), np.nonzero(is_asked)[1]
            level[losers, rivals] = find_many(losers, rivals, strict=False)
    return _verdict_codes()[9 * higher + 3 * lower + level + level.T]


def _blocks(model: FunctionSet, points: Points) -> list[Ints]:
    """Blocks of rows, which bound the memory. The best go first, as later proofs build on them."""
    count = len(points) ** 2 // model.settings.tuning.pairs_at_once + 1
    try:
        merits = model.sample(points).mean(axis=0) if count > 1 else np.zeros(len(points))
    except UncertainError:
        merits = np.zeros(len(points))
    return np.array_split(np.argsort(-merits, kind="stable"), count)


def _verdict_codes() -> VerdictMatrix:
    """By the answers on higher, lower and level, as the digits of a balanced ternary number."""
    codes = np.full(27, CODE[Verdict.UNKNOWN], dtype=np.int8)
    for higher, lower, level in product((YES, UNKNOWN, NO), repeat=3):
        if level == NO and (higher == NO) != (lower == NO):
            # A side that is never ahead and never level is behind, without a witness.
            verdict = Verdict.WORSE if higher == NO else Verdict.BETTER
        elif UNKNOWN not in (higher, lower) and (higher == lower or level == YES):
            verdict = verdict_of(higher=higher == YES, lower=lower == YES, level=True)
        else:
            continue
        codes[9 * higher + 3 * lower + level] = CODE[verdict]
    return codes
