"""`query compare`: the verdict on two alternatives, or on two differences, with its evidence."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from prefdsl.compiler.models.comparing import Claim, Lead
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries import unknown_comparison
from prefdsl.compiler.queries.candidates import as_seen
from prefdsl.compiler.queries.reasons import reasons
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.compiler.statements.operands import sides
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query, Verdict
from prefdsl.results.comparison import Comparison, Reason
from prefdsl.results.order import verdict_of

FindLead = Callable[..., Lead | None]


def answer(model: SingleFunction | FunctionSet, query: Query) -> Comparison:
    assert query.operands is not None
    return comparison(model, query.operands)


def comparison(model: SingleFunction | FunctionSet, operands: Points) -> Comparison:
    if isinstance(model, SingleFunction):
        return _under_one_function(model, operands)
    try:
        if cells := unknown_cells(model, operands):
            find_lead, explain = unknown_comparison.find_lead, unknown_comparison.reasons_for
            return _comparisons([operands], partial(find_lead, cells), partial(explain, cells))[0]
        found = _of_own_lines(model).get(operands)
        return found or _comparisons([operands], model.find_lead, partial(reasons, model))[0]
    except UncertainError as error:
        left, right = sides(operands)
        notes = (error.diagnostics[0].message,)
        return Comparison(left=left, right=right, verdict=Verdict.UNKNOWN, notes=notes)


def _under_one_function(model: SingleFunction, operands: Points) -> Comparison:
    (left, right), (total, parts) = sides(operands), model.lead(operands)
    names = (criterion.name for criterion in model.spec.criteria)
    return Comparison(
        left=left,
        right=right,
        verdict=verdict_of(higher=total > 0, lower=total < 0, level=total == 0),
        difference=float(total),
        contributions=dict(zip(names, (parts + 0.0).tolist(), strict=True)),
    )


def _of_own_lines(model: FunctionSet) -> dict[Points, Comparison]:
    """The easy ones among the spec's lines go first, so a time limit cuts off only the hard."""
    is_first = "comparisons" not in model.memo
    compared: dict[Points, Comparison] = model.memo.setdefault("comparisons", {})
    if is_first:
        lines = (query for query in model.spec.queries if query.model == model.declaration.name)
        plain = (line.operands for line in lines if as_seen(model, line) is line)
        asked = [operands for operands in plain if operands and len(operands) > 1]
        with suppress(UncertainError):
            for batch in model.easy_comparisons(asked) if len(asked) > 1 else ():
                found = _comparisons(batch, model.find_lead, partial(reasons, model))
                compared.update(zip(batch, found, strict=True))
    return compared


def _comparisons(
    batch: list[Points], find_lead: FindLead, explain: Callable[[list[Claim]], list[Reason]]
) -> list[Comparison]:
    searched = [_leads(find_lead, operands) for operands in batch]
    explained = iter(explain([claim for _, claim in searched if claim.ruled_out]))
    found = []
    for leads, claim in searched:
        left, right = sides(claim.operands)
        shown = [leads[side].witness for side in sorted(leads, reverse=True) if len(leads) > 1]
        found.append(
            Comparison(
                left=left,
                right=right,
                verdict=verdict_of(higher=1 in leads, lower=-1 in leads, level=0 in leads),
                witnesses=tuple(witness() for witness in shown if witness) or None,
                reason=next(explained) if claim.ruled_out else None,
            )
        )
    return found


def _leads(find_lead: FindLead, operands: Points) -> tuple[dict[int, Lead], Claim]:
    """A function for each sign that the difference takes; 0 is left out between 1 and -1."""
    leads: dict[int, Lead] = {}
    # A proof that a side is never level saves the one that it is never ahead.
    for side in 1, -1:
        if 0 not in leads:
            if (lead := find_lead(operands, side, strict=False)) is None:
                return {-side: Lead(-side)}, Claim(operands, ((side, False),))
            leads[lead.side] = lead
    for side in 1, -1:
        if side not in leads and (lead := find_lead(operands, side, strict=True)):
            leads[side] = lead
    ruled_out = tuple((side, True) for side in (1, -1) if side not in leads)
    shown = {side: lead for side, lead in leads.items() if side or ruled_out}
    return shown, Claim(operands, ruled_out)
