"""What a spec asks for: models, queries and expectations."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any, Literal

from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.options import OPTIONS, SHAPE_OPTIONS
from prefdsl.ir.points import Points


class Verdict(StrEnum):
    """What all the functions that a model admits say of two alternatives."""

    BETTER = ">"
    NOT_WORSE = ">="
    EQUAL = "~"
    NOT_BETTER = "<="
    WORSE = "<"
    OPEN = "?"
    UNKNOWN = "unknown"

    def meets(self, expected: "Verdict") -> bool:
        """An `expect` of a weak verdict passes on either of its two cases too."""
        cases = {
            Verdict.NOT_WORSE: (Verdict.BETTER, Verdict.EQUAL),
            Verdict.NOT_BETTER: (Verdict.WORSE, Verdict.EQUAL),
        }
        return self in (expected, *cases.get(expected, ()))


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
    options: Mapping[str, object] = field(default_factory=dict, hash=False)
    """The other options that are given."""

    def __getattr__(self, option: str) -> Any:
        """Each option is an attribute, such as `conflicts`, at its default if it is not given."""
        if option not in OPTIONS or option in SHAPE_OPTIONS:
            raise AttributeError(option)
        return self.options.get(option, OPTIONS[option].default)

    def with_options(self, **changed: object) -> "ModelDeclaration":
        return replace(self, options={**self.options, **changed})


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
    expected_top: int | None = None
    """The K of `expect A in top K`, and 1 for `expect best A`."""
    on: CriterionSet | None = None
    """Only these criteria count. Profiles that name some criteria have a set without a name."""
    criteria: tuple[int, ...] = ()
    """The two of `tradeoff`."""
    is_part: bool = False
    """It asks for one person's part in an answer across the people."""
