"""Which way each column goes with the table's own verdicts, when the others are held fixed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.tables.numbers import rough_numbers
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats

_CLEAR = 2
_CLEAR_CORRELATION = 0.3


class Leaning(NamedTuple):
    sign: int
    is_beyond_doubt: bool


NO_LEANING = Leaning(0, False)


def leanings(
    table: Table, criteria: Sequence[Sequence[int]], merit: Floats | None
) -> list[Leaning]:
    """`merit` is higher for the rows that the table prefers, and NaN where it does not say.

    If a criterion has a column for each option, `merit` goes down one and then the next.
    """
    known = np.zeros(0, dtype=bool) if merit is None else ~np.isnan(merit)
    if merit is None or known.sum() < 3:
        return [NO_LEANING] * len(criteria)
    values = np.zeros((len(criteria), known.sum()))
    for index, columns in enumerate(criteria):
        sides = np.array([rough_numbers(table, column) for column in columns])
        if not np.isnan(sides).all():
            sides = np.where(np.isnan(sides), np.nanmean(sides), sides)
            within_tasks = sides - sides.mean(axis=0) if len(columns) > 1 else sides
            values[index] = _standardised(within_tasks.ravel()[known])
    products = values @ _standardised(merit[known])
    inverse = np.linalg.inv(values @ values.T + np.eye(len(criteria)))  # a ridge, for few rows
    # Both in standard errors. Where columns move together, only their own correlations speak.
    partial = inverse @ products / np.sqrt(inverse.diagonal())
    alone = products / np.sqrt(known.sum())
    is_clear = np.abs(alone) >= min(_CLEAR, _CLEAR_CORRELATION * np.sqrt(known.sum()))
    signs = np.sign(np.where(np.abs(partial) >= _CLEAR, partial, alone * is_clear)).astype(int)
    return list(map(Leaning, signs.tolist(), (np.abs(partial) >= 2 * _CLEAR).tolist()))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))
