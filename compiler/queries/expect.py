"""`expect`: a test of a verdict, of a class or of a place."""

from dataclasses import replace
from itertools import compress

import numpy as np

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries import compare
from prefdsl.compiler.queries.parts import classes_over_parts
from prefdsl.compiler.statements.operands import sides
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Spec
from prefdsl.results.comparison import Expectation


def answer(model: SingleFunction | FunctionSet, query: Query) -> Expectation:
    assert query.operands is not None
    blank = unsettled(model.spec, query)
    if query.expected_top is not None:
        return _of_place(model, query, blank, query.expected_top)
    if query.expected_classes is not None:
        spec = model.spec
        if query.operands.names[0] in (spec.points.names[e.alternative] for e in spec.exclusions):
            return replace(blank, passed=False, is_excluded=True)
        return _of_class(model, query.operands, blank, *query.expected_classes)
    assert query.expected_verdict is not None
    comparison = compare.comparison(model, query.operands)
    passed = comparison.verdict.meets(query.expected_verdict) if comparison.settled else None
    return replace(blank, passed=passed, comparison=comparison)


def unsettled(spec: Spec, query: Query) -> Expectation:
    """The test in words, without a result."""
    assert query.operands is not None
    name, top = query.operands.names[0], query.expected_top
    if top is not None:
        text = f"best {name}" if top == 1 else f"{name} in top {top}"
    elif query.expected_classes is not None:
        text = f"{name} in {spec.class_range(*query.expected_classes)}"
    else:
        text = f" {query.expected_verdict} ".join(sides(query.operands))
    on = f" on {query.on.name}" if query.on and query.on.name else ""
    return Expectation(text=text + on, passed=None)


def _of_place(
    model: SingleFunction | FunctionSet, query: Query, blank: Expectation, top: int
) -> Expectation:
    """Ties share the better rank."""
    from prefdsl.compiler.queries.standing import contest_of  # slow to import
    from prefdsl.compiler.queries.top_places import rivals_ousting

    contest, rank = contest_of(model, query), None
    if contest.is_excluded:
        return replace(blank, passed=False, is_excluded=True)
    if isinstance(model, SingleFunction):
        ranks = model.ranks(contest.points)
        rank = int(ranks[contest.row])
        ahead = np.argsort(ranks, kind="stable")[: rank - 1] if rank > top else None
    else:
        ahead = rivals_ousting(model, contest.points, contest.row, top)
    names = None if ahead is None else tuple(contest.points.names[row] for row in ahead.tolist())
    return replace(blank, passed=ahead is None, rank=rank, ahead=names)


def _of_class(
    model: SingleFunction | FunctionSet,
    point: Points,
    blank: Expectation,
    lowest: int,
    highest: int,
) -> Expectation:
    """With several functions, all of them must put the point in the expected range."""
    classes = model.spec.classes
    if isinstance(model, SingleFunction):
        index = int(model.classes(point)[0])
        return replace(
            blank,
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
    return replace(
        blank, passed=passed, classes=tuple(compress(classes, table.possible[0].tolist()))
    )
