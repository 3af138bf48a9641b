"""What a table's column of ranks or classes says about its rows."""

import contextlib

import numpy as np

from prefdsl.frontend.names import fold
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.starter.criteria import distinct
from prefdsl.frontend.starter.guesses import in_known_order, sign_from_name
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.table import Table
from prefdsl.frontend.tables.values import SAYS_NOTHING
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import InputError

_MOST_CLASSES = 20


def ordered_classes(table: Table, column: int) -> list[str]:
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


def merit_of(
    table: Table, rank: int | None, label: int | None, classes: list[str]
) -> Floats | None:
    """Higher for the rows that the table prefers, and NaN where it does not say."""
    if label is not None:
        places = {fold(name): float(place) for place, name in enumerate(classes)}
        return np.array([places.get(fold(text), np.nan) for text in table.texts(label)])
    if rank is not None:
        with contextlib.suppress(ValueError):
            ranks = [float(text or "nan") for text in table.texts(rank)]
            return np.array([-place if abs(place) < 1e9 else np.nan for place in ranks])
    return None


def _rough_scores(table: Table) -> Floats:
    signs = {column: sign_from_name(title) for column, title in enumerate(table.header)}
    numbers = NumberColumns(table, list(signs))
    scores = np.zeros(len(table))
    for column in filter(signs.get, signs):
        with contextlib.suppress(InputError):
            values = numbers.read(column)[0]
            scores += signs[column] * values / (np.ptp(values) or 1)
    return scores
