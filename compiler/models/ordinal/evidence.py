"""The verdict on one comparison, with the functions or the statements that show it."""

from collections.abc import Callable

import numpy as np

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.models.ordinal.trials import Trials
from prefdsl.compiler.numerics.minimal_cores import minimal
from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.compiler.statements.content import Content, quotes
from prefdsl.compiler.statements.operands import sides
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.results.comparison import Comparison, Reason, Witness
from prefdsl.results.order import verdict_of

RuledOut = dict[tuple[int, bool], Ints]
"""For a side and whether it is to be strictly ahead, the statements that prevent that."""


def compare(
    trials: Trials, content: Content, operands: Points, witness: Callable[[Function], Witness]
) -> Comparison:
    shown: dict[int, Function] = {}
    ruled_out: RuledOut = {}

    def can(side: int, strict: bool) -> bool:
        outcome = trials.ask(side, strict)
        if isinstance(outcome, Function):
            shown.setdefault(trials.side(outcome), outcome)
        else:
            ruled_out[side, strict] = outcome
        return isinstance(outcome, Function)

    higher, lower = can(1, True), can(-1, True)
    loser = -1 if higher else 1
    level = higher == lower or can(loser, False)
    if not level:
        del ruled_out[loser, True]
    verdict = verdict_of(higher=higher, lower=lower, level=level)
    left, right = sides(operands)
    order = sorted(shown, reverse=True)
    return Comparison(
        left=left,
        right=right,
        verdict=verdict,
        witnesses=tuple(witness(shown[side]) for side in order) if len(order) > 1 else None,
        reason=None if verdict is Verdict.OPEN else _reason(trials, content, operands, ruled_out),
    )


def _reason(trials: Trials, content: Content, operands: Points, ruled_out: RuledOut) -> Reason:
    def core_within(statements: Ints) -> Ints | None:
        cores = []
        for side, strict in ruled_out:
            if isinstance(outcome := trials.ask(side, strict, statements), Function):
                return None
            cores.append(outcome)
        return np.unique(np.concatenate(cores))

    criteria = content.source.criteria
    codes, ends = order_codes(operands, criteria), np.array([[0], [1]])
    is_pareto = len(operands) == 2 and all(
        pareto(codes, criteria, *ends[::-side])[0] for side, _ in ruled_out
    )
    needed = np.unique(np.concatenate(list(ruled_out.values())))
    if is_pareto and all(strict for _, strict in ruled_out):
        needed = needed[:0]
    statements = quotes(content.source, content.originals(minimal(needed, core_within)))
    return Reason("pareto", statements or None) if is_pareto else Reason("statements", statements)
