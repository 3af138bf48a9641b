"""Numbers as a spec spells them: a decimal point, no grouping, and a size within the limits."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.lark_parser import terminal
from prefdsl.frontend.names import fold, shown
from prefdsl.ir import limits
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import shortest

_DIGITS_IN_A_FLOAT = 15
_WITHOUT_NUMERALS = str.maketrans("", "", "0123456789+-.eE ")
_LONG_EXPONENT = re.compile(r"e[+-]?[0-9]{3}")


def is_number(text: str) -> bool:
    return terminal("NUMBER").fullmatch(text) is not None


def within_limits(text: str) -> bool:
    mantissa, _, exponent = text.lower().partition("e")
    if len(text) > limits.NUMBER_LENGTH or len(exponent) > 6:
        return False
    is_zero = not mantissa.strip("+-.0")
    return is_zero or limits.SMALLEST_NUMBER <= abs(float(text)) <= limits.LARGEST_NUMBER


def all_within_limits(values: Floats) -> bool:
    sizes = np.abs(values[values != 0])
    return bool(np.all((sizes >= limits.SMALLEST_NUMBER) & (sizes <= limits.LARGEST_NUMBER)))


def beyond_limits(text: str, span: Span) -> Diagnostic:
    hint = (
        f"a number is 0 or between {limits.SMALLEST_NUMBER:g} and {limits.LARGEST_NUMBER:g} "
        f"in size, in at most {limits.NUMBER_LENGTH} characters; change the unit"
    )
    return Diagnostic("number-size", f"{shown(text)} is too large, small or long", span, hint)


def exact_number(text: str, span: Span) -> Fraction:
    if not is_number(text):
        hint = "write digits, with a decimal point if need be"
        raise InputError(Diagnostic("not-a-number", f"{shown(text)} is not a number", span, hint))
    if not within_limits(text):
        raise InputError(beyond_limits(text, span))
    return Fraction(Decimal(text))


def plain_numbers(texts: Sequence[str]) -> Floats | None:
    """The quick, usual case: the values, if all are surely plain numbers within the limits."""
    joined = " ".join(texts)
    if joined.translate(_WITHOUT_NUMERALS) or _LONG_EXPONENT.search(joined.lower()):
        return None
    if max(map(len, texts), default=0) > limits.NUMBER_LENGTH:
        return None
    try:
        values = np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        return None
    return values + 0.0 if all_within_limits(values) else None  # Adding 0 turns -0 into 0.


def spellings(texts: Sequence[str], values: Floats) -> dict[int, str]:
    """The texts, by position, that say more than the shortest decimal of their float does."""
    if max(map(len, texts), default=0) <= _DIGITS_IN_A_FLOAT:
        return {}
    return {
        index: text.strip()
        for index, (text, short) in enumerate(zip(texts, map(repr, values.tolist()), strict=True))
        if text != short and Decimal(text) != Decimal(short)
    }


def number_text(value: float) -> str:
    return "" if math.isnan(value) else shortest(value)


class ValueKey(NamedTuple):
    """Equal for cells that are surely the same, such as 11 and 11.0. Numbers sort first."""

    is_text: bool
    value: Decimal | str
    spelling: str = ""
    """Kept where it may tell two labels apart: 007 and 7, or 1.10 and 1.1."""

    @property
    def loose(self) -> tuple[bool, Decimal | str]:
        return self.is_text, self.value


def value_key(text: str) -> ValueKey:
    number = text.strip()
    if re.fullmatch(r"-?[0-9]+,([0-9]{1,2}|[0-9]{4,})", number):
        number = number.replace(",", ".")
    if not (is_number(number) and within_limits(number)):
        return ValueKey(True, fold(text))
    is_plain_whole = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.0*)?", number)
    return ValueKey(False, Decimal(number), "" if is_plain_whole else number)
