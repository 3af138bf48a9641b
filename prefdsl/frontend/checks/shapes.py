"""Shape options, checked against each other and against each criterion's range."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from prefdsl.frontend.names import shown, write_name
from prefdsl.frontend.syntax import Line, Option
from prefdsl.ir import limits
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.requests import Shape
from prefdsl.ir.wording import counted


class Given(NamedTuple):
    option: Option
    value: Any


Options = dict[str, Given]


def shapes_of(
    line: Line[object], criteria: Sequence[Criterion], shared: Options, own: Sequence[Options]
) -> tuple[Shape, ...]:
    if "knots" in shared and isinstance(shared["knots"].value, tuple) and len(criteria) > 1:
        hint = f"name the criterion: {write_name(criteria[0].name)}.knots = [...]"
        message = "a list of knots belongs to one criterion"
        raise line.error(shared["knots"].option.name, "option-value", message, hint)
    if "continuity" in shared:
        degrees = [(shared | given)["degree"].value for given in own if "degree" in shared | given]
        _check_continuity(line, shared["continuity"], max(degrees, default=1))
    shapes = tuple(_shape(line, *pair, shared) for pair in zip(criteria, own, strict=True))
    size = sum((shape.pieces or 1) * (shape.degree or 1) for shape in shapes)
    if size > limits.COEFFICIENTS:
        message = f"this shape has {size:,} coefficients; the limit is {limits.COEFFICIENTS:,}"
        raise line.error(None, "too-large", message, "use fewer pieces or a lower degree")
    return shapes


def _shape(line: Line[object], criterion: Criterion, own: Options, shared: Options) -> Shape:
    given = shared | own
    shape = Shape(**{name: value for name, (_, value) in given.items()})
    degree = shape.degree or 1
    if "continuity" in own:
        _check_continuity(line, own["continuity"], degree)
    elif shape.continuity is not None:
        shape = replace(shape, continuity=min(shape.continuity, degree - 1))
    if isinstance(shape.knots, tuple):
        _check_knots(line, criterion.as_typed, given["knots"])
        pieces = len(shape.knots) + 1
        same_level = own if "knots" in own else shared
        if "pieces" in (own | same_level) and shape.pieces != pieces:
            message = f"the knots make {counted(pieces, 'piece')}, not {shape.pieces}"
            raise line.error(
                given["pieces"].option.name, "option-value", message, "remove `pieces`"
            )
        knots = shape.knots
        if criterion.near:  # They are typed as values, and the marginal is one of the distance.
            knots = tuple(sorted({abs(float(criterion.near.offset(knot))) for knot in knots}))
        shape = replace(shape, knots=knots, pieces=len(knots) + 1)
    return shape


def _check_continuity(line: Line[object], continuity: Given, degree: int) -> None:
    if continuity.value >= degree:
        message = f"`continuity` must be below the degree, which is {degree}"
        hint = f"lower it to {degree - 1}, or raise `degree`"
        raise line.error(continuity.option.name, "option-value", message, hint)


def _check_knots(line: Line[object], criterion: Criterion, knots: Given) -> None:
    if len(knots.value) >= limits.PIECES:
        message = f"these knots make more than {limits.PIECES:,} pieces"
        raise line.error(knots.option.name, "too-large", message, "list fewer")
    ends = (criterion.low, criterion.high) if criterion.declared_range else (-math.inf, math.inf)
    if any(a >= b for a, b in pairwise([ends[0], *knots.value, ends[1]])):
        inside = f", strictly inside {criterion.show_range()}" * criterion.declared_range
        message = f"the knots of {shown(criterion.name)} must rise{inside}"
        hint = "list the inner knots only, lowest first"
        raise line.error(knots.option.name, "option-value", message, hint)
