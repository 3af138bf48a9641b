"""One step of Mehrotra's predictor-corrector method, from a point that need not be feasible.

The step is Newton's, on the optimality conditions of a StandardForm in which each product of a
slack and its multiplier aims at one small number. A predictor that aims at 0 sets that number.
"""

from typing import NamedTuple

import numpy as np

from prefdsl.compiler.backends.interior.elimination import Elimination
from prefdsl.compiler.backends.interior.normal_equations import NormalEquations, first_frame
from prefdsl.compiler.backends.interior.semidefinite import NesterovTodd
from prefdsl.compiler.backends.interior.standard_form import StandardForm
from prefdsl.ir.arrays import Floats

_NOISE = 1e-9
"""What rounding leaves in the gradient at a degenerate optimum, while x still converges."""
_TO_BOUNDARY = 0.99
_REGULARISATION, _LEAST_REGULARISATION = 1e-7, 1e-18
"""Of the equations, so that they may repeat each other. The first vanishes with the gap."""
_OFF_CENTRE = 1e-3
"""A residual r on a shift puts its slacks off the central path by √(w r² / mean product)."""
_FIRST_SLACK, _FIRST_MULTIPLIER = 0.3, 3.0
"""Slacks are shares of a scale of 1, while multipliers add up along a ranking."""


class Iterate(NamedTuple):
    x: Floats
    y: Floats
    """The multipliers of the rows."""
    primal: Floats
    """The slacks of the inequalities, then those of the bounds, then the elastic ones."""
    dual: Floats
    q: Floats
    v: Floats
    """With `q`, of the polynomials; see `semidefinite`."""
    frame: Floats
    """See `normal_equations`."""


class _Step(NamedTuple):
    x: Floats
    y: Floats
    primal: Floats
    dual: Floats
    v: Floats
    scaled: Floats
    fall: float
    """The reciprocal of the step length that reaches the boundary."""


class Layout:
    """What all the steps on one form share."""

    def __init__(self, form: StandardForm) -> None:
        self.form, self.elimination = form, Elimination(form.elastic.matrix)
        self.loose = np.flatnonzero(~form.equal)
        self.bounded = np.flatnonzero(np.isfinite(form.lower))
        first, second = len(self.loose), len(self.loose) + len(self.bounded)
        self.slacks, self.bounds = slice(first), slice(first, second)
        self.elastic = slice(second, second + len(form.price))
        self.degree = max(self.elastic.stop + form.gram.count * form.gram.order, 1)

    def start(self) -> Iterate:
        form, gram = self.form, self.form.gram
        primal = np.full(self.elastic.stop, _FIRST_SLACK)
        dual = np.full(self.elastic.stop, _FIRST_MULTIPLIER)
        dual[self.elastic] = 1.0
        y = np.where(form.equal, 0.0, _FIRST_MULTIPLIER)
        q, v = np.tile(np.eye(gram.order), (gram.count, 1, 1)), np.ones((gram.count, gram.order))
        return Iterate(np.zeros(len(form.lower)), y, primal, dual, q, v, first_frame(form))


class Newton:
    """The residuals of the optimality conditions at one point, and the step that they call for."""

    def __init__(self, layout: Layout, point: Iterate) -> None:
        self.layout, self.point = layout, point
        form, gram, bounded = layout.form, layout.form.gram, layout.bounded
        self.slacks = slacks = point.primal[layout.elastic]
        self._rows = form.rhs - form.matrix @ point.x - form.softness * point.y
        self._rows -= form.elastic.in_rows(slacks)
        self._rows[layout.loose] += point.primal[layout.slacks]
        self._bounds = (form.lower - point.x)[bounded] + point.primal[layout.bounds]
        curved = form.hessian @ point.x
        self._gradient = form.cost + curved - point.y @ form.matrix - gram.pull(point.v)
        self._gradient[bounded] -= point.dual[layout.bounds]
        self._prices = form.price - form.elastic.of_rows(point.y) - point.dual[layout.elastic]
        self._equations, self._s = gram.residual(point.x, point.q), gram.dual_matrices(point.v)
        self._products = float(point.primal @ point.dual + np.vdot(point.q, self._s))

        linear, squared = form.price @ slacks, form.softness @ point.y**2 / 2
        self.objective = float((form.cost + curved / 2) @ point.x + linear + squared)
        size = max(np.abs(point.x).max(initial=0), 1.0)
        unpriced = np.abs(self._gradient).max(initial=0) * size + np.abs(self._prices) @ slacks
        self.gap = self._products + max(unpriced - _NOISE * size, 0.0)
        """How far the objective may be above the optimum."""
        residuals = np.concatenate([self._rows, self._bounds, self._equations.ravel()])
        self.infeasibility = np.abs(residuals).max(initial=0) / size

    def next(self) -> Iterate:
        point = self.point
        self._factor()
        guess = self._step(0.0, None)
        length = 1 / max(guess.fall, 1.0)
        left = (point.primal + length * guess.primal) @ (point.dual + length * guess.dual)
        if scaling := self._scaling:
            left += np.vdot(*(scaling.point + length * guess.scaled))
        centring = min(max(float(left) / self._products, 0.0), 1.0) ** 2 if self._products else 0.0
        step = self._step(centring * self._products / self.layout.degree, guess)
        length = _TO_BOUNDARY / max(step.fall, _TO_BOUNDARY)
        return Iterate(
            point.x + length * step.x,
            point.y + length * step.y,
            point.primal + length * step.primal,
            point.dual + length * step.dual,
            point.q + length * scaling.unscaled(step.scaled[0]) if scaling else point.q,
            point.v + length * step.v,
            self._normal.next_frame,
        )

    def _factor(self) -> None:
        layout, point, form = self.layout, self.point, self.layout.form
        self._ratio = ratio = point.primal / point.dual
        mean, shift = self._products / layout.degree, form.elastic.shift
        k = form.softness + form.equal * (_REGULARISATION * mean + _LEAST_REGULARISATION)
        k[layout.loose] += ratio[layout.slacks]
        w = np.asarray(np.bincount(shift, ratio[layout.elastic]), dtype=np.float64)
        self._share = form.elastic.sign * ratio[layout.elastic] / w[shift]
        self._allowed = _OFF_CENTRE * mean / w
        self._stiffness = ratio[layout.bounds] ** -0.5
        z = self._stiffness[:, None] * np.eye(len(point.x))[layout.bounded]
        self._scaling = NesterovTodd(form.gram, point.q, self._s) if form.gram.count else None
        if self._scaling:
            whitened = self._scaling.whitening @ form.gram.coefficients
            z = np.concatenate([z, whitened.reshape(-1, len(point.x))])
        self._normal = NormalEquations(form, layout.elimination.factor(k, w), z, point.frame)

    def _step(self, target: float, guess: _Step | None) -> _Step:
        layout, point, scaling = self.layout, self.point, self._scaling
        elastic, count = layout.form.elastic, len(layout.bounded)
        primal = -point.primal
        if guess:
            primal += (target - guess.primal * guess.dual) / point.dual
        primal[layout.elastic] -= self._ratio[layout.elastic] * self._prices
        right = self._rows - elastic.in_rows(primal[layout.elastic])
        right[layout.loose] += primal[layout.slacks]
        local = self._stiffness * (self._bounds + primal[layout.bounds])
        if scaling:
            aim = scaling.aim(target, guess.scaled if guess else None)
            local = np.append(local, scaling.right_side(self._equations, aim))
        move = self._normal.solve(right, local, self._gradient, self._allowed)
        local -= move.local
        prices = self._prices - elastic.of_rows(move.y)
        dual = np.concatenate([move.y[layout.loose], self._stiffness * local[:count], prices])
        primal[: layout.bounds.stop] -= (self._ratio * dual)[: layout.bounds.stop]
        primal[layout.elastic] += self._share * move.shifts[elastic.shift]
        fall = -min((primal / point.primal).min(initial=0), (dual / point.dual).min(initial=0))
        v, scaled = point.v, point.q
        if scaling:
            v, scaled = scaling.steps(local[count:], aim)
            fall = max(fall, scaling.fall(scaled))
        return _Step(move.x, move.y, primal, dual, v, scaled, fall)
