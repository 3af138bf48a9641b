from itertools import product

import numpy as np
import pytest
from scipy.interpolate import BSpline

from prefdsl.compiler.families.splines.exact import ExactSpline
from prefdsl.compiler.families.splines.function import outline
from prefdsl.compiler.families.splines.spline import spline_of
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape
from prefdsl.results.fit import Piece

RISING = Criterion("x", Direction.INCREASING, 1.0, 7.0, Span(""))
ORDERS = [(d, c) for d, c in product(range(1, 10), range(9)) if c < d]


@pytest.mark.parametrize(("degree", "continuity"), ORDERS)
def test_features_and_pieces_are_the_b_spline_of_the_summed_increments(degree, continuity):
    spline = spline_of(RISING, Shape(None, (2.0, 2.5, 5.0), degree, continuity), np.empty(0))
    increments = np.random.default_rng(degree).normal(size=spline.size)
    knots = np.repeat(spline.breaks, [degree + 1, *[degree - continuity] * 3, degree + 1])
    reference = BSpline(knots, np.r_[0, increments.cumsum()], degree)
    places, t = np.linspace(1, 7, 25), np.linspace(0, 1, 5)
    assert spline.features(places) @ increments == pytest.approx(reference(places), abs=1e-12)
    for piece in spline.marginal(increments):
        expected = reference(piece.from_ + t * (piece.to - piece.from_))
        assert np.polyval(piece.coefficients[::-1], t) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(("degree", "continuity"), ORDERS[::4])
def test_the_exact_features_are_the_same_b_splines(degree, continuity):
    column = Points(np.array([[1], [1.3], [2.5], [4.99], [7]]))
    spline = ExactSpline.of(RISING, Shape(None, (2.0, 2.5, 5.1), degree, continuity), column)
    cells, scales = spline.exact_features(*spline.in_one_unit(column))
    knots = np.repeat(spline.breaks, [degree + 1, *[degree - continuity] * 3, degree + 1])
    reference = BSpline(knots, np.tri(spline.size + 1, spline.size, -1), degree)
    assert {type(cell) for cell in cells.flat} == {int}
    assert (cells / scales).astype(float) == pytest.approx(reference(column.values[:, 0]))
    for rows, local, start in zip(
        spline.exact_slopes(scales), spline.local, spline.breaks, strict=False
    ):
        slope, expected = (rows[0] / scales[local]).astype(float), reference(start, 1)[local]
        assert slope / slope.max() == pytest.approx(expected / expected.max())


def test_quantile_knots_that_coincide_make_one_knot():
    values = np.array([1.0, 1, 1, 3, 3, 3, 3, 3, 7])
    assert spline_of(RISING, Shape(4, "quantile"), values).breaks.tolist() == [1, 3, 7]


def test_the_outline_finds_a_dip_too_narrow_for_a_grid():
    slope = np.poly([0.5003, 0.5004])
    places, values = outline((Piece(0, 1, tuple(np.polyint(slope)[::-1])),))
    assert places == pytest.approx([0, 0.5003, 0.5004, 1])
    assert values[2] < values[1]
