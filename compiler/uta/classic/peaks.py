"""Normalisation with free criteria.

That the spans sum to 1 is no convex condition. It becomes linear once each free marginal's peak
and trough are placed. Any placing gives a sound fit, since ε is taken of the true span, and the
right placing gives the optimum. So the search is over placings.
"""

from itertools import permutations, product
from math import prod

import numpy as np

from prefdsl.compiler.additive.function import outline
from prefdsl.compiler.additive.spline import Spline
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.uta.classic.first_stage import FirstStage
from prefdsl.compiler.uta.optimum import Optimum, interior_optimum
from prefdsl.compiler.uta.predict.hinge import hinge_of
from prefdsl.compiler.uta.space import Space
from prefdsl.ir.arrays import Floats

Placing = tuple[tuple[float, float], ...]
"""For each free criterion, the values at which its marginal is highest and lowest."""

_MOST_PLACINGS = 150
_MOST_PLACES = 7
_MOST_MOVES = 40
_NO_ERROR = 1e-9


def normalisation(space: Space, stage: FirstStage, settings: Settings) -> tuple[Floats, bool]:
    """The row that must equal 1, and whether no other can give a smaller error."""
    search = _Search(space, stage, settings)
    splines = [spline for spline, _ in search.free]
    choices = [list(permutations(_places(spline), 2)) for spline in splines]
    search.descend(search.extremes(hinge_of(space).fit(0.1, settings)))
    is_whole = prod(map(len, choices)) <= _MOST_PLACINGS
    if is_whole:
        for placing in product(*choices):
            search.attempt(placing)
    else:
        before = None
        while before != search.placing:
            before = search.placing
            for index, pairs in enumerate(choices):
                search.vary(index, pairs)
    if search.found:
        search.descend(search.extremes(search.found.x))
    at_knots = all(each.degree == 1 and each.pieces < _MOST_PLACES for each in splines)
    return search.row(search.placing), search.is_done or (is_whole and at_knots)


def own_normalisation(space: Space, stage: FirstStage, x: Floats, settings: Settings) -> Floats:
    """The row for the peaks and troughs that x has."""
    search = _Search(space, stage, settings)
    return search.row(search.extremes(x))


class _Search:
    def __init__(self, space: Space, stage: FirstStage, settings: Settings) -> None:
        self.space, self.stage, self.settings = space, stage, settings
        self.free = [each for each in space.basis.parts() if each[0].is_free and each[0].size]
        self.placing: Placing = tuple((each.breaks[-1], each.breaks[0]) for each, _ in self.free)
        self.found: Optimum | None = None
        self.tried: set[Placing] = set()

    @property
    def is_done(self) -> bool:
        return self.found is not None and self.found.value <= _NO_ERROR

    def row(self, placing: Placing) -> Floats:
        row = self.space.monotone_weight
        for (spline, part), places in zip(self.free, placing, strict=True):
            peak, trough = spline.features(np.array(places))
            row[part] = peak - trough
        return row

    def extremes(self, x: Floats) -> Placing:
        outlines = (outline(spline.marginal(x[part])) for spline, part in self.free)
        return tuple(
            (places[values.argmax()], places[values.argmin()]) if np.ptp(values) > 1e-9 else old
            for (places, values), old in zip(outlines, self.placing, strict=True)
        )

    def attempt(self, placing: Placing) -> bool:
        """Keep the placing if it is the best so far."""
        if self.is_done or placing in self.tried:
            return False
        self.tried.add(placing)
        self.settings.step("placing the peaks of free criteria", len(self.tried))
        problem = self.stage.normalised(self.row(placing))
        found = interior_optimum(problem, self.settings, scale=1e-3, precision=1e-8)
        if not found or (self.found and found.value >= self.found.value * (1 - 1e-6)):
            return False
        self.placing, self.found = placing, found
        return True

    def vary(self, index: int, pairs: list[tuple[float, float]]) -> None:
        before = self.placing
        for pair in pairs:
            self.attempt((*before[:index], pair, *before[index + 1 :]))

    def descend(self, placing: Placing) -> None:
        """Move each peak and trough to where the fit puts it, which never raises the error."""
        for _ in range(_MOST_MOVES):
            if not (self.attempt(placing) and self.found):
                return
            placing = self.extremes(self.found.x)


def _places(spline: Spline) -> list[float]:
    """Knots, and for curved pieces their middles too; an even choice of them if they are many."""
    step = 1 if spline.degree == 1 else 0.5
    turns = np.arange(0, spline.pieces + step, step)
    chosen = np.linspace(0, len(turns) - 1, min(len(turns), _MOST_PLACES)).round().astype(int)
    places = np.interp(turns[chosen], np.arange(spline.pieces + 1), spline.breaks)
    return [float(place) for place in places]
