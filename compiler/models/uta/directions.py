"""Criteria whose declared direction the statements oppose.

A fit cannot show that, since it must keep the direction. So the statements are regressed on the
criteria's ranks by ordinary least squares, with no constraint, and each coefficient gets a
one-sided t-test. A few statements prove nothing that way; they count if every one is opposed.
"""

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.uta.agreement import broken, row_values
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Criterion

_STANDARD_ERRORS = 2.75
_LEAST_EFFECT = 0.25
"""As a share of the mean coefficient's size. Curvature alone can make a small one significant."""
_LITTLE_WEIGHT = 0.5
"""As a share of an equal weight."""
_FEW_POINTS = 40
_MOST_RANKS = 200
_RIDGE = 1e-9


def opposed_criteria(
    training: TrainingSet, function: AdditiveFunction, scores: Floats
) -> list[Criterion]:
    """`scores` are those of the judged points."""
    criteria, stated = training.spec.criteria, training.stated
    # Where the fit meets every statement, a criterion that it has a use for is above suspicion.
    is_suspect = np.array(list(function.weights().values())) < _LITTLE_WEIGHT / len(criteria)
    misses = broken(stated, row_values(stated, scores, function.cuts)).any()
    is_suspect |= misses
    if not (is_suspect.any() and len(stated)):
        return []
    directions = np.array([each.direction for each in criteria])
    points = training.spec.points.take(training.source)
    values = points.values / 2 + (points if points.upper is None else points.upper).values / 2
    ranks = _ranks(training, values)
    free = ranks[:, [each.is_ordered and not each.direction for each in criteria]]
    categories = [
        values[:, [column]] == np.unique(values[:, column])[1:]
        for column, each in enumerate(criteria)
        if not each.is_ordered
    ]
    features = np.hstack([ranks * directions, free, free**2, *categories])
    is_opposed = _negative_effects(training, features)[: len(criteria)]
    if misses and len(scores) <= _FEW_POINTS:
        pairs = _ordered_pairs(training)
        leads, is_missed = pairs.over(values * directions / 4), row_values(pairs, scores, ()) <= TIE
        if training.has_rules:
            # A rule explains the miss of any pair that has something in its favour.
            is_missed &= (leads <= 0).all(axis=1)
        is_opposed |= (leads <= 0).all(axis=0) & (leads[is_missed] < 0).any(axis=0)
    return [criteria[column] for column in np.flatnonzero(is_suspect & is_opposed)]


def _ranks(training: TrainingSet, values: Floats) -> Floats:
    """Of each value in its column, from 0 to 1."""
    samples = (each[:: len(each) // _MOST_RANKS + 1] for each in training.population)
    return np.column_stack(
        [
            (each.searchsorted(own) + each.searchsorted(own, "right")) / (2 * len(each))
            for each, own in zip(samples, values.T, strict=True)
        ]
    )


def _ordered_pairs(training: TrainingSet) -> Conditions:
    """Every strict comparison: those stated, those of a ranking, and those across a threshold."""
    others, count = training.others, len(training.source)
    reach = min(count, np.bincount(training.chains.chain).max(initial=0))
    pairs = training.chains.pairs(np.arange(count), reach) + others.take(~others.assigns)
    if not training.thresholds:
        return pairs.take(pairs.strict)
    reached, below = (
        others.take(others.assigns & side) for side in (~others.strict, others.strict)
    )
    upper, lower = np.nonzero(reached.threshold[:, None] >= below.threshold)
    across = Conditions.of_pairs(reached.points[upper, 0], below.points[lower, 0])
    return pairs.take(pairs.strict) + across


def _negative_effects(training: TrainingSet, features: Floats) -> Bools:
    design, target, means = _regression(training, features)
    width, used = design.shape[1], int(design.any(axis=0).sum())
    freedom = len(target) - means - used
    if freedom < 2:
        return np.zeros(width, dtype=bool)
    inverse = np.linalg.inv(design.T @ design + _RIDGE * len(target) * np.eye(width))
    effects = inverse @ (target @ design)
    # Many statements about few points are no more evidence than the points are.
    variance = np.sum((target - design @ effects) ** 2) / min(freedom, len(features))
    # Student's quantile, by the first term of its series.
    quantile = _STANDARD_ERRORS * (1 + (_STANDARD_ERRORS**2 + 1) / (4 * freedom))
    doubts = quantile * np.sqrt(variance * np.diag(inverse))
    least = _LEAST_EFFECT * np.abs(effects).sum() / max(used, 1)
    return np.asarray(effects < -np.maximum(doubts, least))


def _regression(training: TrainingSet, features: Floats) -> tuple[Floats, Floats, int]:
    """The design, the target, and the number of means taken out of them.

    The target is a point's place in its ranking or among the classes, or 1 for a strict pair.
    """
    chains, others = training.chains, training.others
    level = chains.level
    middles = (level.searchsorted(level) + level.searchsorted(level, "right")) / 2
    places = -2 * middles / np.bincount(chains.chain)[chains.chain]
    parts = [_centred(np.column_stack([features[chains.point], places]), chains.chain)]
    if has_examples := bool(others.assigns.any()):
        parts.append(_of_examples(training, features))
    if len(pairs := others.take(~others.assigns & (others.strict | others.tie))):
        parts.append(np.column_stack([pairs.over(features), pairs.strict]) / np.sqrt(2))
    table = np.concatenate(parts)
    means = int(np.count_nonzero(np.bincount(chains.chain))) + has_examples
    return table[:, :-1], table[:, -1], means


def _of_examples(training: TrainingSet, features: Floats) -> Floats:
    examples = training.others.take(training.others.assigns)
    _, first, example = np.unique(examples.statement, return_index=True, return_inverse=True)
    # The lowest class plus the highest, less a constant: each bound that is stated moves one.
    bounds = np.where(
        examples.strict, examples.threshold - training.thresholds, examples.threshold + 1
    )
    classes = np.bincount(example, bounds, len(first)) / max(training.thresholds, 1)
    return _centred(np.column_stack([features[examples.points[first, 0]], classes]), 0 * first)


def _centred(table: Floats, group: Ints) -> Floats:
    """`group` ascends."""
    sizes = np.bincount(group)
    sizes = sizes[sizes > 0]
    means = np.add.reduceat(table, sizes.cumsum() - sizes) / sizes[:, None]
    return np.asarray(table - means.repeat(sizes, axis=0))
