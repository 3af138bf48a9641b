"""Each result as one table of plain values, for data frames and CSV."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

from prefdsl.ir.spec import Quote
from prefdsl.render import explanation_columns
from prefdsl.render.blocks import Cell, Columns
from prefdsl.render.chances import chances_columns
from prefdsl.render.comparisons import by_criterion
from prefdsl.render.exclusions import exclusions_text
from prefdsl.render.generic import generic_columns
from prefdsl.render.posteriors import chance_columns
from prefdsl.render.quotes import where
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Admission, Comparison, Expectation
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.consensus import Consensus
from prefdsl.results.fit import Accuracy, Fit
from prefdsl.results.order import Best, Dominance, Place, Ranking, Sorting
from prefdsl.results.run import Result, Run
from prefdsl.results.scores import ExplainedScores, Scores


@singledispatch
def columns_of(subject: Answer | Result | Run) -> Columns:
    assert isinstance(subject, Answer)
    return generic_columns(subject)


def table_of(subject: Answer | Result | Run) -> Columns:
    """An answer's own columns, with its `on`, and in the first row all that it excludes."""
    table = columns_of(subject)
    if isinstance(subject, Answer) and subject.on:
        table = labelled({"on": subject.on}, table)
    if isinstance(subject, Answer) and subject.excluded:
        table = labelled({}, table)
        table["excluded"] = [exclusions_text(subject.excluded), *[None] * (_height(table) - 1)]
    return table


def stacked(tables: Iterable[Columns]) -> Columns:
    """Tables one below the other; a column that one of them lacks is empty there."""
    whole: Columns = {}
    height = 0
    for table in tables:
        for name, column in table.items():
            cells = whole.setdefault(name, [])
            cells += [None] * (height - len(cells))
            cells += column
        height += _height(table)
    for cells in whole.values():
        cells += [None] * (height - len(cells))
    return whole


def labelled(labels: dict[str, Cell], table: Columns) -> Columns:
    """A table with constant columns in front. An empty table still gets a row."""
    if not _height(table):
        table = {name: [None] for name in table}
    return {name: [cell] * (_height(table) or 1) for name, cell in labels.items()} | table


def statements_text(quotes: Sequence[Quote] | None) -> str:
    return "; ".join(f"{quote.in_full} ({where(quote)})" for quote in quotes or ())


def _height(table: Columns) -> int:
    return max(map(len, table.values()), default=0)


def _row(**cells: Cell) -> Columns:
    return {name: [cell] for name, cell in cells.items() if cell is not None}


def _records(records: Sequence[Any], *names: str) -> Columns:
    return {name.removesuffix("_"): [getattr(row, name) for row in records] for name in names}


@columns_of.register
def _run(run: Run) -> Columns:
    return stacked(map(columns_of, run.asked))


@columns_of.register
def _result(result: Result) -> Columns:
    labels = result.header()
    if result.answer is None:
        return labelled(labels, {})
    table = table_of(result.answer)
    if result.answer.dropped:
        labels["dropped"] = len(result.answer.dropped)
    return labelled(labels, table)


@columns_of.register
def _comparison(answer: Comparison) -> Columns:
    verdict = answer.verdict.value
    row = _row(left=answer.left, verdict=verdict, right=answer.right, difference=answer.difference)
    return row | chance_columns(answer)


@columns_of.register
def _expectation(answer: Expectation) -> Columns:
    found = answer.comparison.verdict.value if answer.comparison else None
    classes = ", ".join(answer.classes) if answer.classes else None
    ahead = ", ".join(answer.ahead) if answer.ahead else None
    table = _row(text=answer.text) | {"passed": [answer.passed]}
    return table | _row(
        verdict=found, classes=classes, score=answer.score, rank=answer.rank, ahead=ahead
    )


@columns_of.register
def _admission(answer: Admission) -> Columns:
    return _row(admitted=answer.admitted, why_not=answer.why_not)


@columns_of.register
def _dominance(answer: Dominance) -> Columns:
    left, verdict, right = answer.relations.columns()
    return {"left": left, "verdict": verdict, "right": right}


@columns_of.register
def _ranking(answer: Ranking) -> Columns:
    places = answer.ranking
    if all(isinstance(place, Place) for place in places):
        ends = ("lowest", "highest") if answer.has_unknown_cells else ()
        return _records(places, "rank", "name", "score", *ends) | chance_columns(answer)
    doubt = () if answer.settled else ("unknown",)
    return _records(places, "name", "best_rank", "worst_rank", *doubt)


@columns_of.register
def _sorting(answer: Sorting) -> Columns:
    rows: Sequence[Any] = answer.assignments
    if all(hasattr(row, "score") for row in rows):
        return _records(rows, "name", "class_", "score") | chance_columns(answer)
    table = _records(rows, "name") | {"classes": [", ".join(row.classes) for row in rows]}
    if not answer.settled:
        table["unknown_classes"] = [", ".join(row.unknown or ()) for row in rows]
    return table


@columns_of.register
def _scores(answer: Scores) -> Columns:
    sorts = () if answer.thresholds is None else ("class_",)
    table = _records(answer.scores, "name", "score", "rank", *sorts)
    if isinstance(answer, ExplainedScores):
        table |= explanation_columns.of_explained_rows(answer)
    return table


columns_of.register(explanation_columns.of_explanation)
columns_of.register(explanation_columns.of_improvement)
columns_of.register(explanation_columns.of_sensitivity)
columns_of.register(explanation_columns.of_tradeoff)


@columns_of.register
def _best(answer: Best) -> Columns:
    lists = {
        "possible": answer.possible,
        "necessary": answer.necessary,
        "undominated": answer.undominated,
        **({"unknown": answer.unknown} if answer.unknown else {}),
    }
    first = answer.first or {}
    names = list(dict.fromkeys(name for members in (*lists.values(), first) for name in members))
    sets = {title: set(members) for title, members in lists.items()}
    table: Columns = {"name": names}
    table |= {title: [name in members for name in names] for title, members in sets.items()}
    return table | ({"first": [first.get(name, 0.0) for name in names]} if first else {})


@columns_of.register
def _fit(answer: Fit) -> Columns:
    if not (groups := answer.groups):
        return weight_columns(answer)
    table = {"criterion_group": [each.name for each in groups]}
    for title, field in ("", "weight"), ("lowest_", "lowest"), ("highest_", "highest"):
        if getattr(groups[0], field) is not None:
            table[f"{title}share"] = [getattr(each, field) for each in groups]
    return stacked([weight_columns(answer), table])


def weight_columns(answer: Fit) -> Columns:
    ranges = answer.ranges or {}
    return by_criterion(
        weight=answer.weights,
        lowest={name: low for name, (low, _) in ranges.items()},
        highest={name: high for name, (_, high) in ranges.items()},
    )


@columns_of.register
def _accuracy(answer: Accuracy) -> Columns:
    counts = {
        f"{stated} placed in {placed}": count
        for stated, row in (answer.confusion or {}).items()
        for placed, count in row.items()
    }
    return generic_columns(replace(answer, confusion=None)) | _row(**counts)


@columns_of.register
def _consensus(answer: Consensus) -> Columns:
    rows, possible = answer.alternatives, set(answer.possible)
    shares = ("lowest", "highest") if rows[0].first is None else ("first",)
    return _records(rows, "name", *shares) | {"possible": [row.name in possible for row in rows]}


@columns_of.register
def _conflicts(answer: Conflicts) -> Columns:
    return {
        "consistent": [answer.consistent],
        "cause": [answer.cause],
        "conflict": [statements_text(answer.conflict)],
        "drop": [statements_text(answer.drop)],
    }


columns_of.register(chances_columns)
