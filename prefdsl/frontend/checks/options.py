"""The values of model options, each checked by itself. A new option is an entry in OPTIONS."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from lark import Token

from prefdsl.frontend.names import closest, read_name
from prefdsl.frontend.numerals import exact_number, is_number
from prefdsl.frontend.syntax import Line, Option
from prefdsl.ir import limits
from prefdsl.ir.wording import either


class OptionKind(NamedTuple):
    summary: str
    words: tuple[str, ...] = ()
    numbers: str = ""
    """The numbers that it takes, in words."""
    accepts: Callable[[Fraction], bool] = lambda _: False
    convert: Callable[[Fraction], object] = int
    takes_list: bool = False


def _whole(summary: str, low: int, high: int) -> OptionKind:
    numbers = f"a whole number from {low} to {high:,}"
    return OptionKind(summary, (), numbers, lambda n: n.denominator == 1 and low <= n <= high)


OPTIONS = {
    "conflicts": OptionKind("what to do when statements contradict", ("refuse", "drop")),
    "within": OptionKind(
        "how far criteria may be rescaled against each other",
        numbers="a number of at least 1",
        accepts=lambda number: number >= 1,
        convert=Fraction,
    ),
    "pieces": _whole("the pieces of each marginal", 1, limits.PIECES),
    "knots": OptionKind("where the pieces meet", ("even", "quantile"), takes_list=True),
    "degree": _whole("the degree of each piece", 1, limits.DEGREE),
    "continuity": _whole("the highest derivative that is continuous", 0, limits.DEGREE - 1),
    "objective": OptionKind("what the fit optimises", ("predict", "error", "single_error", "gap")),
    "epsilon": OptionKind(
        "the gap that a strict statement asks for",
        numbers="a number above 0 and at most 1",
        accepts=lambda number: 0 < number <= 1,
        convert=float,
    ),
}


def option_value(line: Line[object], name: str, option: Option) -> object:
    kind, value = OPTIONS[name], option.value
    if isinstance(value, Token):
        word = read_name(value).lower()
        if word in kind.words:
            return word
        if is_number(value) and kind.accepts(number := exact_number(value, line.at(value))):
            return kind.convert(number)
        place, guess = value, closest(word, kind.words)
    elif kind.takes_list:
        return tuple(float(exact_number(item, line.at(item))) for item in value)
    else:
        place, guess = option.name, None
    forms = [f"`{word}`" for word in kind.words]
    forms += [kind.numbers] * bool(kind.numbers) + ["a list of numbers"] * kind.takes_list
    hint = f"did you mean `{guess}`?" if guess else f"it sets {kind.summary}"
    raise line.error(place, "option-value", f"`{name}` must be {either(forms)}", hint)
