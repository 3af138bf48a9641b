"""The predictive fit: the mode of a posterior, held to every statement if the shape can be.

The likelihood is a squared hinge (loss.py) and the prior is Gaussian (prior.py), so the mode is
the optimum of a quadratic program (quadratic.py). The prior's stiffness is chosen by marginal
likelihood, which needs no folds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.uta.agreement import row_values, slacks
from prefdsl.compiler.models.uta.formulation import is_wide, matrix_of
from prefdsl.compiler.models.uta.predict.loss import Loss
from prefdsl.compiler.models.uta.predict.newton import SquaredHinge
from prefdsl.compiler.models.uta.predict.prior import Prior, Stiffness, stiffnesses
from prefdsl.compiler.models.uta.predict.quadratic import QuadraticFit
from prefdsl.compiler.models.uta.predict.shapes import default_shapes, finest_shapes, is_fixed
from prefdsl.compiler.models.uta.predict.thresholds import with_room_for_empty_classes
from prefdsl.compiler.models.uta.refutation import refutes
from prefdsl.compiler.models.uta.reproduction import allowed_floor, room, rounded
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Shape
from prefdsl.results.notes import MethodNote

_KEPT_MARGIN = 0.02
"""The share of the hinge's margin that every statement keeps, where the shape has room for it."""
_FEW_POINTS = 15
"""Up to here statements are taken for considered judgements, worth a finer shape to reproduce."""
_MOST_STRAIN, _MOST_HALVINGS = 30.0, 2
"""A shape that is bent so far to reproduce many statements is fitting their noise, and gets fewer
pieces. Statements with no noise seldom add a third of this."""
_SHARPNESS = 2.5
"""Taken as it is, the hinge would be the likelihood of noisier people than most are."""
_CLEAR_LEAD = 2.0
"""In −2 log likelihood, what another stiffness must gain on the presumed one."""
_QUICKLY_HELD = 100
"""Up to so many statements, trying to hold them costs less than asking whether they can be."""
_MOST_GROWTH = 2.0
"""A fit that must grow more to keep its floors has lost sight of the prior's mean."""
_FLAT = 1e-6


@dataclass(frozen=True, eq=False)
class Prediction:
    quadratic: QuadraticFit
    function: AdditiveFunction
    notes: tuple[str, ...]

    @property
    def space(self) -> Space:
        return self.quadratic.space


@dataclass(frozen=True, eq=False)
class _Optimum:
    """That of one shape."""

    quadratic: QuadraticFit
    x: Floats
    reproduces: bool
    strain: float = 0.0
    """What holding the statements adds to the misfit."""

    @property
    def is_too_coarse(self) -> bool:
        """A tie between two near values may flatten the whole piece that holds them."""
        is_flat = (self.quadratic.floor == 0) & (self.quadratic.prior.floor > 0)
        return not self.reproduces or bool(is_flat.any())


def fit_to_predict(training: TrainingSet, given: Sequence[Shape], settings: Settings) -> Prediction:
    """`given` has the shape options of each criterion, in the spec's order."""
    start = "the middle of what the rules allow" if training.has_rules else "equal weights"
    aim = "meant to carry over to alternatives that nobody judged"
    notes: list[str] = [
        MethodNote(f"objective predict: a smooth fit that starts from {start}, {aim}")
    ]
    loss, shapes = Loss.of(training), default_shapes(training, given)
    fit = _fit(training, loss, shapes, given, settings)
    if len(training.source) > _FEW_POINTS:
        for halvings in range(1, _MOST_HALVINGS + 1):
            if fit.strain <= _MOST_STRAIN:
                break
            if (coarser := default_shapes(training, given, halvings)) != shapes:
                shapes, fit = coarser, _fit(training, loss, coarser, given, settings)
    elif fit.is_too_coarse and training.depth is not None:
        finest = finest_shapes(training, given)
        if finest != shapes and (finer := _fit(training, loss, finest, given, settings)).reproduces:
            fit = finer
            notes.append(
                MethodNote("the shape has a knot at each judged value, as the statements need")
            )
    if not fit.reproduces:
        cause = (
            "the statements form a cycle, so no function reproduces them all"
            if training.depth is None
            else f"no function of this shape{' that keeps the rules' * training.has_rules} "
            "reproduces every statement"
        )
        notes.append(f"{cause}; `query fit` lists those that gave way")
    function = predicting_function(fit.quadratic.space, fit.x)
    return Prediction(fit.quadratic, function, tuple(notes))


def predicting_function(space: Space, x: Floats) -> AdditiveFunction:
    """The way back from a solution of the quadratic program."""
    if space.span(x) < _FLAT:
        message = "the statements favour no value of any criterion over another"
        hint = "add a strict statement, such as `prefer A > B`, that no other cancels"
        raise InputError(Diagnostic("nothing-to-fit", message, space.basis.criteria[0].span, hint))
    return with_room_for_empty_classes(space.function(x), space.training)


def _fit(
    training: TrainingSet,
    loss: Loss,
    shapes: Sequence[Shape],
    given: Sequence[Shape],
    settings: Settings,
) -> _Optimum:
    space = Space.of(training, shapes, weighs_constants=True)
    prior = Prior.of(space, [is_fixed(given[column]) for column in training.columns])
    first, *looser = stiffnesses(training)
    quadratic = QuadraticFit(space, loss, prior, first, prior.floor)
    x, hinge = prior.mean, quadratic.hinge(settings)
    if hinge and (mode := hinge.optimum(x)) is not None:
        quadratic, hinge, x = _loosened(quadratic, hinge, mode, looser)
    else:
        hinge = None
    if not (hinge and quadratic.agrees_with_hinge(x)):
        x = quadratic.solve(x, settings)
    if training.depth is None:
        return _Optimum(quadratic, x, reproduces=False)
    if not (found := _held(quadratic, hinge, x, settings)):
        others = _without_clashes(quadratic, x)
        found = _held(others, hinge, x, settings) if others else None
        return _Optimum(*(found or (quadratic, x)), reproduces=False)
    held, y = found
    strain = hinge.misfit(y) - hinge.misfit(x) if hinge and y is not x else 0.0
    return _Optimum(held, y, reproduces=True, strain=strain)


def _loosened(
    quadratic: QuadraticFit, hinge: SquaredHinge, x: Floats, looser: Sequence[Stiffness]
) -> tuple[QuadraticFit, SquaredHinge, Floats]:
    """Relax the prior for as long as that makes the statements clearly likelier."""
    least = hinge.surprise(x, _SHARPNESS) - _CLEAR_LEAD if looser else 0.0
    for stiffness in looser:
        other = replace(hinge, precision=quadratic.prior.precision(stiffness))
        y = other.optimum(x)
        if y is None or (surprise := other.surprise(y, _SHARPNESS)) >= least:
            break
        quadratic, hinge, x, least = replace(quadratic, stiffness=stiffness), other, y, surprise
    return quadratic, hinge, x


def _without_clashes(quadratic: QuadraticFit, x: Floats) -> QuadraticFit | None:
    """Less the statements that the rules alone refute, so that those cost no other its place."""
    space, stated = quadratic.space, quadratic.space.training.stated
    if not space.rules or len(stated) > _QUICKLY_HELD:
        return None
    clashes = slacks(stated, row_values(stated, space.scores(x), space.cuts(x)), TIE) < 0
    for row in np.flatnonzero(clashes):
        clashes[row] = refutes(space, stated.take(slice(row, row + 1)))
    others = replace(space, training=space.training.holding(~clashes))
    return replace(quadratic, space=others) if clashes.any() else None


def _held(
    quadratic: QuadraticFit, hinge: SquaredHinge | None, x: Floats, settings: Settings
) -> tuple[QuadraticFit, Floats] | None:
    """With the statements as constraints, where x breaks some; None if no function meets them."""
    space, stated = quadratic.space, quadratic.space.training.stated
    values = row_values(stated, space.scores(x), space.cuts(x))
    if slacks(stated, values, _KEPT_MARGIN).min(initial=0.0) >= -TIE / 100:
        return quadratic, x

    def by_newton(held: QuadraticFit, margin: float) -> Floats | None:
        if hinge is None:
            return None
        rows = matrix_of(stated, space.features, space.training.thresholds)
        floored = replace(hinge, lower=held.lower, limits=held.limits)
        margins = np.where(stated.has_margin, margin, 0.0)
        y = floored.optimum_holding(rows, margins, stated.tie, x, _KEPT_MARGIN)
        return y if y is not None and held.agrees_with_hinge(y) else None

    span, held = max(space.span(x), 1.0), replace(quadratic, margin=_KEPT_MARGIN)
    y = by_newton(held, _KEPT_MARGIN) if len(stated) <= _QUICKLY_HELD else None
    if y is not None and space.span(y) <= _MOST_GROWTH * span:
        return held, y
    if (found := room(space, x, settings)) is None:
        return None
    space, gap = found
    # The margin and the floors give way together, as far as the narrowest statement forces.
    margin = min(_KEPT_MARGIN, rounded(gap * span / 2))
    floor = allowed_floor(space, quadratic.floor, settings) * margin / _KEPT_MARGIN
    held = replace(quadratic, space=space, margin=margin, floor=floor)
    y = by_newton(held, margin) if len(stated) <= _QUICKLY_HELD or is_wide(space) else None
    return held, held.solve(x, settings) if y is None else y
