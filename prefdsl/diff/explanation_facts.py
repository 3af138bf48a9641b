"""What the answers about one function's weights and scores conclude, by subject and name."""

import math

from prefdsl.render.blocks import Cell
from prefdsl.results.explanation import Explanation, Improvement, Sensitivity, Standing, Tradeoff
from prefdsl.results.fit import Fit

_DIGITS = 9
"""Beyond these, a figure near 0 is rounding."""


def explanation_facts(answer: Standing | Sensitivity | Tradeoff) -> dict[tuple[str, str], Cell]:
    facts: dict[tuple[str, str], Cell] = {}
    if isinstance(answer, Tradeoff):
        figures = {"rate": answer.rate, "lowest": answer.lowest, "highest": answer.highest}
        return {(title, ""): _bound(one) for title, one in figures.items() if one is not None}
    if isinstance(answer, Sensitivity):
        facts["winner", ""] = ", ".join(sorted(answer.winners))
        for each in (*answer.weights, *(answer.groups or ())):
            for title, end, names in (
                ("lowest weight", each.lowest, each.below),
                ("highest weight", each.highest, each.above),
            ):
                facts[title, each.name] = end and round(end, _DIGITS)
                facts[f"winner past the {title}", each.name] = (
                    ", ".join(sorted(names)) or "the same"
                )
        return facts
    facts["score", ""] = round(answer.score, _DIGITS)
    facts["rank", ""], facts["class", ""] = answer.rank or "excluded", answer.class_
    facts["against", ""] = answer.next_class or answer.against
    if isinstance(answer, Explanation):
        parts = answer.contributions.items()
        facts |= {("contribution", name): round(part, _DIGITS) for name, part in parts}
    if isinstance(answer, Improvement) and answer.needed:
        changes = answer.changes.items()
        facts |= {("needed", name): "no value" if to is None else to for name, to in changes}
    return facts


def group_facts(answer: Fit) -> dict[tuple[str, str], Cell]:
    return {
        (title, group.name): round(share, _DIGITS)
        for group in answer.groups or ()
        for title, share in (
            ("weight", group.weight),
            ("lowest weight", group.lowest),
            ("highest weight", group.highest),
        )
        if share is not None
    }


def _bound(figure: float) -> Cell:
    return figure if math.isfinite(figure) else "no bound"
