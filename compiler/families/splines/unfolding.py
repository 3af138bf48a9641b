"""The marginal of a `near` criterion, from distances back to the user's values on both sides."""

import numpy as np
from numpy.polynomial import Polynomial

from prefdsl.ir.near import Near
from prefdsl.results.fit import Piece


def unfolded(marginal: tuple[Piece, ...], near: Near) -> tuple[Piece, ...]:
    """Ascending pieces that cover the user's range."""
    pieces = []
    for side in (-1, 1):
        for piece in marginal[::side]:
            ends = sorted(float(near.value(side * end)) for end in (piece.from_, piece.to))
            start, end = np.clip(ends, near.low, near.high).tolist()
            if start < end:
                first, last = (_place(piece, abs(float(near.offset(x)))) for x in (start, end))
                powers = Polynomial(piece.coefficients)(Polynomial([first, last - first])).coef
                powers = np.pad(powers, (0, len(piece.coefficients) - len(powers)))
                pieces.append(Piece(start, end, tuple(powers.astype(np.float64).tolist())))
    return tuple(pieces) or (Piece(near.low, near.high, marginal[0].coefficients),)


def _place(piece: Piece, distance: float) -> float:
    return (distance - piece.from_) / (piece.to - piece.from_)
