"""The strictly convex quadratic program of a predictive fit.

minimise    ½ Σ weight · shortfall²  +  ½ (x − mean)ᵀ precision (x − mean)
subject to  row·x + shortfall ≥ 1 for each row of the loss (0 if weak, = 0 for a tie),
            each statement, by a small margin, if the shape can reproduce them all,
            the rules, each curvature, and every marginal at least as steep as its floor.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from prefdsl.compiler.backends.program import (
    NonNegativePolynomial,
    Program,
    ProgramBuilder,
    Term,
    dense,
    each,
    numbers,
)
from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.uta.agreement import row_values, slacks
from prefdsl.compiler.models.uta.formulation import (
    add_rules,
    builder_of,
    condition_terms,
    is_wide,
    joined,
    matrix_of,
)
from prefdsl.compiler.models.uta.optimum import numerical_doubt, optimum
from prefdsl.compiler.models.uta.predict.loss import Loss
from prefdsl.compiler.models.uta.predict.newton import SquaredHinge
from prefdsl.compiler.models.uta.predict.pivoting import Limits
from prefdsl.compiler.models.uta.predict.prior import Prior, Stiffness
from prefdsl.compiler.models.uta.reproduction import add_statements, on_working_set
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Floats, Ints

_MOST_PARAMETERS, _MOST_CELLS = 800, 50_000_000
"""Of the dense matrix that Newton's method works on."""
_NEARLY_SHORT = 0.5


@dataclass(frozen=True, eq=False)
class QuadraticFit:
    space: Space
    loss: Loss
    prior: Prior
    stiffness: Stiffness
    floor: Floats
    margin: float | None = None
    """That of the statements, if they are constraints."""

    def hinge(self, settings: Settings) -> SquaredHinge | None:
        """The program less its statements, as dense arrays; None if they would be too large.

        It bounds every increment and hinge, which asks for more than a polynomial's floor does.
        """
        space, rows = self.space, self.loss.rows
        if space.size > _MOST_PARAMETERS or space.size * len(rows) > _MOST_CELLS:
            return None
        matrix = matrix_of(rows, self.loss.with_means(space.features), space.training.thresholds)
        loss = matrix, rows.has_margin.astype(np.float64), self.loss.weights, rows.tie
        prior = self.prior.mean, self.prior.precision(self.stiffness)
        return SquaredHinge(*loss, *prior, self.lower, self.limits, settings)

    @cached_property
    def limits(self) -> Limits:
        """The rules, and the weights of the hinges of concave and convex marginals."""
        space = self.space
        blocks = [space.rules.rows @ space.weight_rows]
        for spline, part in space.basis.parts():
            if spline.bend:
                # The floor does the work of the straight line's row.
                rows = np.linalg.inv(spline.hinges)[:: spline.bend][:-1]
                blocks.append(np.zeros((len(rows), space.size)))
                blocks[-1][:, part] = rows / np.abs(rows).max(axis=1, keepdims=True)
        rows = np.concatenate(blocks)
        ties = np.zeros(len(rows), dtype=bool)
        ties[: len(space.rules)] = space.rules.tie
        return Limits(rows, np.zeros(len(rows)), ties)

    @property
    def lower(self) -> Floats:
        is_increment = self.space.monotone_weight > 0
        return np.where(is_increment, self.floor, self.space.lower)

    def agrees_with_hinge(self, x: Floats) -> bool:
        """Whether x rests on none of the bounds that only `hinge` has."""
        if not (is_curved := np.isinf(self.space.lower)).any():
            return True
        bends = self.limits.rows[len(self.space.rules) :]
        is_straight = (bends[bends[:, is_curved].any(axis=1)] @ x <= TIE).any()
        return not (is_straight or ((x <= self.lower) & is_curved).any())

    def solve(self, guess: Floats, settings: Settings) -> Floats:
        """By row generation, from the rows that bear on a guess."""
        space, loss, stated = self.space, self.loss, self.space.training.stated
        count = len(loss.rows)

        def slack_at(x: Floats) -> Floats:
            scores, cuts = space.scores(x), space.cuts(x)
            values = row_values(loss.rows, loss.with_means(scores[:, None])[:, 0], cuts)
            soft = slacks(loss.rows, values, 1.0)
            if self.margin is None:
                return soft
            return np.append(soft, slacks(stated, row_values(stated, scores, cuts), self.margin))

        def optimum_of(rows: Ints) -> Floats | None:
            part = replace(self, loss=loss.take(rows[rows < count]))
            program = part._program(builder_of(space), stated.take(rows[rows >= count] - count))
            found = optimum(program, settings, scale=1e-2)
            return None if found is None else found[: space.size]

        chosen = slack_at(guess) < _NEARLY_SHORT
        chosen[count:] = False
        if (x := on_working_set(slack_at, guess, optimum_of, chosen)) is None:
            raise numerical_doubt("the quadratic program did not converge")
        return x

    def program(self, title: str, *comments: str) -> Program:
        """Its first variables are the parameters."""
        return self._program(builder_of(self.space, title, *comments), self.space.training.stated)

    def _program(self, builder: ProgramBuilder, stated: Conditions) -> Program:
        space, rows = self.space, self.loss.rows
        labels = partial(space.training.labels, rows)
        terms = self._loss_terms(builder)
        shortfalls = builder.variables("shortfall", len(rows), labels, elastic=True)
        upper = np.where(rows.tie, 0.0, np.inf)
        builder.constraints(
            "margin",
            len(rows),
            labels,
            *terms,
            each(shortfalls),
            lower=rows.has_margin,
            upper=upper,
        )
        if self.margin is not None:
            add_statements(builder, space, stated, self.margin)
        add_rules(builder, space)
        self._raise_slopes(builder)
        entries = self.prior.entries(self.stiffness)
        precision = Sparse.from_entries(*entries, (space.size, space.size))
        squares = entries, (shortfalls, shortfalls, self.loss.weights), *self._radii(builder)
        program = builder.build(quadratic=joined(*squares))
        lower, cost = program.lower.copy(), program.cost.copy()
        lower[: space.size] = space.lower + self.floor
        for spline, part in space.basis.parts():
            if spline.bend:
                flat_end = part.stop - 1 if spline.bend > 0 else part.start
                lower[flat_end] = self.floor[flat_end]
        cost[: space.size] = -(precision @ self.prior.mean)
        return replace(program, lower=lower, cost=cost)

    def _radii(self, builder: ProgramBuilder) -> list[Term]:
        """The prior's squared distance from the centre of the rules."""
        if not (count := len(radii := self.prior.radii)):
            return []
        offsets = builder.variables("off_centre", count, numbers(count), elastic=True)
        terms = dense(radii, np.arange(self.space.size)), each(offsets)
        builder.constraints("off_centre_is", count, numbers(count), *terms, lower=0.0, upper=0.0)
        return [(offsets, offsets, 1.0)]

    def _loss_terms(self, builder: ProgramBuilder) -> list[Term]:
        """The mean score of each tied level becomes a variable.

        So does each point's score if the points are few, as factors then fill only among them.
        """
        space, rows = self.space, self.loss.rows
        members, sizes, first = self.loss.members, self.loss.sizes, len(space.training.source)
        if is_wide(space) and first < space.size:
            members, sizes = np.append(np.arange(first), members), np.append([1] * first, sizes)
            first = 0
        if not len(sizes):
            return condition_terms(space, rows)
        alone = Conditions.of_pairs(members, members)
        alone = replace(alone, signs=np.maximum(alone.signs, 0))
        member, variable, value = map(np.asarray, joined(*condition_terms(space, alone)))
        level = np.repeat(np.arange(len(sizes)), sizes)[member]
        scores = builder.defined("score", len(sizes), (level, variable, value / sizes[level]))
        row, place = np.nonzero(rows.points >= first)
        named = rows.points[row, place]
        # The threshold of an assignment takes its sign from the point, so that stays.
        is_kept = (rows.points < first) | rows.assigns[:, None]
        rest = replace(rows, points=rows.points * is_kept, signs=rows.signs * is_kept)
        signs = rows.signs[row, place] * ~rows.assigns[row]
        return [*condition_terms(space, rest), (row, scores[named - first], signs)]

    def _raise_slopes(self, builder: ProgramBuilder) -> None:
        """Put the floor under the slopes that are polynomials, whose form has no constant term."""
        basis = self.space.basis
        is_slope = np.array([not spline.bend for spline in basis.splines])[basis.owners]
        if any(is_slope[slope.variables[0]] for slope in builder.polynomials):
            unit = builder.variables("unit", 1, lambda: ["floor"], lower=1.0, cost=1.0)
            floor = self.floor[: basis.size] * is_slope
            builder.polynomials = [
                NonNegativePolynomial(
                    slope.label,
                    np.append(slope.variables, unit),
                    np.c_[slope.coefficients, -slope.coefficients @ floor[slope.variables]],
                )
                for slope in builder.polynomials
            ]
