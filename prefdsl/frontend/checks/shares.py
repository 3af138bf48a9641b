"""Stated shares that cannot add up, in all or within a group.

Bounds on the shares are summed from the criteria up through the groups. Any other contradiction
among rules takes a linear program, which the compiler solves.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from prefdsl.frontend.names import shown, write_name
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import Diagnostic, Label
from prefdsl.ir.rules import Rule
from prefdsl.ir.statements import NONE, Relation

Criteria = tuple[int, ...]


class _Bound(NamedTuple):
    share: Fraction
    rules: tuple[Rule, ...] = ()


class _Bounds(NamedTuple):
    low: _Bound = _Bound(Fraction(0))
    high: _Bound = _Bound(Fraction(1))

    def and_also(self, other: "_Bounds") -> "_Bounds":
        low = max(self.low, other.low, key=lambda bound: bound.share)
        return _Bounds(low, min(self.high, other.high, key=lambda bound: bound.share))


def wrong_sums(rules: Sequence[Rule], sets: Sequence[CriterionSet], count: int) -> list[Diagnostic]:
    """`sets` are the `count` criteria and the groups. A person's rules join those of all."""
    whose: dict[int, list[Rule]] = {NONE: []}
    for rule in rules:
        whose.setdefault(rule.group, []).append(rule)
    shared = whose.pop(NONE)
    if found := _wrong_sum(shared, sets, count):
        return [found]
    return [found for own in whose.values() if (found := _wrong_sum(shared + own, sets, count))]


def _wrong_sum(rules: list[Rule], sets: Sequence[CriterionSet], count: int) -> Diagnostic | None:
    everything = tuple(range(count))
    stated = {everything: _Bounds(_Bound(Fraction(1)))}
    for criteria, bounds in _stated(rules, everything):
        stated[criteria] = stated.get(criteria, _Bounds()).and_also(bounds)
    if len(stated) == 1 or any(low.share > high.share for low, high in stated.values()):
        return None
    names = {each.criteria: each.name for each in sets} | {everything: ""}
    outermost: dict[Criteria, _Bounds] = {
        (index,): stated.get((index,), _Bounds()) for index in everything
    }
    for criteria in sorted(names, key=len)[count:]:
        parts = [outermost.pop(part) for part in list(outermost) if part[0] in criteria]
        low, high = (_total(ends) for ends in zip(*parts, strict=True))
        own = stated.get(criteria, _Bounds())
        if low.share > own.high.share:
            return _diagnostic(names[criteria], low, own.high, "at least")
        if high.share < own.low.share:
            return _diagnostic(names[criteria], high, own.low, "at most")
        outermost[criteria] = own.and_also(_Bounds(low, high))
    return None


def _stated(rules: list[Rule], everything: Criteria) -> Iterator[tuple[Criteria, _Bounds]]:
    for rule in rules:
        for part, whole in (rule.left, rule.right), (rule.right, rule.left):
            if whole.criteria == everything != part.criteria and not rule.per_unit:
                bound = _Bound(whole.factor / part.factor, (rule,))
                if part is rule.left or rule.relation is Relation.TIE:
                    yield part.criteria, _Bounds(low=bound)
                if part is rule.right or rule.relation is Relation.TIE:
                    yield part.criteria, _Bounds(high=bound)


def _total(bounds: Sequence[_Bound]) -> _Bound:
    rules = tuple(rule for bound in bounds for rule in bound.rules)
    return _Bound(sum((bound.share for bound in bounds), Fraction(0)), rules)


def _diagnostic(group: str, total: _Bound, own: _Bound, side: str) -> Diagnostic:
    is_exact = all(rule.relation is Relation.TIE for rule in total.rules)
    amount = _percent(total.share) if is_exact else f"{side} {_percent(total.share)}"
    miss = f"{'more' if total.share > own.share else 'less'} than {_percent(own.share)}"
    hint = "correct one, or leave one out: it then takes what is left"
    message = f"the weights add up to {amount}, which is {miss}"
    if own.rules:
        message = f"the weights in {shown(group)} add up to {amount}, {miss} for the group"
        if total.share == 1:
            hint = f"a share is of the total; for 70% of the group, write 0.7 * {write_name(group)}"
    rules = sorted((*total.rules, *own.rules), key=lambda rule: rule.span)
    labels = tuple(dict.fromkeys(Label(rule.span, rule.text) for rule in rules))
    return Diagnostic("weight-sum", message, labels[-1].span, hint, labels[:-1])


def _percent(share: Fraction) -> str:
    return f"{float(share * 100):.12g}%"
