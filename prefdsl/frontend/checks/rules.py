"""`weight` and `tradeoff` lines."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Token

from prefdsl.frontend import syntax
from prefdsl.frontend.checks.groups import criterion_named, set_named
from prefdsl.frontend.checks.remarks import remarks_of
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import read_name, shown, write_name
from prefdsl.frontend.numerals import exact_number, is_number, value_key
from prefdsl.frontend.syntax import Line, TradeoffNode, WeightNode
from prefdsl.ir import limits
from prefdsl.ir.criteria import Curvature
from prefdsl.ir.diagnostics import Label
from prefdsl.ir.rules import Rule, Term
from prefdsl.ir.statements import Relation
from prefdsl.ir.wording import shortest

_RELATIONS = {"=": Relation.TIE, "~": Relation.TIE, ">": Relation.STRICT, ">=": Relation.WEAK}


class _Side(NamedTuple):
    term: Term
    text: str
    is_share: bool = False


def check_rules(scope: Scope, lines: Sequence[Line[Any]]) -> list[tuple[Rule, str | None]]:
    """Each with the person whose it is. The criteria of a trade-off become linear in the scope."""

    curved = {at for at, each in enumerate(scope.criteria) if each.curvature is Curvature.ANY}

    def straightened(rule: Rule) -> tuple[int, ...]:
        named = rule.left.criteria + rule.right.criteria
        return tuple(at for at in named if rule.per_unit and at in curved)

    def check(line: Line[Any]) -> list[tuple[Rule, str | None]]:
        _, by, because = remarks_of(scope, line, ["ON"])
        rules = (_weight if isinstance(line.node, WeightNode) else _tradeoff)(scope, line)
        return [(replace(r, because=because, straightens=straightened(r)), by) for r in rules]

    return [rule for rules in scope.log.each(check, lines) for rule in rules]


def among_people(rules: list[tuple[Rule, str | None]], people: Sequence[str]) -> tuple[Rule, ...]:
    """A name after `by` may be any spelling of one of the people."""
    places = {value_key(name): place for place, name in enumerate(people if rules else ())}
    return tuple(replace(rule, group=places[value_key(by)]) if by else rule for rule, by in rules)


def _weight(scope: Scope, line: Line[WeightNode]) -> list[Rule]:
    sides = [_side(scope, line, term) for term in line.node.terms]
    is_range = not line.node.signs
    links = [(sides[0], end) for end in sides[1:]] if is_range else list(pairwise(sides))
    if any(left.is_share and right.is_share for left, right in links):
        hint = "name a criterion or group: weight price in 30%..40%"
        raise line.error(None, "wrong-operands", "this compares two percentages", hint)
    if is_range:
        subject, low, high = sides
        text = f"weight {subject.text} in {low.text}..{high.text}"
        return _between(line, subject.term, low, high, text)
    return [
        _rule(line, left.term, sign, right.term, f"weight {left.text} {sign} {right.text}")
        for (left, right), sign in zip(links, line.node.signs, strict=True)
    ]


def _side(scope: Scope, line: Line[WeightNode], term: syntax.Term) -> _Side:
    number, name = term
    if name is None:
        assert number is not None
        return _share(scope, line, number)
    if number is not None and not is_number(number) and is_number(name):
        number, name = name, number
    if is_number(name) and scope.set_names.find(name) is None:
        size = exact_number(name, line.at(name))
        percent = shortest(float(size * 100 if size < 1 else size))
        message = f"`{name}` is neither a percentage nor the name of a criterion"
        hint = f"write a share of the total as {percent}%" if 0 <= size <= 100 else ""
        raise line.error(name, "not-a-share", message, hint or "write a share, such as 40%")
    named = set_named(scope, line, name)
    _require_weights(scope, line, name, named.criteria, "")
    factor = Fraction(1) if number is None else _amount(line, number)
    text = write_name(named.name)
    return _Side(Term(factor, named.criteria), text if number is None else f"{number} * {text}")


def _share(scope: Scope, line: Line[object], token: Token) -> _Side:
    digits = token.rstrip("% ")
    share = exact_number(digits, line.at(token)) / 100
    if not 0 <= share <= 1:
        message = f"a share lies between 0% and 100%, and this is {digits}%"
        raise line.error(token, "not-a-share", message, "for a ratio, write weight a = 2 * b")
    everything = tuple(range(len(scope.criteria)))
    _require_weights(scope, line, token, everything, "a share is of all the weights, and ")
    return _Side(Term(share, everything), f"{digits}%", is_share=True)


def _require_weights(
    scope: Scope, line: Line[object], token: Token, criteria: Sequence[int], lead: str
) -> None:
    for each in (scope.criteria[index] for index in criteria):
        if not each.direction:
            how = "is `free`" if each.is_ordered else "has `categories`"
            remedy = "a direction" if each.is_ordered else "a direction and `levels`, worst first"
            message = f"{lead}{shown(each.name)} {how}, so no rule can speak of its weight"
            hint = f"give it {remedy}, or relate the other criteria alone: weight a = 2 * b"
            raise line.error(token, "no-weight", message, hint, Label(each.span, "declared here"))


def _tradeoff(scope: Scope, line: Line[TradeoffNode]) -> list[Rule]:
    node = line.node
    first, second = (_made_linear(scope, line, name) for name in (node.criterion, node.other))
    if first == second:
        message = "a trade-off is between two different criteria"
        raise line.error(node.other, "wrong-operands", message, "name another one here")
    own, other = (write_name(scope.criteria[index].name) for index in (first, second))
    subject = Term(_amount(line, node.amount), (first,))
    ends = [
        _Side(Term(_amount(line, end, may_be_zero=end is not node.worth[-1]), (second,)), end)
        for end in node.worth
    ]
    text = f"tradeoff {node.amount} {own} {node.sign or 'in'} {'..'.join(node.worth)} {other}"
    if node.sign:
        rules = [_rule(line, subject, node.sign, ends[0].term, text)]
    else:
        rules = _between(line, subject, ends[0], ends[1], text)
    return [replace(rule, per_unit=True) for rule in rules]


def _made_linear(scope: Scope, line: Line[object], token: Token) -> int:
    index = criterion_named(scope, line, token)
    each = scope.criteria[index]
    if each.levels:
        why, hint = "has no units", "give it numbers, or relate the two with `weight`"
    elif each.near or not each.direction:
        why, hint = "has no direction", "make it `increasing` or `decreasing`"
    elif each.curvature not in (Curvature.ANY, Curvature.LINEAR):
        why, hint = f"is `{each.curvature}`", "make it `linear`, or relate the two with `weight`"
    else:
        linear = replace(each, curvature=Curvature.LINEAR)
        scope.criteria = (*scope.criteria[:index], linear, *scope.criteria[index + 1 :])
        return index
    message = f"a trade-off gives each unit the same worth, and {shown(read_name(token))} {why}"
    raise line.error(token, "no-rate", message, hint, Label(each.span, "declared here"))


def _amount(line: Line[object], token: Token, *, may_be_zero: bool = False) -> Fraction:
    amount = exact_number(token, line.at(token))
    if amount < 0 or not (amount or may_be_zero):
        hint = "give its size alone; the criterion's direction says which way is better"
        raise line.error(token, "not-positive", f"{shown(token)} must be above 0", hint)
    return amount


def _between(line: Line[object], subject: Term, low: _Side, high: _Side, text: str) -> list[Rule]:
    if low.term.criteria == high.term.criteria and low.term.factor > high.term.factor:
        message = "a range must go from low to high"
        raise line.error(None, "reversed-range", message, f"write {high.text}..{low.text}")
    return [_rule(line, subject, ">=", low.term, text), _rule(line, subject, "<=", high.term, text)]


def _rule(line: Line[object], left: Term, sign: str, right: Term, text: str) -> Rule:
    if left.factor and max((right.factor / left.factor).as_integer_ratio()) >= limits.RULE_RATIO:
        message = f"this ratio needs whole numbers of {limits.RULE_RATIO:,} or more"
        raise line.error(None, "number-size", message, "round the numbers, or change a unit")
    if sign.startswith("<"):
        left, right = right, left
    return Rule(left, _RELATIONS[sign.replace("<", ">")], right, line.span, text)
