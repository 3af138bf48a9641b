"""The verdict on one comparison, with the functions or the statements that show it."""

from collections.abc import Callable

import numpy as np

from prefdsl.compiler.model import operand_signs, sides
from prefdsl.compiler.ordinal.content import order_codes, pareto, quotes
from prefdsl.compiler.ordinal.features import Function
from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.ordinal.pairs import verdict_of
from prefdsl.compiler.ordinal.system import Core
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.search.minimal import minimal
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.ir.statements import NONE
from prefdsl.results.comparison import Comparison, Reason, Witness


def lead(operands: Points, side: int = 1, *, strict: bool = True) -> Rows:
    """The condition that the left side (1) or the right (-1) is ahead, or at least level."""
    padding = (0, 4 - len(operands))
    points = np.pad(np.arange(len(operands)), padding, constant_values=NONE)
    signs = side * np.pad(operand_signs(operands), padding)
    return Rows(points[None], signs[None], np.array([strict]), np.array([NONE]), np.array([NONE]))


def compare(field: Field, witness: Callable[[Field, Function], Witness]) -> Comparison:
    system, operands = field.system, field.points
    shown: dict[int, Function] = {}
    ruled_out: list[tuple[Rows, Core]] = []

    def can(condition: Rows) -> bool:
        outcome = system.solve(condition)
        if isinstance(outcome, Core):
            ruled_out.append((condition, outcome))
            return False
        shown.setdefault(int(system.features.slacks(lead(operands), outcome)[0][0]), outcome)
        return True

    higher, lower = can(lead(operands, 1)), can(lead(operands, -1))
    level = higher == lower or can(lead(operands, -1 if higher else 1, strict=False))
    verdict = verdict_of(higher=higher, lower=lower, level=level)
    left, right = sides(operands)
    witnesses = tuple(witness(field, shown[sign]) for sign in sorted(shown, reverse=True))
    return Comparison(
        left=left,
        right=right,
        verdict=verdict,
        witnesses=witnesses if len(witnesses) > 1 else None,
        reason=None
        if verdict is Verdict.OPEN
        else _reason(field, ruled_out if level else ruled_out[-1:], lower=lower, higher=higher),
    )


def _reason(
    field: Field, ruled_out: list[tuple[Rows, Core]], *, lower: bool, higher: bool
) -> Reason:
    system, content = field.system, field.content

    def core_within(statements: Ints) -> Ints | None:
        fewer, cores = system.keeping(statements), []
        for condition, _ in ruled_out:
            if not isinstance(outcome := fewer.solve(condition), Core):
                return None
            cores.append(fewer.statements(outcome))
        return np.unique(np.concatenate(cores))

    needed = np.unique(np.concatenate([system.statements(core) for _, core in ruled_out]))
    if len(needed):
        without_any = core_within(needed[:0])
        needed = minimal(needed, core_within) if without_any is None else without_any
    criteria = content.source.criteria
    codes, one, other = order_codes(field.points, criteria), np.array([0]), np.array([1])
    is_pareto = (
        len(field.points) == 2
        and (lower or pareto(codes, criteria, one, other)[0])
        and (higher or pareto(codes, criteria, other, one)[0])
    )
    statements = quotes(content.source, content.originals(needed))
    return Reason("pareto", statements or None) if is_pareto else Reason("statements", statements)
