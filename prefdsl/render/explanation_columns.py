"""The answers about one function's weights and scores, each as one table."""

import math

from prefdsl.render.blocks import Cell, Columns, percent, some
from prefdsl.render.comparisons import by_criterion
from prefdsl.results.explanation import Explanation, Improvement, Sensitivity, Standing, Tradeoff
from prefdsl.results.scores import MOST_REASONS, ExplainedScores


def of_explanation(answer: Explanation) -> Columns:
    table = by_criterion(
        value=answer.values,
        contribution=answer.contributions,
        at_best=answer.at_best,
        against_value=answer.against_values,
        against_contribution=answer.against_contributions,
    )
    return _standing(answer) | table | {"cost": [*map(answer.costs.get, answer.values)]}


def of_improvement(answer: Improvement) -> Columns:
    return _standing(answer) | by_criterion(value=answer.values, needed_value=answer.changes)


def of_sensitivity(answer: Sensitivity) -> Columns:
    groups = answer.groups or ()
    rows = [*answer.weights, *groups]
    return {
        "winners": [", ".join(answer.winners)] * len(rows),
        "criterion": [each.name for each in answer.weights] + [None] * len(groups),
        **(
            {"criterion_group": [None] * len(answer.weights) + [g.name for g in groups]}
            if groups
            else {}
        ),
        **{
            name: [getattr(each, name) for each in rows] for name in ("weight", "lowest", "highest")
        },
        **{name: [", ".join(getattr(each, name)) for each in rows] for name in ("below", "above")},
    }


def of_tradeoff(answer: Tradeoff) -> Columns:
    figures = {"rate": answer.rate, "lowest": answer.lowest, "highest": answer.highest}
    return {"criterion": [answer.first], "in_units_of": [answer.second]} | {
        name: [_finite(figure)] for name, figure in figures.items() if figure is not None
    }


def of_explained_rows(answer: ExplainedScores) -> Columns:
    """What `--explain` adds to the scores."""
    rows, names = answer.scores, list(answer.at_best)
    table: Columns = {f"{name} adds": [row.contributions[name] for row in rows] for name in names}
    for at in range(min(MOST_REASONS, len(names))):
        table[f"reason {at + 1}"] = [r.reasons[at] if at < len(r.reasons) else None for r in rows]
    if answer.thresholds is not None:
        table["next_class"] = [row.next_class for row in rows]
        for name in names:
            table[f"{name} needed"] = [row.changes and row.changes[name] for row in rows]
    return table


def in_brief(answer: Standing | Sensitivity) -> dict[str, Cell]:
    """One row, for a table of many people."""
    if isinstance(answer, Sensitivity):
        spans: dict[str, Cell] = {
            f"{each.name} ": "..".join(percent(end).strip() for end in (each.lowest, each.highest))
            for each in (*answer.weights, *(answer.groups or ()))
        }
        return {"first": some(answer.winners), **spans}
    row: dict[str, Cell] = {title: cells[0] for title, cells in _standing(answer).items()}
    if isinstance(answer, Explanation):
        return row | {"loses most on": ", ".join([*answer.costs][:MOST_REASONS])}
    assert isinstance(answer, Improvement)
    return row | {f"{name} ": cell for name, cell in answer.changes.items() if answer.needed}


def _standing(answer: Standing) -> Columns:
    cells: dict[str, Cell] = {
        "name": answer.name,
        "score": answer.score,
        "rank": answer.rank,
        "class": answer.class_,
        "next_class": answer.next_class,
        "against": answer.against,
        "needed": _finite(answer.needed),
    }
    return {name: [cell] * len(answer.values) for name, cell in cells.items() if cell is not None}


def _finite(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None
