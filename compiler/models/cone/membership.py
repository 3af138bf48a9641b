"""Whether given weights satisfy the directions, and each statement with its margin of 1."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE


def why_not(spec: Spec, linear: LinearFamily, weights: Sequence[Fraction]) -> str | None:
    vector = linear.in_columns(weights)
    for column in np.flatnonzero(vector.signs() * linear.signs < 0).tolist():
        direction = linear.criteria[linear.criterion[column]].direction.name.lower()
        return f"the weight of {linear.names[column]} has the wrong sign: it is {direction}"
    features, denominator = linear.exact(spec.points)
    rows = statement_rows(spec)
    slacks = rows.over((features @ vector.numerators)[:, None])[:, 0]

    def said(row: int) -> str:
        return f"`{spec.statement_text(rows.statement[row])}`"

    plain = np.flatnonzero(rows.threshold == NONE)
    gaps = []
    for is_strict in (False, True):
        if len(chosen := plain[rows.strict[plain] == is_strict]):
            least = slacks[chosen].min()
            gaps.append((least, is_strict, min(map(said, chosen[slacks[chosen] == least]))))
    # Some threshold fits exactly when the examples on its two sides are 1 apart.
    for threshold in range(len(spec.classes) - 1):
        over = np.flatnonzero(~rows.strict & (rows.threshold >= threshold))
        under = np.flatnonzero(
            rows.strict & (rows.threshold != NONE) & (rows.threshold <= threshold)
        )
        if len(over) and len(under):
            upper, lower = over[slacks[over].argmin()], under[slacks[under].argmin()]
            gaps.append((slacks[upper] + slacks[lower], True, f"{said(upper)} with {said(lower)}"))

    for gap, is_strict, text in gaps:
        if gap < is_strict:
            return f"these weights break {text}"
    unit = denominator * vector.denominator
    for gap, is_strict, text in sorted(gaps):
        if is_strict and gap < unit:
            return (
                f"{text} holds by {gap / unit:.6g}, and a strict statement needs 1;"
                " a large enough multiple of these weights is admitted"
            )
    return None
