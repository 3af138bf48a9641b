"""The shape and regularisation of a predictive fit, by cross-validation.

Taking whichever candidate validates best chases noise. So one candidate is presumed, and another
displaces it only by a lead that is large beside its own standard error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.models.uta.evidence import Evidence, scrambled
from prefdsl.compiler.models.uta.predict.hinge import MOST_FOR_NEWTON, hinge_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.ir.requests import Shape

FOLDS = 5
Form = tuple[int, int]
"""Pieces and degree."""
_LINE, _CURVE, _STEPS, _FINE_STEPS, _FINE_CURVE = (1, 1), (1, 2), (4, 1), (8, 1), (8, 2)
_MOST_PARAMETERS = 400
"""A step's work grows with the cube of this."""
_STRENGTHS = (10.0, 1.0, 0.1, 0.01)
_STANDARD_ERRORS = 1.5
_WORST_LOSS = 4.0
"""One wild statement must not decide the choice."""
_FEWEST_ROWS, _MOST_ROWS = 12, 5000
_POINTS_A_PIECE = 6

Shapes = tuple[Shape, ...]


@dataclass(frozen=True)
class Choice:
    shapes: Shapes
    strength: float
    obstacle: str = ""
    """Why there was no cross-validation, if there was none."""


def choose(evidence: Evidence, given: Shapes, settings: Settings) -> Choice:
    sample = _sample(evidence)
    forms = _forms(evidence, is_plentiful=5 * len(sample.source) < len(evidence.source))
    presumed = _completed(given, forms[0]), 1.0 if forms[0] in (_STEPS, _FINE_STEPS) else 0.1
    if len(evidence.stated) < _FEWEST_ROWS:
        return Choice(*presumed, "there are too few statements")
    if Space.of(sample, presumed[0]).size > MOST_FOR_NEWTON:
        return Choice(*presumed, "the model is too large")
    candidates = dict.fromkeys(_completed(given, form) for form in forms)
    losses: dict[tuple[Shapes, float], Floats] = {}
    for done, shapes in enumerate(candidates):
        settings.step("choosing a shape", done, len(candidates))
        held_out = _losses(Space.of(sample, shapes), settings)
        losses |= {(shapes, strength): loss for strength, loss in held_out.items()}

    def handicap(candidate: tuple[Shapes, float]) -> float:
        excess = losses[candidate] - losses[presumed]
        doubt = _STANDARD_ERRORS * np.sqrt(len(excess) * excess.var()) if len(excess) else 0.0
        return round(float(excess.sum() + doubt), 6)

    return Choice(*min([presumed, *losses], key=handicap))


def finer(given: Shapes) -> list[Shapes]:
    """Shapes to try in turn when the chosen one cannot reproduce the statements."""
    counts = (pieces for pieces in (2, 4, 8, 16) if pieces * len(given) <= _MOST_PARAMETERS)
    return list(dict.fromkeys(_completed(given, (pieces, 1)) for pieces in counts))


def _forms(evidence: Evidence, *, is_plentiful: bool) -> list[Form]:
    """The presumed form first. Classes tend to turn on cut-offs, and rankings on trade-offs."""
    sorts = 2 * evidence.stated.assigns.sum() > len(evidence.stated)
    forms = [_FINE_STEPS, _STEPS, _CURVE] if sorts else [_CURVE, _STEPS, _FINE_STEPS]
    forms += [(3, 2), _FINE_CURVE]
    most = max(len(evidence.source) // _POINTS_A_PIECE, 1)
    forms = [
        (pieces, degree)
        for pieces, degree in forms
        if pieces <= most and (pieces + degree - 1) * len(evidence.columns) <= _MOST_PARAMETERS
    ]
    if is_plentiful and _FINE_CURVE in forms:
        # A sample would favour a coarser form than all the evidence can carry.
        return [_FINE_STEPS, _FINE_CURVE] if sorts else [_FINE_CURVE, _FINE_STEPS]
    return [*forms, _LINE]


def _completed(given: Sequence[Shape], form: Form) -> Shapes:
    """The user's options stand. Given pieces or knots mean degree 1 unless they say otherwise."""
    pieces, degree = form
    return tuple(
        shape
        if shape.pieces or isinstance(shape.knots, tuple)
        else Shape(
            pieces,
            shape.knots or "quantile",
            shape.degree or max(degree, (shape.continuity or 0) + 1),
            shape.continuity,
        )
        for shape in given
    )


def _sample(evidence: Evidence) -> Evidence:
    """As much of the evidence as a choice needs, so that its cost stops growing."""
    count = len(evidence.source)
    order = np.argsort(scrambled(count))
    sample = evidence
    while len(sample.chains.spread(count * count)) + len(sample.others) > _MOST_ROWS:
        smaller = evidence.keeping(order < len(sample.source) * 2 // 3)
        if len(smaller.source) < 100 or len(smaller.stated) < 100:
            break
        sample = smaller
    return sample


def _losses(space: Space, settings: Settings) -> dict[float, Floats]:
    """For each strength, the loss of each row under a fit that has not seen one of its points."""
    whole = hinge_of(space)
    if not isinstance(whole.matrix, np.ndarray) and len(whole.matrix) <= _MOST_ROWS:
        whole = replace(whole, matrix=whole.matrix.dense())
    folds = space.evidence.folds(FOLDS)
    losses: dict[float, list[Floats]] = {strength: [] for strength in _STRENGTHS}
    first = None
    for fold in range(FOLDS):
        unseen = whole.conditions.touching(folds == fold)
        training, test = whole.take(~unseen), whole.take(unseen)
        x = first
        for strength in _STRENGTHS:
            x = training.fit(strength, settings, x)
            first = x if first is None else first
            losses[strength].append(np.minimum(test.shortfalls(x) ** 2, _WORST_LOSS))
    return {strength: np.concatenate(parts) for strength, parts in losses.items()}
