"""Rules that contradict each other, which no kind of function and no repair can mend.

Rules speak of weights alone, so a linear program over the weights decides. Some weight must be
above 0. Orders, ratios and trade-offs must also leave a weight to all that they name: else
`weight a = 2 * b` and `weight a = 3 * b` would agree, with both at 0.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Infeasible, Polyhedron
from prefdsl.compiler.numerics.minimal_cores import minimal
from prefdsl.compiler.statements.rules import rule_rows
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, Label
from prefdsl.ir.rules import Rule
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Relation
from prefdsl.ir.wording import listed


def refuse_contradictory_rules(spec: Spec) -> None:
    """Each person's rules are taken with those that all share."""
    for group in sorted({rule.group for rule in spec.rules}):
        rules = (rule for rule in spec.rules if rule.group in (NONE, group))
        in_order = tuple(sorted(rules, key=lambda rule: (rule.text, rule.span)))
        if core := _contradiction(in_order, spec.criteria):
            raise ConflictError(_diagnostic(core, spec.criteria))


@lru_cache(maxsize=16)
def _contradiction(rules: tuple[Rule, ...], criteria: tuple[Criterion, ...]) -> list[Rule]:
    if not _core(rules, criteria, each=True, shrink=False):  # The usual case takes one program.
        return []
    everything = tuple(range(len(criteria)))
    ratios = [
        rule
        for rule in rules
        if all(side.factor and side.criteria != everything for side in (rule.left, rule.right))
    ]
    return _core(rules, criteria, each=False) or _core(ratios, criteria, each=True)


def _core(
    rules: Sequence[Rule], criteria: Sequence[Criterion], *, each: bool, shrink: bool = True
) -> list[Rule]:
    """With `each`, every side must have a weight; else some criterion must."""
    if not rules:
        return []
    made, points, factors = rule_rows(rules, criteria)
    gains = made.integers()[0]
    gains = gains - gains[0]
    rows = (integers(factors)[:, :, None] * gains[points]).sum(axis=1)
    signs = np.array([criterion.direction for criterion in criteria])
    varies = np.array([criterion.low < criterion.high for criterion in criteria])
    relations = np.array([rule.relation for rule in rules])

    def core_within(chosen: Ints) -> Ints | None:
        ties = chosen[relations[chosen] == Relation.TIE]
        positive = gains[np.concatenate([2 * chosen + 1, 2 * chosen + 2])]
        if not each:
            positive = integers(signs * varies)[None] if signs.all() else gains[:0]
        positive = positive[(positive != 0).any(axis=1)]
        bounds = [relations[chosen] == Relation.STRICT, 0 * ties, np.ones(len(positive), np.int64)]
        matrix = np.vstack([rows[chosen], -rows[ties], positive])
        outcome = Polyhedron(matrix, np.concatenate(bounds), signs).find()
        return chosen if isinstance(outcome, Infeasible) else None

    if (core := core_within(np.arange(len(rules)))) is None:
        return []
    core = minimal(core, core_within) if shrink else core
    return sorted((rules[index] for index in core), key=lambda r: r.span)


def _diagnostic(rules: list[Rule], criteria: Sequence[Criterion]) -> Diagnostic:
    labels = tuple(dict.fromkeys(Label(rule.span, rule.text) for rule in rules))
    what = "this rule cannot hold" if len(labels) == 1 else "these rules contradict each other"
    hint = "correct or remove one; rules are policy, so `conflicts = drop` keeps them all"
    named = {index for rule in rules for index in rule.left.criteria + rule.right.criteria}
    if flat := [c.name for at, c in enumerate(criteria) if at in named and c.low == c.high]:
        hint = f"one value spans no weight, so declare the range of {listed(flat)} with `in`"
    message = f"{what}: {'; '.join(label.message for label in labels)}"
    return Diagnostic("conflict-rules", message, labels[0].span, hint, labels)
