"""A table's cells against a condition. One that is not known may neither pass nor fail."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import shown, suggest
from prefdsl.frontend.numerals import exact_number, value_key
from prefdsl.frontend.tables.conditions import (
    Condition,
    distinct_texts,
    may_spell,
    spelling_the_value,
)
from prefdsl.frontend.tables.intervals import SAYS_NOTHING, number_ends
from prefdsl.frontend.tables.levels import ordered_finder
from prefdsl.frontend.tables.notation import unit_of
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.table import Table
from prefdsl.frontend.tables.values import column_ends
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.rules import COMPARISONS

_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})(?:[ T].*)?")


class Judged(NamedTuple):
    passes: Bools
    fails: Bools
    bound: tuple[int, float] | None = None
    """If the column is a criterion: its index, and the condition's value on its scale."""


def judged(
    table: Table,
    condition: Condition,
    criteria: Sequence[Criterion],
    classes: Sequence[str],
    unread: Iterable[str] = (),
) -> Judged:
    """Levels and classes go by their order. `unread` are the column's cells in rows left out."""
    column = condition.column_in(table)
    texts, place = distinct_texts(table, column)
    index = next((at for at, c in enumerate(criteria) if table.find(c.name) == column), None)
    own = None if index is None else criteria[index].as_typed
    find = ordered_finder(own.levels if own else ())
    is_gap = np.array([text.lower() in SAYS_NOTHING and find(text) is None for text in texts], bool)
    names_a_gap = condition.value.lower() in SAYS_NOTHING and find(condition.value) is None
    if condition.is_equality and (names_a_gap or not (own or _needs_numbers(texts, condition))):
        passes = spelling_the_value(texts, condition, unread) == (condition.sign == "=")
        is_known = ~is_gap | names_a_gap
        return Judged((passes & is_known)[place], (~passes & is_known)[place])

    rows = np.flatnonzero(~is_gap[place])
    known = table if len(rows) == len(table) else table.take(rows.tolist())
    if own is None and _DATE.fullmatch(condition.value):
        low = high = _dates(known, column)
        value = float(re.sub(r"\D", "", condition.value)[:8])
    else:
        scale = own or _scale(texts, condition, classes)
        value = _place_on(scale, condition, any("%" in text for text in texts))
        numeric = [at for c in criteria if not c.levels and (at := table.find(c.name)) is not None]
        numbers = NumberColumns(known, [column, *numeric])
        directed = replace(scale, direction=Direction.INCREASING)
        (low, _), (high, _) = column_ends(known, column, directed, numbers)
    found = Judged(np.zeros(len(table), dtype=bool), np.zeros(len(table), dtype=bool))
    at_low, at_high = (COMPARISONS[condition.sign](end, value) for end in (low, high))
    is_one_sided = ~((low < value) & (value < high))
    found.passes[rows] = at_low & at_high & is_one_sided
    found.fails[rows] = ~at_low & ~at_high & is_one_sided
    return found if index is None else found._replace(bound=(index, float(value)))


def _needs_numbers(texts: Sequence[str], condition: Condition) -> bool:
    """Whether spellings cannot settle an equality: a cell is `€1,200`, or `3..5`."""
    key = value_key(condition.value.removesuffix("%"))
    if key.is_text or condition.is_quoted:
        return False
    return any(may_spell(t, key) or (".." in t and len(number_ends(t)) > 1) for t in texts)


def _scale(texts: Sequence[str], condition: Condition, classes: Sequence[str]) -> Criterion:
    """How to read a column that is no criterion."""
    units = {"%" if "%" in text else unit_of(text) for text in texts} - {""}
    value = condition.value
    is_class = value_key(value).is_text and ordered_finder(classes)(value) is not None
    return Criterion(
        condition.title,
        Direction.INCREASING,
        0,
        0,
        condition.title_at,
        levels=tuple(classes) if is_class else (),
        unit=min(units, default=""),
    )


def _place_on(scale: Criterion, condition: Condition, has_percent_cells: bool) -> float:
    title, value = shown(scale.name), condition.value
    if not (scale.is_ordered or condition.is_equality):
        message = f"the categories of {title} have no order"
        raise condition.error("wrong-relation", message, "use `=` or `!=`")
    if scale.levels:
        if (level := ordered_finder(scale.levels)(value)) is None:
            message = f"{shown(value)} is not a level of {title}"
            raise condition.error("unknown-level", message, suggest(value, scale.levels, "levels"))
        return level
    key = value_key(value.removesuffix("%"))
    if key.is_text:
        hint = 'write a number, or a date as "2027-06-30"; words have an order only as `levels`'
        raise condition.error("not-a-number", f"{shown(value)} is not a number", hint)
    number = exact_number(str(key.value), condition.value_at)
    if not value.endswith("%") or "%" in scale.unit + scale.name:
        return float(number)
    if scale.declared_range and max(abs(scale.low), abs(scale.high)) <= 1:
        return float(number / 100)
    if has_percent_cells:
        return float(number)
    message = f"under {title}, {value} could be {float(number):g} or {float(number / 100):g}"
    raise condition.error("ambiguous-number", message, "write it as the cells are, with no `%`")


def _dates(table: Table, column: int) -> Floats:
    """As numbers such as 20270630."""
    cells = table.cells(column)
    dates = list(map(_DATE.fullmatch, cells.texts))
    if None in dates:
        row = dates.index(None)
        message = f"{shown(cells.texts[row])} under {cells.title} is not a date"
        raise cells.refusal(row, "not-a-number", message, "write it as 2027-06-30")
    return np.array([float("".join(date.groups())) for date in dates if date])
