"""The way from the sampler's coordinates to value functions, which all people share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.families.splines.means import ends_of
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.bayes.link import Link
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.points import Points

_STOPS_A_DEGREE = 4
"""In each piece of a free curve, the places at which its highest and lowest are sought."""


@dataclass(frozen=True, eq=False)
class Reader:
    space: Space
    generators: Floats
    link: Link

    def parameters(self, x: Singles) -> Floats:
        """Those of the space, in log odds, with a column for each draw."""
        return np.asarray(self.generators @ self.link(x.reshape(len(x), -1).astype(float))[0])

    def features(self, points: Points) -> Floats:
        """As the basis has them, but going on in a straight line past the ranges."""
        basis, points = self.space.basis, self.space.training.in_order(points)
        features, ends = basis.features(points), ends_of(points, basis.criteria)
        for (spline, part), (lows, highs) in zip(basis.parts(), ends, strict=True):
            if spline.size and (is_past := _is_past(spline, lows, highs)).any():
                features[is_past, part] = _extended(spline, lows[is_past], highs[is_past])
        return features

    def drawn_cells(self, points: Points, parameters: Floats, rng: np.random.Generator) -> Floats:
        """[point, draw]: what it adds to take each unknown cell at random, and not at its mean."""
        basis, means = self.space.basis, self.features(points)
        ends = list(ends_of(self.space.training.in_order(points), basis.criteria))
        # In the order of their content, so that the order of the rows changes nothing.
        order, found = np.lexsort(np.vstack(ends)), np.zeros((len(points), parameters.shape[1]))
        for (spline, part), (lows, highs) in zip(basis.parts(), ends, strict=True):
            for row in order[(lows < highs)[order]] if spline.size else ():
                shares, low, high = rng.random(parameters.shape[1]), lows[row], highs[row]
                values = low * (1 - shares) + high * shares
                if spline.criterion.levels:
                    values = np.floor(values + shares)
                is_past = _is_past(spline, low, high)
                own = _extended(spline, values, values) if is_past else spline.features(values)
                found[row] += np.vecdot(own - means[row, part], parameters[part].T)
        return found

    @cached_property
    def outlines(self) -> dict[int, Floats]:
        """Of each free criterion, the features at some places all along it."""
        found = {}
        for at, spline in enumerate(self.space.basis.splines):
            if spline.is_free and spline.size:
                stops = spline.pieces * (_STOPS_A_DEGREE * (spline.degree - 1) + 1) + 1
                places, knots = np.linspace(0, spline.pieces, stops), np.arange(spline.pieces + 1)
                found[at] = spline.features(np.interp(places, knots, spline.breaks))
        return found


def _is_past(spline: Spline, lows: Floats, highs: Floats) -> Bools:
    return np.asarray((lows < spline.breaks[0]) | (highs > spline.breaks[-1]))


def _extended(spline: Spline, lows: Floats, highs: Floats) -> Floats:
    criteria, cells = (spline.criterion,), Points(lows[:, None], upper=Points(highs[:, None]))
    functions = (AdditiveFunction(criteria, (spline.marginal(one),)) for one in np.eye(spline.size))
    return np.column_stack([function.scores(cells) for function in functions])
