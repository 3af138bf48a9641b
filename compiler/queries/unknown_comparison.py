"""The leads and the reason of one comparison that unknown cells bear on."""

import numpy as np

from prefdsl.compiler.models.comparing import Claim, Lead
from prefdsl.compiler.queries.reasons import reasons
from prefdsl.compiler.queries.stated_links import Link
from prefdsl.compiler.queries.unknown_cells import UnknownCells
from prefdsl.compiler.statements.operands import at_kindest
from prefdsl.ir.points import Points
from prefdsl.results.comparison import Reason


def find_lead(cells: UnknownCells, operands: Points, side: int, *, strict: bool) -> Lead | None:
    """With the unknown cells at the values that suit that side."""
    if _chain_against(cells, operands, side, strict):
        return None
    kindest = at_kindest(operands, cells.model.spec.criteria, side)
    lead = cells.model.find_lead(kindest, side, strict=strict)
    cells.require_settled()
    return Lead(0) if lead and _chain_against(cells, operands, side, True) else lead


def reasons_for(cells: UnknownCells, claims: list[Claim]) -> list[Reason]:
    return [_reason(cells, claim) for claim in claims]


def _reason(cells: UnknownCells, claim: Claim) -> Reason:
    """The stated links of each chain, and the reasons for what the functions prove."""
    proved, quotes = [], set()
    for side, strict in claim.ruled_out:
        chain = _chain_against(cells, claim.operands, side, strict)
        if not chain:
            kindest = at_kindest(claim.operands, cells.model.spec.criteria, side)
            proved.append(Claim(kindest, ((side, strict),)))
        for link in chain:
            if link.quote:
                quotes.add(link.quote)
            else:
                pair = cells.ends.take(np.array([cells.worst[link.upper], link.lower]))
                proved.append(Claim(pair, ((-1, not link.strict),)))
    found = reasons(cells.model, proved)
    is_pareto = not quotes and all(reason.kind == "pareto" for reason in found)
    quotes.update(quote for reason in found for quote in reason.statements or ())
    return Reason("pareto" if is_pareto else "statements", tuple(sorted(quotes)) or None)


def _chain_against(cells: UnknownCells, operands: Points, side: int, strict: bool) -> list[Link]:
    """One that keeps a side from being ahead, or level, and needs a stated link to do so."""
    if len(operands) > 2 or not cells.stated.links:
        return []
    winner, loser = (1, 0)[::side]
    chain = cells.chain(winner, loser, strict=not strict)
    return chain if any(link.quote for link in chain) else []
