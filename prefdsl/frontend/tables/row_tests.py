"""Whether a row's numbers are unlike those of the entries in their columns.

Each test takes the row and the `body`, which holds rows that nothing speaks against. They are meant
to pass every ordinary entry: a cheap one, a bad one, or one of zeros.
"""

import numpy as np

from prefdsl.ir.arrays import Bools, Floats

_ROUNDING = 0.011
"""Three weights of 0.33 add up within this."""
_TELLING_COLUMNS = 3
"""A row may equal the mean or an extreme in fewer columns by chance."""


def are_signs(rows: Floats) -> Bools:
    return np.asarray((np.abs(rows) == 1).all(axis=-1) & (rows < 0).any(axis=-1))


def are_shares(rows: Floats) -> Bools:
    sums = rows.sum(axis=-1)
    add_up = (np.abs(sums - 1) <= _ROUNDING) | (np.abs(sums - 100) <= _ROUNDING)
    return np.asarray(add_up & (rows > 0).all(axis=-1) & (rows.shape[-1] > 1))


def holds_directions(row: Floats, body: Floats) -> bool:
    """1 and -1, where nothing else is negative, and the scale is not one around 0."""
    is_centred = np.isin(body, range(-3, 4)).all() and (body <= 0).any()
    return bool(len(row) > 1 and (body[:, row < 0] >= 0).all() and not is_centred)


def is_off_scale(shares: Floats, body: Floats) -> bool:
    """Whether numbers that add up to 1, or to 100, cannot be an entry that does so by chance."""
    lows, highs = body.min(axis=0), body.max(axis=0)
    if shares.sum() > 1 + _ROUNDING:
        is_far = (shares > 3 * highs) | (100 * shares < lows)
        return bool(is_far.any() or (10 * shares < lows).sum() > (len(shares) < 3))
    return bool((body.sum(axis=1) >= 2).all() and (shares < lows).mean() > 0.5)


def has_odd_sum(row: Floats, body: Floats) -> bool:
    sums = body.sum(axis=1)
    return bool(len(row) > 2 and not sums.min() / 1.25 < row.sum() < 1.25 * sums.max())


def is_sum_or_mean(row: Floats, body: Floats) -> Bools:
    """For each column that varies."""
    fits = np.isclose(row, [body.sum(axis=0), body.mean(axis=0)], rtol=0.005, atol=0)
    return np.compress(np.ptp(body, axis=0) > 0, fits[0] | fits[1])


def is_statistic(row: Floats, body: Floats) -> bool:
    """The sum, the mean or an extreme of every column, in enough columns with many values."""
    lows, highs, sums = body.min(axis=0), body.max(axis=0), body.sum(axis=0)
    is_extreme = (row == lows) | (row == highs)
    is_near = np.abs(row - [[1], [1 / len(body)]] * sums) <= 0.005 * (highs - lows)
    if len(body) < 4 or not (is_extreme.all() or is_near.all(axis=1).any()):
        return False
    distinct = 1 + np.count_nonzero(np.diff(np.sort(body, axis=0), axis=0), axis=0)
    is_score = (body == np.rint(body)).all(axis=0) & (highs <= 10)
    telling = (distinct >= 0.8 * len(body)) & ~is_score
    return bool(telling.sum() >= _TELLING_COLUMNS or (is_near[0].all() and telling.sum() > 1))


def are_small(rows: Floats, body: Floats, *, is_suspect: bool) -> bool:
    """Far below the body everywhere, as thresholds are. Less will do beside other such rows."""
    lows = body.min(axis=0)
    if len(lows) < 2 or (lows <= 0).any() or (rows <= 0).any():
        return False
    ratios = rows.max(axis=0) / lows
    most, least = (1, 1 / 3) if is_suspect else (1 / 3, 1 / 10)
    return bool(ratios.max() < most and ratios.min() <= least)
