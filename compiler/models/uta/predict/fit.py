"""The predictive fit: the least regularised hinge that reproduces the statements, if any can."""

import numpy as np

from prefdsl.compiler.backends.solvers.choice import AUTO
from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.uta.evidence import Evidence
from prefdsl.compiler.models.uta.optimum import (
    interior_optimum,
    numerical_doubt,
    on_working_set,
    solver_optimum,
)
from prefdsl.compiler.models.uta.predict.empty_classes import with_room_for_empty_classes
from prefdsl.compiler.models.uta.predict.hinge import MOST_FOR_NEWTON, hinge_of
from prefdsl.compiler.models.uta.predict.reproduction import widest_gap
from prefdsl.compiler.models.uta.predict.selection import FOLDS, Choice, Shapes, choose, finer
from prefdsl.compiler.models.uta.space import Fitted, Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError

_KEPT_MARGIN = 0.02
"""The share of the hinge's margin that every statement keeps, where the shape has room for it."""

_FEW_POINTS = 15
"""Up to here statements are taken for considered judgements, worth a finer shape to reproduce."""


def fit_to_predict(evidence: Evidence, given: Shapes, settings: Settings) -> Fitted:
    choice = choose(evidence, given, settings)
    attempt = _Attempt(Space.of(evidence, choice.shapes), choice.strength, settings)
    notes = [
        "objective predict: a smooth fit, meant to carry over to alternatives that nobody judged",
        _how_chosen(choice, is_shaped=choice.shapes == given),
    ]
    if (
        not attempt.reproduces
        and len(evidence.source) <= _FEW_POINTS
        and evidence.depth is not None
    ):
        others = (
            _Attempt(Space.of(evidence, shapes), choice.strength, settings)
            for shapes in finer(given)
            if shapes != choice.shapes
        )
        if better := next((other for other in others if other.reproduces), None):
            attempt = better
            notes.append("the shape was then refined until it reproduced every statement")
    if not attempt.reproduces:
        cause = (
            "the statements form a cycle, so no function reproduces them all"
            if evidence.depth is None
            else "no function of this shape reproduces every statement"
        )
        notes.append(f"{cause}; `query fit` lists those that gave way")
    x = attempt.solve()
    function = with_room_for_empty_classes(attempt.space.function(x), evidence)
    return Fitted(attempt.space, function, attempt.problem, tuple(notes), x)


def _how_chosen(choice: Choice, *, is_shaped: bool) -> str:
    strength = f"the regularisation ({choice.strength:g})"
    what = f"{strength} was" if is_shaped else f"the shape and {strength} were"
    if not choice.obstacle:
        return f"{what} chosen by {FOLDS}-fold cross-validation"
    return f"{what} set by rule, as {choice.obstacle} to cross-validate"


class _Attempt:
    """The quadratic program of one shape, with a point near its optimum."""

    def __init__(self, space: Space, strength: float, settings: Settings) -> None:
        self.space, self.settings = space, settings
        hinge = hinge_of(space)
        self.x, self.problem = hinge.fit(strength, settings), hinge.problem(strength)
        self.is_solved = True
        self.pinned = 0
        if self.problem.polynomials and space.size <= MOST_FOR_NEWTON:
            self.x = self._exact(self.x)
        self.reproduces = self._hold_statements()
        is_held = self.reproduces and space.evidence.stated.compares_strictly
        if space.span(self.x) < _KEPT_MARGIN and space.basis.monotone.any() and not is_held:
            # The statements pull nowhere, or against the directions. Some weight there must be.
            weight = space.monotone_weight[None]
            self.problem = self.problem.with_rows("weight", lambda: ["total"], weight, 1.0)
            self.is_solved, self.pinned = False, 1

    def solve(self) -> Floats:
        x = self.x
        if self.settings.solver != AUTO:
            # A solver's answer is then refined, since ties need more digits than solvers give.
            if not (found := solver_optimum(self.problem, self.settings)):
                raise numerical_doubt(f"{self.settings.solver} found no function where one exists")
            x = found.x
        if not self.is_solved or self.settings.solver != AUTO:
            x = self._exact(x)
        if self.space.span(x) < 1e-6:
            message = "the statements favour no value of any criterion over another"
            hint = "add a strict statement, such as `prefer A > B`, that no other cancels"
            span = self.space.basis.criteria[0].span
            raise InputError(Diagnostic("nothing-to-fit", message, span, hint))
        return x

    def _hold_statements(self) -> bool:
        """Make the statements hard rows, if the shape allows that."""
        space, evidence = self.space, self.space.evidence
        stated = evidence.stated
        if evidence.depth is None:
            return False
        matrix = space.matrix(stated)
        values, span = matrix @ self.x, max(space.span(self.x), 1.0)
        slack = np.where(stated.tie, -np.abs(values), values) - _KEPT_MARGIN * stated.has_margin
        if slack.min() >= -TIE / 10 and space.span(self.x) >= _KEPT_MARGIN:
            return True
        if (widest := widest_gap(space, matrix, self.x, self.settings)) is None:
            return False
        # Rounded, so that the same program results from gaps that differ in their last digits.
        margin = min(_KEPT_MARGIN, float(f"{widest[-1] * span / 2:.2g}"))
        self.problem = self.problem.with_rows(
            "statement",
            lambda: evidence.labels(stated),
            matrix,
            margin * stated.has_margin,
            equal=stated.tie,
        )
        self.is_solved = False
        return True

    def _exact(self, guess: Floats) -> Floats:
        problem = self.problem

        def optimum(rows: Ints) -> Floats | None:
            found = interior_optimum(problem.only(rows), self.settings, scale=1e-2)
            return found.x if found else None

        chosen = problem.soft & (problem.slack(guess) < 0.5)
        chosen[len(chosen) - self.pinned :] = True
        if (x := on_working_set(problem.slack, guess, optimum, chosen)) is None:
            raise numerical_doubt("the quadratic program did not converge")
        return x
