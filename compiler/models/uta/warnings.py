"""Signs that a fitted function is not to be trusted, whatever its objective."""

from collections.abc import Iterator

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.uta.agreement import commonest_share
from prefdsl.compiler.models.uta.directions import opposed_criteria
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.ir.statements import Form


def fit_warnings(
    training: TrainingSet, function: AdditiveFunction, scores: Floats, model: Span
) -> tuple[Diagnostic, ...]:
    """`scores` are those of all the spec's points."""
    opposed = map(_against_direction, opposed_criteria(training, function, scores[training.source]))
    if not training.classes:
        return tuple(opposed)
    return (*opposed, *_of_classes(training, function.cuts, scores, model))


def no_better_than_commonest(where: str, span: Span) -> Diagnostic:
    message = f"{where}, the fit does no better than always giving the commonest class"
    hint = (
        "check the criteria's directions and the order of the classes, or add a missing criterion"
    )
    return Diagnostic("no-better-than-commonest", message, span, hint, severity="warning")


def _against_direction(criterion: Criterion) -> Diagnostic:
    declared, other = criterion.direction, Direction(-criterion.direction)
    message = (
        f"the statements favour {'lower' if declared > 0 else 'higher'} values of "
        f"{criterion.name}, which is declared {declared.name.lower()}"
    )
    hint = f"declare it `{other.name.lower()}` or `free`, or check which way the statements run"
    if criterion.near:
        message = (
            f"the statements favour values of {criterion.name} far from its target, though it is "
            f"declared {criterion.nature}"
        )
        hint = "check the target and which way the statements run, or declare it `free`"
    return Diagnostic("against-direction", message, criterion.span, hint, severity="warning")


def _of_classes(
    training: TrainingSet, cuts: tuple[float, ...], scores: Floats, model: Span
) -> Iterator[Diagnostic]:
    statements = training.spec.statements
    is_example = statements.form == Form.ASSIGNMENT
    # A score within TIE of a threshold reaches it.
    stated, given = statements.classes[is_example], np.searchsorted(cuts, scores + TIE, "right")
    is_real = training.is_given.all(axis=1)
    edges = np.clip([0.0, *cuts, np.inf], 0.0, 1 + 3 * TIE)
    for index, name in enumerate(training.classes):
        if edges[index + 1] - edges[index] <= TIE:
            code, cause = "unreachable-class", f"no score falls in the class {name}"
        elif (stated == index).all(axis=1).any() and not (given[is_real] == index).any():
            code, cause = (
                "unused-class",
                f"no alternative gets the class {name}, not even its examples",
            )
        else:
            continue
        hint = "check its examples and the order of the classes, or merge it with a neighbour"
        yield Diagnostic(code, f"under this fit {cause}", model, hint, severity="warning")
    placed = given[statements.points[is_example, 0]]
    accuracy = np.mean((stated[:, 0] <= placed) & (placed <= stated[:, 1]))
    if accuracy < 1 and accuracy <= commonest_share(stated):
        yield no_better_than_commonest("on its own examples", model)
