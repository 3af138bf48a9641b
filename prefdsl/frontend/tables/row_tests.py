"""Whether a row's numbers are unlike those of the entries in their columns.

Each test takes the row and the `body`, which holds rows that nothing speaks against. They are meant
to pass every ordinary entry: a cheap one, a bad one, or one of zeros.
"""

import numpy as np

from prefdsl.ir.arrays import Bools, Floats

_ROUNDING = 0.011
"""Three weights of 0.33 add up within this."""
_HIGHEST_SCORE = 10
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


def are_flags(row: Floats, body: Floats) -> bool:
    """Only 0 and 1, with a 1 among far larger numbers, or a 0 among scores that start at 1."""
    if len(row) < 2 or len(body) < 3 or not row.any() or not ((row == 0) | (row == 1)).all():
        return False
    if body.max() <= _HIGHEST_SCORE:
        return bool(body.min() >= 1 and not row.all())
    return bool(body.min() > 0 and (body.min(axis=0)[row == 1] > _HIGHEST_SCORE).any())


def are_points(row: Floats, body: Floats) -> bool:
    """From 1 to 10 everywhere, and below a tenth of the rest in some columns, if not in all."""
    if len(body) < 3 or not ((row >= 1) & (row <= _HIGHEST_SCORE)).all():
        return False
    return bool(1 < (10 * row < body.min(axis=0)).sum() < len(row))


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


def sums_up(row: int, values: Floats) -> bool:
    """Whether it is the sum or the mean of the rows above or below it, in the columns that vary."""
    # One column is evidence enough in the last row, where totals belong.
    enough = np.all if row + 1 < len(values) else np.any
    for side in values[:row], values[row + 1 :]:
        lows, highs = (end.reduce(side, axis=0, initial=np.nan) for end in (np.fmin, np.fmax))
        varies = (lows < highs) & ~np.isnan(values[row])
        if not varies.any():
            continue
        summaries = [summary(side[:, varies], axis=0) for summary in (np.nansum, np.nanmean)]
        if enough(np.isclose(values[row, varies], summaries, rtol=0.005, atol=0).any(axis=0)):
            return True
    return False


def is_statistic(row: Floats, body: Floats) -> bool:
    """The sum, the mean or an extreme of every column, in enough columns with many values."""
    if len(body) < 4:
        return False
    lows, highs, sums = body.min(axis=0), body.max(axis=0), body.sum(axis=0)
    is_extreme = (row == lows) | (row == highs)
    is_near = np.abs(row - [[1], [1 / len(body)]] * sums) <= 0.005 * (highs - lows)
    if not (is_extreme.all() or is_near.all(axis=1).any()):
        return False
    distinct = 1 + np.count_nonzero(np.diff(np.sort(body, axis=0), axis=0), axis=0)
    is_score = (body == np.rint(body)).all(axis=0) & (highs <= _HIGHEST_SCORE)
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
