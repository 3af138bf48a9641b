"""The largest ellipsoid within a polytope, by the interior-point method of Zhang and Gao (2003).

For {x : A x ≤ b}, the ellipsoid about x with the matrix Aᵀ diag(y) A reaches h(y) along each row.
It is the largest when, for slacks z ≥ 0 and y ≥ 0,

    Aᵀ (y ⊙ h) = 0,    A x + h + z = b,    y ⊙ h ⊙ z = 0.

Its centre depends on the set alone, and not on how its rows are written. In a simplex it is the
centroid.
"""

import numpy as np

from prefdsl.ir.arrays import Floats

_LEAST_PRODUCT = 1e-11
"""The method ends on the central path here, so that where it started decides nothing."""
_SHRINK, _TO_BOUNDARY = 0.01, 0.99
_SETTLED = 1e-12
_MOST_STEPS = 200


def largest_ellipsoid(rows: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """The centre, and y. The polytope must be bounded, and every bound above 0."""
    count, width = rows.shape
    if not width:
        return np.zeros(0), np.zeros(count)
    # The start is the Dikin ellipsoid at 0, in coordinates that make it a ball.
    a, frame = np.linalg.qr(rows / bounds[:, None])
    x, y = np.zeros(width), np.ones(count)
    z = 1 - np.linalg.norm(a, axis=1) / 2
    system = np.zeros((width + count, width + count))
    system[width:, :width] = a
    for _ in range(_MOST_STEPS):
        overlaps = a @ np.linalg.solve(a.T @ (y[:, None] * a), a.T)
        reach = np.sqrt(overlaps.diagonal())
        force, gap = y * reach, 1 - a @ x - reach
        product = max(_SHRINK * (force @ z) / count, _LEAST_PRODUCT)
        # The derivatives by log y, of the reach and of the log of the force.
        of_reach = overlaps**2 * y / (-2 * reach[:, None])
        of_force = np.eye(count) + of_reach / reach[:, None]
        system[:width, width:] = (a.T * force) @ of_force
        system[width:, width:] = of_reach - z[:, None] * of_force
        step = np.linalg.solve(system, np.append(-(force @ a), gap - product / force))
        move, growth = step[:width], step[width:]
        slack = gap - z - a @ move - of_reach @ growth
        length = _TO_BOUNDARY / max(-growth.min(), -(slack / z).min(), _TO_BOUNDARY)
        x, y, z = x + length * move, y * (1 + length * growth), z + length * slack
        if product == _LEAST_PRODUCT and (np.abs(a @ move) <= _SETTLED * reach).all():
            break
    return np.linalg.solve(frame, x), y / bounds**2
