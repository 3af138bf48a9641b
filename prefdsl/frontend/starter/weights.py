"""A table's own weights, as `linear` criteria with ranges and as `weight` lines."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from prefdsl.frontend.names import write_name
from prefdsl.frontend.starter.criteria import Proposal, unordered
from prefdsl.frontend.starter.guesses import Guess
from prefdsl.frontend.starter.roles import left_out
from prefdsl.ir.wording import shortest

_SCORE_SCALES = (0, 1), (1, 5), (0, 5), (0, 10), (0, 100)
_HUNDREDTHS = 10_000
"""Shares are written to a hundredth of a percent."""
_SMALL_RATIO = 20


def weight_lines(proposals: Sequence[Proposal]) -> list[str]:
    """Empty if the table gives no weights. Else the proposals change to suit them."""
    weighted = [each for each in proposals if each.is_used and each.remarks.weight is not None]
    if sum(bool(each.remarks.weight) for each in weighted) < 2:
        for each in weighted:
            _leave_out_if_constant(each)
        return []
    for each in proposals:
        if each.is_used and each.remarks.weight is None:
            each.remark = left_out(each.title, "the table gives it no weight")
        elif each.is_used and not each.is_ordered:
            each.remark = unordered(each.title, each.levels)
    scale = _common_scale([each for each in weighted if each.is_used])
    for each in weighted:
        _make_linear(each, scale)
    weighted = [each for each in weighted if each.is_used]
    weights = [each.remarks.weight or Fraction(0) for each in weighted]
    if not any(weights):
        return []
    lines = [
        f"# GUESS: the weights, from {weighted[0].remarks.weight_from}. Each is the worth of going",
        "# from one end of a criterion's range to the other, so check the ranges too.",
    ]
    if any(each.remarks.weight and not each.is_used for each in proposals):
        lines += ["# The weights of the columns that are left out have gone to the others."]
    return lines + _rules([write_name(each.title) for each in weighted], weights)


def _common_scale(proposals: Sequence[Proposal]) -> tuple[int, int] | None:
    """Scores on one scale share their range, which gives the spreadsheet's weighted sum."""
    if any(each.unit or each.levels for each in proposals):
        return None
    for low, high in _SCORE_SCALES:
        if all(
            low <= each.values.min() and 0.4 * high <= each.values.max() <= high
            for each in proposals
        ):
            return low, high
    return None


def _make_linear(proposal: Proposal, common: tuple[int, int] | None) -> None:
    proposal.is_linear = True
    if proposal.levels or not proposal.is_used:
        return
    low, high = proposal.values.min(), proposal.values.max()
    scale = proposal.remarks.scale or common
    if scale and scale[0] <= low and high <= scale[1]:
        low, high = map(float, scale)
    else:
        _leave_out_if_constant(proposal)
    proposal.range = f"in {shortest(low)}..{shortest(high)}"
    if common and common[1] > 1 and not proposal.remarks.direction:
        proposal.direction = Guess(1, "as all are scores on one scale")


def _leave_out_if_constant(proposal: Proposal) -> None:
    if len(proposal.values) and not np.ptp(proposal.values):
        proposal.remark = left_out(proposal.title, "it is the same in every row")


def _rules(names: list[str], weights: list[Fraction]) -> list[str]:
    """Shares that add up to 100%; or ratios, where rounding thirds or sevenths would break ties."""
    shares = [weight / sum(weights) * _HUNDREDTHS for weight in weights]
    unit = Fraction(
        math.gcd(*(s.numerator for s in shares)), math.lcm(*(s.denominator for s in shares))
    )
    counts = [int(share / unit) for share in shares]
    if any(share.denominator > 1 for share in shares) and max(counts) <= _SMALL_RATIO:
        base = counts.index(min(filter(None, counts)))
        return [
            _ratio(name, names[base], Fraction(count, counts[base]))
            for at, (name, count) in enumerate(zip(names, counts, strict=True))
            if at != base
        ]
    rounded = [math.floor(share) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda at: rounded[at] - shares[at])
    for at in by_remainder[: _HUNDREDTHS - sum(rounded)]:
        rounded[at] += 1
    return [f"weight {name} = {share / 100:g}%" for name, share in zip(names, rounded, strict=True)]


def _ratio(name: str, base: str, ratio: Fraction) -> str:
    if not ratio:
        return f"weight {name} = 0%"
    left, right = (f"{factor} * " * (factor > 1) for factor in (ratio.denominator, ratio.numerator))
    return f"weight {left}{name} = {right}{base}"
