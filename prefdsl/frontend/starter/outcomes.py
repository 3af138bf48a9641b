"""What a table's column of ranks or classes says about its rows."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import fold, write_name
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.starter.criteria import distinct, order_text
from prefdsl.frontend.starter.guesses import CLASS, RANK, in_known_order, sign_from_name
from prefdsl.frontend.starter.roles import holds_amounts, titled
from prefdsl.frontend.tables.intervals import SAYS_NOTHING
from prefdsl.frontend.tables.numbers import rough_numbers
from prefdsl.frontend.tables.ranks import ranks_in, rows_ranked
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import InputError

_MOST_CLASSES = 20


class Outcomes(NamedTuple):
    lines: list[str]
    columns: list[int]
    unusable: dict[int, str]
    merit: Floats | None
    """Higher for the rows that the table prefers, and NaN where it does not say."""
    sorts: bool


def outcomes_in(table: Table, unusable: Collection[int]) -> Outcomes:
    """From the first column of ranks, and the first of classes."""
    lines, columns, merit = [], [], None
    ranks = [column for column in titled(table, RANK) if column not in unusable]
    faults = dict.fromkeys(ranks[1:], "it is a second ranking")
    for column in ranks[:1]:
        rows = rows_ranked(table, column)
        try:
            places = ranks_in(table.take(rows), column)
        except InputError as error:
            if holds_amounts(table, column):
                faults[column] = f"{error.diagnostics[0].message}; {error.diagnostics[0].hint}"
            continue
        if len(set(places.tolist())) < 2:
            faults[column] = "it puts no row above another"
            continue
        merit = np.full(len(table), np.nan)
        merit[rows] = -places
        lines += [f"prefer lowest {write_name(table.header[column])}  # GUESS: 1 is the best"]
        columns += [column]
    for column in titled(table, CLASS):
        if column not in unusable and (classes := _ordered_classes(table, column)):
            order = {fold(name): float(place) for place, name in enumerate(classes)}
            merit = np.array([order.get(fold(text), np.nan) for text in table.texts(column)])
            lines += [f"classes {order_text(classes)}  # GUESS: worst first"]
            lines += [f"assign by {write_name(table.header[column])}"]
            return Outcomes(lines, [*columns, column], faults, merit, sorts=True)
    return Outcomes(lines, columns, faults, merit, sorts=False)


def _ordered_classes(table: Table, column: int) -> list[str]:
    """Worst first: by their words, else by the columns whose names give a direction."""
    texts = table.texts(column)
    words = [word for word in distinct(texts) if word.lower() not in SAYS_NOTHING]
    if not 1 < len(words) <= _MOST_CLASSES:
        return []
    if known := in_known_order(words):
        return known
    scores, folded = _rough_scores(table), np.array([fold(text) for text in texts], dtype=object)
    means = {word: scores[folded == fold(word)].mean() for word in words}
    words.sort(key=value_key)
    if all(len(word) == 1 or word.isdigit() for word in words):  # grades, which run one way
        return words[::-1] if means[words[0]] > means[words[-1]] else words
    return sorted(words, key=means.__getitem__)


def _rough_scores(table: Table) -> Floats:
    scores = np.zeros(len(table))
    for column, title in enumerate(table.header):
        if (sign := sign_from_name(title)) and not np.isnan(
            values := rough_numbers(table, column)
        ).all():
            values = np.where(np.isnan(values), np.nanmean(values), values)
            scores += sign * values / (np.ptp(values) or 1)
    return scores
