"""Policy: rules on weights and trade-offs, and the alternatives that a `require` knocks out."""

import operator
from dataclasses import dataclass
from fractions import Fraction

from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.statements import NONE, Relation

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, slots=True)
class Term:
    """A multiple of the summed weight of some criteria, all of which have a direction."""

    factor: Fraction
    criteria: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    """`left` against `right`. A range is two rules, and a chain one for each link.

    A share is a term over all the criteria: `weight price = 40%` is 1·price ~ 0.4·all.
    """

    left: Term
    relation: Relation
    right: Term
    span: Span
    text: str
    """As it is quoted, such as `weight quality in 30%..40%`."""
    per_unit: bool = False
    """A trade-off: each term is so many units of one linear criterion, and not its weight."""
    because: str | None = None
    group: int = NONE
    """Index into `Spec.groups`, for one person's rule."""
    straightens: tuple[int, ...] = ()
    """The criteria of a trade-off that are not declared `linear`, and are so for its sake."""


@dataclass(frozen=True, slots=True)
class Bound:
    """A condition of a `require` on a criterion, which a proposed value must meet."""

    criterion: int
    sign: str
    value: float
    """As it is typed, or the index of a level."""
    span: Span
    text: str

    def allows(self, values: Floats) -> Bools:
        allowed: Bools = COMPARISONS[self.sign](values, self.value)
        return allowed


@dataclass(frozen=True, slots=True)
class Exclusion:
    """An alternative and the first `require` that it fails."""

    alternative: int
    span: Span
    text: str
    because: str | None = None
