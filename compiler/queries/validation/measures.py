"""From marks to hit rate, accuracy and Kendall's τ, each with its baseline and standard error."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.models.uta.agreement import commonest_share
from prefdsl.compiler.models.uta.warnings import no_better_than_commonest
from prefdsl.compiler.queries.validation.marks import Examples, Marks, Pairs, Record, Tasks
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
from prefdsl.results.fit import Accuracy

_LOST_FREEDOM = 3
"""Residuals about the estimate itself are too small, by about so many points."""
_OVERLAP = 2.0
"""Each fold trains on what the others score. On noise that doubles the variance of a linear fit."""
_ENOUGH_PEOPLE = 20
"""With so many, the spread between people gives the error, whatever one person's marks share."""


class Measure(NamedTuple):
    value: float
    baseline: float
    standard_error: float


def accuracy_of(marks: Marks, spec: Spec, asked_at: Span) -> Accuracy:
    """The leading measure is the hit rate, else the share of examples placed rightly, else τ."""
    pairs, examples, tasks = _stacked(marks.pairs), _stacked(marks.examples), _stacked(marks.tasks)
    pairs, is_folded = pairs if pairs and pairs.is_strict.any() else None, marks.folds > 0
    tau = _kendall_tau(pairs, is_folded) if pairs else None
    right = _share_right(examples, is_folded) if examples else None
    hits = _hit_rate(tasks, is_folded) if tasks else None
    lead, record = hits or right or tau, tasks or examples or pairs
    if lead is None or record is None:
        message = "there are too few strict statements to hold any out"
        hint = "rank or assign more alternatives"
        if spec.holdout is not None:
            message, hint = "no strict statement is held out", "widen the condition of `holdout`"
        raise InputError(Diagnostic("too-few-statements", message, asked_at, hint))
    likelihood = _log_likelihood(record, len(spec.classes))
    found = Accuracy(
        folds=marks.folds,
        baseline=lead.baseline,
        standard_error=lead.standard_error,
        kendall_tau=tau.value if tau else None,
        kendall_tau_standard_error=tau.standard_error if tau and tau is not lead else None,
        hit_rate=hits.value if hits else None,
        tasks=len(tasks.hit) if tasks else None,
        log_likelihood=likelihood.value if likelihood else None,
        log_likelihood_baseline=likelihood.baseline if likelihood else None,
        log_likelihood_standard_error=likelihood.standard_error if likelihood else None,
    )
    if not (right and examples):
        return found
    doubt = no_better_than_commonest("on examples that it has not seen", asked_at)
    return replace(
        found,
        accuracy=right.value,
        accuracy_baseline=right.baseline if hits else None,
        accuracy_standard_error=right.standard_error if hits else None,
        confusion=_confusion(examples, spec),
        _warnings=(doubt,) if right.value <= right.baseline < 1 else (),
    )


def _stacked(records: tuple[Record, ...]) -> Record | None:
    return type(records[0])(*map(np.concatenate, zip(*records, strict=True))) if records else None


def _kendall_tau(pairs: Pairs, is_folded: bool) -> Measure:
    """τ-b."""
    signs, strict = pairs.sign, pairs.is_strict
    count = np.sqrt(strict.sum() * max(np.count_nonzero(signs), 1))
    tau = float(signs @ strict / count)
    residuals = signs * strict - tau * (np.abs(signs) + strict) / 2
    error = _spread(residuals, pairs, widest=2.0) * _overlap(tau, is_folded) / count
    return Measure(tau, 0.0, min(float(error), 1.0))


def _share_right(examples: Examples, is_folded: bool) -> Measure:
    lowest, highest = examples.stated.T
    is_right = (lowest <= examples.placed) & (examples.placed <= highest)
    return _share(is_right.astype(float), commonest_share(examples.stated), examples, is_folded)


def _hit_rate(tasks: Tasks, is_folded: bool) -> Measure:
    return _share(tasks.hit, float(np.mean(1 / tasks.options)), tasks, is_folded)


def _share(right: Floats, baseline: float, record: Examples | Tasks, is_folded: bool) -> Measure:
    share = float(right.mean())
    skill = (share - baseline) / (1 - baseline) if baseline < 1 else 0.0
    error = _spread(right - share, record, widest=1.0) * _overlap(skill, is_folded) / len(right)
    return Measure(share, baseline, min(error, 0.5))


def _log_likelihood(record: Pairs | Examples | Tasks, classes: int) -> Measure | None:
    is_given = ~np.isnan(record.log_chance)
    if not is_given.any():
        return None
    baseline = np.log(0.5)
    if isinstance(record, Tasks):
        baseline = -np.log(record.options).mean()
    elif isinstance(record, Examples):
        baseline = np.log((1 + np.diff(record.stated)) / classes).mean()
    mean = float(record.log_chance[is_given].mean())
    spread = _spread(np.where(is_given, record.log_chance - mean, 0.0), record, widest=1.0)
    return Measure(mean, float(baseline), spread / int(is_given.sum()))


def _confusion(examples: Examples, spec: Spec) -> dict[str, dict[str, int]]:
    stated, row = np.unique(examples.stated, axis=0, return_inverse=True)
    counts = np.zeros((len(stated), len(spec.classes)), dtype=np.int64)
    np.add.at(counts, (row.ravel(), examples.placed), 1)
    return {
        spec.class_range(*ends): dict(zip(spec.classes, placed, strict=True))
        for ends, placed in zip(stated.tolist(), counts.tolist(), strict=True)
    }


def _spread(residuals: Floats, record: Pairs | Examples | Tasks, widest: float) -> float:
    """Of a sum over marks that are correlated where they share a point (Fafchamps and Gubert).

    `widest` is the distance from a wrong mark to a right one. One more mark, at that distance,
    keeps a short run of luck from showing no error at all.
    """
    people, person = np.unique(record.person, return_inverse=True)
    points = record.points if len(people) < _ENOUGH_PEOPLE else np.zeros((len(person), 1), int)
    rows, places = np.nonzero(points != NONE)
    seen, shared_by = np.unique(
        points[rows, places] * len(people) + person[rows], return_inverse=True
    )
    sums = np.bincount(shared_by, residuals[rows])
    shared = float(sums @ sums - residuals[rows] @ residuals[rows])
    variance = residuals @ residuals + max(shared, 0.0) + widest**2
    return float(np.sqrt(variance * len(seen) / max(len(seen) - _LOST_FREEDOM, 1)))


def _overlap(skill: float, is_folded: bool) -> float:
    """The factor by which the overlap of folds widens a standard error."""
    return float(np.sqrt(1 + is_folded * (_OVERLAP - 1) * (1 - min(abs(skill), 1))))
