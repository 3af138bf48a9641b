"""The primal-dual interior-point method's loop, and when it stops.

It has no test for infeasibility: on a program without an optimum it stalls, and gives no point.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.backends.interior.newton import Iterate, Layout, Newton
from prefdsl.compiler.backends.interior.standard_form import StandardForm
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

FINEST = 1e-12
_COARSEST = 1e-6
"""The largest error bound of a point that is returned."""
_COARSEST_RESTARTED = 1e-11
"""Only so close to the optimum does it not matter where the method started."""
_RESTART_GAP = 5e-5
_INFEASIBILITY_WEIGHT = 1e3
_STILL = 2e-11
_PROGRESS = 0.9
_MOST_STEPS, _MOST_IDLE_STEPS, _MOST_IDLE_STEPS_AT_THE_END = 300, 30, 3


class Termination(NamedTuple):
    values: Floats
    duals: Floats
    restart: Iterate | None
    """A point from which the method can go on to a slightly different objective."""


def minimise(
    form: StandardForm, settings: Settings, scale: float, precision: float, start: Iterate | None
) -> Termination | None:
    """To a duality gap of `precision` times the objective, or times `scale` if that is larger."""
    best, least, restart, idle = None, np.inf, None, 0
    for step in _steps(Layout(form), settings, start):
        gap = step.gap / max(abs(step.objective), scale)
        if gap > _RESTART_GAP:
            restart = step.point
        bound = max(gap, _INFEASIBILITY_WEIGHT * (step.infeasibility - FINEST), precision)
        idle = 0 if bound < _PROGRESS * least else idle + 1
        if bound <= max(least, _COARSEST_RESTARTED):
            # At a degenerate optimum x trails the gap by a square root, and would split ties.
            is_still = best is not None and _is_near(best.x, step.point.x)
            best, slacks, least = step.point, step.slacks, bound
            if bound <= max(precision, _COARSEST_RESTARTED) and (is_still or precision > FINEST):
                break
        elif least <= _COARSEST and idle > _MOST_IDLE_STEPS_AT_THE_END:
            break
    if best is None or least > (_COARSEST_RESTARTED if start else _COARSEST):
        return None
    return Termination(form.values(best.x, slacks, best.y), form.duals(best.y), restart)


def _steps(layout: Layout, settings: Settings, start: Iterate | None) -> Iterator[Newton]:
    """Ever better points, until rounding or infeasibility stops them."""
    best, piled, idle, step = np.inf, 0.0, 0, None
    for _ in range(_MOST_STEPS):
        settings.check_time()
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                step = Newton(layout, step.next() if step else start or layout.start())
        except (np.linalg.LinAlgError, FloatingPointError):
            return
        yield step
        # Slacks can pile up along a ranking for many steps, and the gap grows with them.
        merit, slacks, idle = step.gap + step.infeasibility, step.slacks.sum(), idle + 1
        if merit < _PROGRESS * best or _PROGRESS * slacks > piled:
            best, piled, idle = merit, slacks, 0
        if idle > _MOST_IDLE_STEPS:
            return


def _is_near(before: Floats, after: Floats) -> bool:
    return bool((np.abs(after - before) <= _STILL * np.abs(after).max(initial=1.0)).all())
