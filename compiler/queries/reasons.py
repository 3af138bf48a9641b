"""Why a verdict holds: Pareto dominance, some statements, or else only maximum margin."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.base import compile_model
from prefdsl.compiler.models.comparing import Claim
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.spec import Quote
from prefdsl.ir.statements import Form
from prefdsl.results.comparison import Reason


def reasons(model: FunctionSet, claims: list[Claim]) -> list[Reason]:
    is_pareto = {claim: _is_pareto(claim, model.spec.criteria) for claim in claims}
    # Pareto dominance rules out a lead, but it takes statements to rule out a tie.
    needy = [c for c in claims if not (is_pareto[c] and all(strict for _, strict in c.ruled_out))]
    implying = _implying(model, needy)
    implying |= _by_rules_alone(model, implying)
    return [
        Reason("pareto", implying.get(claim) or None)
        if is_pareto[claim]
        else Reason("statements" if claim in implying else "margin", implying.get(claim))
        for claim in claims
    ]


def _implying(model: FunctionSet, claims: list[Claim]) -> dict[Claim, tuple[Quote, ...]]:
    """Among repairs: statements that none of them drops if those will do, or else some of each."""
    if model.parts == (model,):
        return model.implying(claims) if claims else {}
    found = model.hull.implying(claims) if model.hull else {}
    if left := [claim for claim in claims if claim not in found]:
        by_part = [part.implying(left) for part in model.parts]
        for claim in left:
            if all(claim in own for own in by_part):
                each = dict.fromkeys(quote for own in by_part for quote in own[claim])
                found[claim] = tuple(sorted(each, key=lambda quote: (quote.file, quote.line)))
    return found


def _by_rules_alone(
    model: FunctionSet, implying: dict[Claim, tuple[Quote, ...]]
) -> dict[Claim, tuple[Quote, ...]]:
    """A rule is the firmer ground: the verdict then stands if a statement is withdrawn."""
    spec, declaration = model.spec, model.declaration
    if not (spec.written and spec.written.rules):
        return {}
    lines = {(rule.span.file, rule.span.line) for rule in spec.written.rules}
    claims = [
        claim
        for claim, quotes in implying.items()
        if any((quote.file, quote.line) not in lines for quote in quotes)
    ]
    if not claims:
        return {}
    if "rules alone" not in model.memo:
        kind = "cone" if MODEL_KINDS[declaration.kind].linear else declaration.kind
        family = replace(declaration, kind=kind).with_options(conflicts="refuse")
        rules = spec.keeping(spec.statements.form == Form.RULE)
        model.memo["rules alone"] = compile_model(rules, family, model.settings)
    alone: FunctionSet = model.memo["rules alone"]
    return alone.implying(claims)


def _is_pareto(claim: Claim, criteria: tuple[Criterion, ...]) -> bool:
    if len(claim.operands) != 2:
        return False
    # The usual case is seen without exact codes: a side that is ruled out may gain somewhere.
    for criterion, left, right in zip(criteria, *claim.operands.values.tolist(), strict=True):
        gain = (left - right) * criterion.direction
        if left != right and any(side * gain >= 0 for side, _ in claim.ruled_out):
            return False
    codes, ends = order_codes(claim.operands, criteria), np.array([[0], [1]])
    return all(pareto(codes, criteria, *ends[::-side])[0] for side, _ in claim.ruled_out)
