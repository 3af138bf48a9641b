"""A Gaussian prior on a fit's parameters: every criterion matters, and all about alike.

Its mean has each criterion follow its reference curve, at the same scale. With r(t) the slope of a
marginal as a multiple of the mean's, and t the height of that curve, a criterion's penalty is

    ½ ∫ slope · (r − 1)²  +  bend · (r′)²  +  twist · (r″)²  dt,

in finite differences of the increments, as with P-splines (Eilers and Marx, 1996). A `free`
criterion has no direction to presume, so its mean is flat and r takes the place of r − 1.
Categories have no order either, so each is drawn toward the mean of them all.

Criteria on which rules bear share their weight as the centre of the rules does. A further penalty,
shaped as the ellipsoid about that centre, keeps a few statements from driving them to a bound.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.program import Term
from prefdsl.compiler.models.uta.formulation import joined, square
from prefdsl.compiler.models.uta.predict.reference import reference_increments
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.numerics.sparse import spread
from prefdsl.ir.arrays import Floats

Stiffness = tuple[float, float, float]
"""The factors slope, bend and twist, for a criterion whose mean weight is 1."""

_STRAIGHT: Stiffness = (0.8, 0.3, 0.001)
_NEAR_EQUAL: Stiffness = (0.8, 0.04, 0.001)
_SMOOTH: Stiffness = (0.2, 0.1, 0.008)
_LOOSER: tuple[Stiffness, ...] = ((0.1, 0.01, 0.0), (0.01, 0.0005, 0.0), (0.001, 0.00005, 0.0))
_FEW_STATEMENTS, _MOST_TO_CHOOSE = 15, 5000
"""Fewer statements cannot tell one stiffness from another, and more outweigh any."""

_SPREAD = 2.0
"""The root of the mean's summed squared weights, where the hinge asks for a margin of 1."""
_FLOOR = 0.1
"""The share of its mean that every increment keeps."""
_FREE = (0.3, 0.05, 0.3)
"""Multiplies the stiffness of a free marginal, which is likely to turn."""
_EVEN_CLASSES = 0.025
"""The penalty on a class's width, beside that on a slope: it only places what no example holds."""
_NARROWEST = 1 / 32
"""Differences are taken over no less than this, which keeps many pieces well conditioned."""
_LEAST_FACTOR = 0.02
"""A criterion to which the rules leave less than this share of its weight gets no stiffer."""
_BAND = 4


@dataclass(frozen=True, eq=False)
class Prior:
    mean: Floats
    floor: Floats
    """0 for free criteria and thresholds."""
    blocks: Floats
    """Shape (3, parameters, 4, 4): for each factor, a term in each parameter and the 3 before."""
    squares: tuple[Term, ...]
    """Further terms of the factor slope, which are not banded."""
    radii: Floats
    """Rows that are 0 at the mean, whose squares count at any stiffness."""

    @staticmethod
    def of(space: Space, stretched: list[bool]) -> "Prior":
        """`stretched` marks the criteria whose shape is too stiff to follow the reference curve."""
        basis, training = space.basis, space.training
        values = [training.population[column] for column in training.columns.tolist()]
        columns = zip(basis.splines, values, stretched, strict=True)
        curves = [reference_increments(*column) for column in columns if column[0].size]
        shares, increments = map(np.concatenate, zip(*curves, strict=True))
        weight = _SPREAD / np.sqrt(len(curves))
        mean, radii = weight * increments * basis.monotone, np.zeros((0, space.size))
        if space.rules:
            factors, total = _ruled(space, mean)
            radii = space.rules.radii @ space.weight_rows / total
            mean, increments = mean * factors, increments * np.maximum(factors, _LEAST_FACTOR)
        blocks = _differences(shares, increments, space) / weight**2
        blocks[:, ~basis.monotone] *= np.reshape(_FREE, (-1, 1, 1, 1))

        steps = np.full(training.thresholds, mean.sum() / (training.thresholds + 1))
        widths = np.zeros((len(blocks), len(steps), _BAND, _BAND))
        widths[0, :, -1, -1] = _EVEN_CLASSES
        squares = []
        for each in space.categories:
            blocks[:, each.variables] = 0.0
            # Two categories are as far apart as the ends of a free straight line.
            squares.append(square(each.deviations, each.variables, 2 * _FREE[0] / weight**2))
        if squares and len(steps):
            widths[:, 0] = 0.0
            squares.append(square(*space.first_threshold, _EVEN_CLASSES))
        blocks, floor = (
            np.concatenate([blocks, widths], axis=1),
            np.append(_FLOOR * mean, 0 * steps),
        )
        return Prior(np.append(mean, steps), floor, blocks, tuple(squares), radii)

    def entries(self, stiffness: Stiffness) -> Term:
        """Of the precision matrix, but for `radii`; repeated ones add up."""
        band = np.maximum(np.arange(len(self.mean))[:, None] + np.arange(1 - _BAND, 1), 0)
        banded = (
            band[:, :, None],
            band[:, None, :],
            np.einsum("k,kpij->pij", stiffness, self.blocks),
        )
        squares = [(i, j, np.multiply(stiffness[0], each)) for i, j, each in self.squares]
        return joined(banded, *squares) if squares else banded

    def precision(self, stiffness: Stiffness) -> Floats:
        rows, columns, values = map(np.asarray, self.entries(stiffness))
        size = len(self.mean)
        cells = (rows * size + columns).reshape(1, -1)
        return spread(cells, values, size * size).reshape(size, size) + self.radii.T @ self.radii


def stiffnesses(training: TrainingSet) -> tuple[Stiffness, ...]:
    """The presumed one, and then those to try in turn.

    A few statements should move weights and not bend curves, so that a trade-off stated at one
    place carries over to others. Many comparisons can set the weights but would make the curves
    wiggle. Classes often turn on cut-offs, which a smooth curve cannot follow.
    """
    count = len(training.stated)
    if not training.is_large:
        return (_STRAIGHT,) if count < _FEW_STATEMENTS else (_NEAR_EQUAL, *_LOOSER)
    found = _LOOSER if training.mostly_assigns else (_SMOOTH, *_LOOSER)
    return found if count <= _MOST_TO_CHOOSE else found[:1]


def _ruled(space: Space, mean: Floats) -> tuple[Floats, float]:
    """The factors that move the mean to the centre of the rules, and those criteria's weight."""
    rules, owners = space.rules, space.basis.owners
    weights = np.bincount(owners, mean, len(rules.centre))
    is_moved = rules.is_ruled & (weights > 0)
    factors, total = np.ones(len(weights)), float(weights[is_moved].sum())
    factors[is_moved] = total * rules.centre[is_moved] / rules.is_ruled.sum() / weights[is_moved]
    return factors[owners], total or 1.0


def _differences(shares: Floats, increments: Floats, space: Space) -> Floats:
    """The integrals of r², (r′)² and (r″)², as `Prior.blocks` has them."""
    basis = space.basis
    position = np.arange(basis.size) - np.searchsorted(basis.owners, basis.owners)
    stencils = np.zeros((basis.size, _BAND))
    stencils[:, -1] = 1 / increments
    # A free criterion's parameters are coefficients, and its increments their differences.
    stencils[:, -2] = -1 / increments * (~basis.monotone & (position > 0))
    widths, blocks = shares.copy(), []
    for order in range(len(_SMOOTH)):
        if order:
            widths[1:] = np.maximum((widths[1:] + widths[:-1]) / 2, _NARROWEST)
            stencils[1:, :-1] -= stencils[:-1, 1:].copy()
            stencils *= ((position >= order) / widths)[:, None]
        blocks.append(widths[:, None, None] * stencils[:, :, None] * stencils[:, None, :])
    return np.array(blocks)
