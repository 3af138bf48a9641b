"""What a spec asks for: models, queries and expectations."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import Span


class Verdict(StrEnum):
    """What all the functions that a model admits say of two alternatives."""

    BETTER = ">"
    NOT_WORSE = ">="
    EQUAL = "~"
    NOT_BETTER = "<="
    WORSE = "<"
    OPEN = "?"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Shape:
    """The shape options of one criterion, its own over the model's. None is not given."""

    pieces: int | None = None
    knots: Literal["even", "quantile"] | tuple[float, ...] | None = None
    degree: int | None = None
    continuity: int | None = None


@dataclass(frozen=True, slots=True)
class ModelDeclaration:
    name: str
    kind: str
    span: Span
    shapes: tuple[Shape, ...] = ()
    """One for each criterion, if the kind takes shape options."""
    conflicts: Literal["refuse", "drop"] = "refuse"
    within: Fraction | None = None
    objective: Literal["predict", "error", "single_error", "gap"] = "predict"
    epsilon: float | None = None


@dataclass(frozen=True, eq=False)
class Query:
    """A `query` line, or an `expect` line under the kind "expect"."""

    kind: str
    model: str
    span: Span
    operands: Points | None = None
    """Every row is named, a profile by its values. Four rows stand for A - B against C - D."""
    weights: tuple[Fraction, ...] = ()
    """The vector of `admits`."""
    flags: frozenset[str] = frozenset()
    """Words after the query's name, such as `ranges` in `query fit ranges`."""
    skipped: tuple[tuple[str, str], ...] = ()
    """Pairs of alternatives, by their exact names, that `question` must not pick."""
    expected_verdict: Verdict | None = None
    expected_classes: tuple[int, int] | None = None
    """The lowest and highest class of `expect A in LOW..HIGH`."""
