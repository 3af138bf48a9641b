"""The options of models. A new one is an entry in OPTIONS, and its model reads it by name."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from prefdsl.ir import limits

SHAPE_OPTIONS = ("pieces", "knots", "degree", "continuity")
"""These can be given for each criterion, and are read from its `Shape`."""


class OptionKind(NamedTuple):
    summary: str
    words: tuple[str, ...] = ()
    numbers: str = ""
    """The numbers that it takes, in words."""
    accepts: Callable[[Fraction], bool] = lambda _: False
    convert: Callable[[Fraction], object] = int
    takes_list: bool = False
    default: object = None
    kinds: tuple[str, ...] = ()
    """The model kinds that take it, besides those that list it in the catalog."""


def _whole(summary: str, low: int, high: int) -> OptionKind:
    numbers = f"a whole number from {low} to {high:,}"
    return OptionKind(summary, (), numbers, lambda n: n.denominator == 1 and low <= n <= high)


OPTIONS = {
    "conflicts": OptionKind(
        "what to do when statements contradict", ("refuse", "drop"), default="refuse"
    ),
    "within": OptionKind(
        "how far criteria may be rescaled against each other",
        numbers="a number of at least 1",
        accepts=lambda number: number >= 1,
        convert=Fraction,
        kinds=("rescale",),
    ),
    "pieces": _whole("the pieces of each marginal", 1, limits.PIECES),
    "knots": OptionKind("where the pieces meet", ("even", "quantile"), takes_list=True),
    "degree": _whole("the degree of each piece", 1, limits.DEGREE),
    "continuity": _whole("the highest derivative that is continuous", 0, limits.DEGREE - 1),
    "objective": OptionKind(
        "what the fit optimises",
        ("predict", "error", "single_error", "gap"),
        default="predict",
        kinds=("uta",),
    ),
    "epsilon": OptionKind(
        "the gap that a strict statement asks for",
        numbers="a number above 0 and at most 1",
        accepts=lambda number: 0 < number <= 1,
        convert=float,
        kinds=("uta",),
    ),
}
