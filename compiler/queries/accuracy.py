"""`query accuracy`: agreement with statements about alternatives that the fit has not seen."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.models.uta.agreement import broken, commonest_share, row_values, signs_of
from prefdsl.compiler.models.uta.folds import folds_of
from prefdsl.compiler.models.uta.model import UtaModel
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.models.uta.warnings import no_better_than_commonest
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Query
from prefdsl.ir.statements import NONE
from prefdsl.results.fit import Accuracy

_NOTE = "each statement was scored by a fit, made afresh, that had seen none of its alternatives"
_LOST_FREEDOM = 3
"""Residuals about the estimate itself are too small, by about so many points."""
_OVERLAP = 2.0
"""Each fold trains on what the others score. On noise that doubles the variance of a linear fit."""


def answer(model: UtaModel, query: Query) -> Accuracy:
    # Statements that the model refuses whole must not pass in parts.
    _ = model.function
    training, folds = model.training, folds_of(model.training)
    points = training.spec.points.take(training.source)
    rows, parts = training.others.take(slice(0)), [np.empty(0)]
    for done, fold in enumerate(folds):
        model.settings.step("cross-validating", done, len(folds))
        if function := _refitted(model, training.keeping(~fold.held_out)):
            rows += fold.scored
            parts.append(row_values(fold.scored, function.scores(points), function.cuts))
    values = np.concatenate(parts)
    if not rows.has_margin.any():
        message = "there are too few strict statements to hold any out"
        hint = "rank or assign more alternatives"
        raise InputError(Diagnostic("too-few-statements", message, query.span, hint))

    tau, tau_error = _kendall_tau(rows.take(~rows.assigns), values[~rows.assigns])
    found = Accuracy(
        folds=len(parts) - 1,
        kendall_tau=tau,
        baseline=0.0,
        standard_error=tau_error,
        notes=(_NOTE,),
    )
    if not rows.assigns.any():
        return found
    share, baseline, error = _share_right(rows.take(rows.assigns), values[rows.assigns], model)
    doubt = no_better_than_commonest("on examples that it has not seen", query.span)
    return replace(
        found,
        accuracy=share,
        baseline=baseline,
        standard_error=error,
        kendall_tau_standard_error=tau_error,
        _warnings=(doubt,) if share <= baseline < 1 else (),
    )


def _refitted(model: UtaModel, seen: TrainingSet) -> AdditiveFunction | None:
    """None if nothing can be learnt from what is left."""
    try:
        return model.refitted(seen) if seen.stated.has_margin.any() else None
    except InputError as error:
        if error.diagnostics[0].code != "nothing-to-fit":
            raise
        return None


def _kendall_tau(rows: Conditions, values: Floats) -> tuple[float | None, float | None]:
    """τ-b, and its standard error."""
    if not rows.strict.any():
        return None, None
    signs = signs_of(values)
    pairs = np.sqrt(rows.strict.sum() * max(np.count_nonzero(signs), 1))
    tau = float(signs @ rows.strict / pairs)
    residuals = signs * rows.strict - tau * (np.abs(signs) + rows.strict) / 2
    return tau, _standard_error(residuals, rows.points, pairs, skill=tau, widest=2.0)


def _share_right(rows: Conditions, values: Floats, model: UtaModel) -> tuple[float, float, float]:
    """The share of the examples that are placed rightly, its baseline and its standard error."""
    _, first, example = np.unique(rows.statement, return_index=True, return_inverse=True)
    is_right = np.bincount(example, broken(rows, values)) == 0
    classes = np.tile([0, model.training.thresholds], (len(first), 1))
    classes[example, rows.strict.astype(np.int64)] = rows.threshold + ~rows.strict
    share, baseline = float(is_right.mean()), commonest_share(classes)
    skill = (share - baseline) / (1 - baseline) if baseline < 1 else 0.0
    error = _standard_error(is_right - share, rows.points[first], len(first), skill, widest=1.0)
    return share, baseline, error


def _standard_error(
    residuals: Floats, points: Ints, count: float, skill: float, widest: float
) -> float:
    """Of a mean over rows that are correlated where they share a point (Fafchamps and Gubert).

    `widest` is the distance from a wrong row to a right one. One more row, at that distance,
    keeps a short run of luck from showing no error at all.
    """
    rows, places = np.nonzero(points != NONE)
    sums = np.bincount(points[rows, places], residuals[rows])
    shared = float(sums @ sums - residuals[rows] @ residuals[rows])
    variance = residuals @ residuals + max(shared, 0.0) + widest**2
    seen = len(np.unique(points[rows, places]))
    variance *= seen / max(seen - _LOST_FREEDOM, 1)
    overlap = 1 + (_OVERLAP - 1) * (1 - abs(np.clip(skill, -1, 1)))
    return float(min(np.sqrt(overlap * variance) / count, widest / 2))
