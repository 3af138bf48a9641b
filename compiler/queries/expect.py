"""`expect`: a test of a verdict or of a class."""

from itertools import compress

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries import compare
from prefdsl.compiler.queries.parts import classes_over_parts
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Query, Verdict
from prefdsl.results.comparison import Expectation


def answer(model: SingleFunction | FunctionSet, query: Query) -> Expectation:
    assert query.operands is not None
    if query.expected_classes is not None:
        return _of_class(model, query.operands, *query.expected_classes)
    assert query.expected_verdict is not None
    return _of_verdict(model, query.operands, query.expected_verdict)


def _of_verdict(
    model: SingleFunction | FunctionSet, operands: Points, expected: Verdict
) -> Expectation:
    comparison = compare.comparison(model, operands)
    passed = comparison.verdict.meets(expected)
    return Expectation(
        text=f"{comparison.left} {expected} {comparison.right}",
        passed=passed if comparison.settled else None,
        comparison=comparison,
    )


def _of_class(
    model: SingleFunction | FunctionSet, point: Points, lowest: int, highest: int
) -> Expectation:
    """With several functions, all of them must put the point in the expected range."""
    classes = model.spec.classes
    text = f"{point.names[0]} in {model.spec.class_range(lowest, highest)}"
    if isinstance(model, SingleFunction):
        index = int(model.classes(point)[0])
        return Expectation(
            text=text,
            passed=lowest <= index <= highest,
            classes=(classes[index],),
            score=float(model.scores(point)[0]),
            thresholds=model.thresholds(),
        )
    table = classes_over_parts(model, point)
    outside = [index for index in range(len(classes)) if not lowest <= index <= highest]
    passed: bool | None = not table.possible[0, outside].any()
    if passed and table.unknown[0, outside].any():
        passed = None
    return Expectation(
        text=text, passed=passed, classes=tuple(compress(classes, table.possible[0].tolist()))
    )
