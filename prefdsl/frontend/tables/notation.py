"""Numbers as spreadsheets show them: decimal commas, thousands separators, currency and % signs.

`1,234` is read only when the table's other cells show what its mark means.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

_TIDY = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_TIDY |= {ord(plain) + 0xFEE0: plain for plain in "0123456789+-.,%"}  # full-width forms
_NEGATIVE = re.compile(r"\(([^-+()]+)\)|([^-+()]+)-")
"""As accountants write it."""
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_UNGROUPED = re.compile(r"[+-]?(?=[.,]?[0-9])[0-9]*+([.,]?)[0-9]*+(?:[eE][+-]?[0-9]++)?")
_GROUPED = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?P<group>[.,' ])(?:[0-9]{2,3}(?P=group))*[0-9]{3}"
    r"(?:(?!(?P=group))(?P<mark>[.,])[0-9]*)?"
)
_INDIAN_OR_THOUSANDS = re.compile(r"[+-]?[0-9]+(?:,[0-9]{2})*(?:\D[0-9]{3})+(?:[.,][0-9]*)?")
_WHOLE_OR_THOUSANDS = re.compile(r" *[+-]?(?:[0-9]{1,3}|[1-9][0-9]?\.[0-9]{3}) *")
_AMOUNT = r"[-+]?[0-9](?:[-0-9.,' ]*[0-9])?"
_MEASURE = re.compile(rf'{_AMOUNT} ?([^\W\d]\S{{0,11}}|°\w?|")|([A-Z]{{3}}) ?{_AMOUNT}')
OTHER_MARK = {".": ",", ",": "."}


class Reading(NamedTuple):
    plain: str
    """With a decimal point and nothing else; an ambiguous mark is taken as the decimal one."""
    decimal: str = ""
    grouping: str = ""
    ambiguous: str = ""
    sign: str = ""
    """A currency sign, or the percent sign."""

    def under(self, decimal_mark: str) -> str:
        return self.plain.replace(".", "") if self.ambiguous != decimal_mark else self.plain


def read_number(text: str, unit: str = "") -> Reading | None:
    """The number may have a currency or percent sign, or else the given unit."""
    text = text.translate(_TIDY).strip()
    if unit and not _is_sign(unit) and (measured := _with_unit(unit).fullmatch(text)):
        text = measured[1] or measured[2]
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2]).strip()
    signs = [c for c in {*text[:2], *text[-1:]} if _is_sign(c)]
    sign = signs[0] if len(signs) == 1 else ""
    if sign:
        text = re.sub(rf"^([+-]?) *{re.escape(sign)} *| *{re.escape(sign)}$", r"\1", text, count=1)
    plain = text.replace(",", ".")
    if match := _EITHER.fullmatch(text):
        return Reading(plain, ambiguous=match[1], sign=sign)
    if match := _UNGROUPED.fullmatch(text):
        return Reading(plain, decimal=match[1], sign=sign)
    if (match := _GROUPED.fullmatch(text)) and _INDIAN_OR_THOUSANDS.fullmatch(text):
        plain = text.replace(match["group"], "").replace(",", ".")
        return Reading(plain, match["mark"] or "", match["group"], sign=sign)
    return None


def _is_sign(text: str) -> bool:
    return text == "%" or (len(text) == 1 and unicodedata.category(text) == "Sc")


def unit_of(text: str) -> str:
    """What stands with the number in `8GB` or `EUR 5`; empty if the text is no such thing."""
    match = _MEASURE.fullmatch(text.translate(_TIDY))
    return (match[1] or match[2]) if match else ""


@lru_cache
def _with_unit(unit: str) -> re.Pattern[str]:
    """`8GB`, `EUR 5`, and `1 day` under `days`."""
    stem = re.fullmatch(r"([^\W\d]{3,}?)s?", unit)
    name = f"{stem[1]}s?" if stem else re.escape(unit)
    return re.compile(rf"(.*[0-9]) ?{name}|{name} ?([-+]?[0-9].*)", re.IGNORECASE)


def seem_thousands(texts: Collection[str]) -> bool:
    """The points are hardly decimal in 950, 1.234 or in 100, 80.000. In 100, 87.375 they are."""
    if "." not in "".join(texts) or not all(map(_WHOLE_OR_THOUSANDS.fullmatch, texts)):
        return False
    pointed = [text.strip() for text in texts if "." in text]
    whole = [size for text in texts if "." not in text and (size := abs(int(text)))]
    if max(whole, default=0) < 100:
        return False
    sizes = [abs(float(text)) for text in pointed]
    decimals, thousands = whole + sizes, whole + [1000 * size for size in sizes]
    # What writes a bare 100 pads no decimal with zeros.
    is_padded = any(text.endswith("0") for text in pointed)
    return is_padded or max(thousands) / min(thousands) < max(decimals) / min(decimals)


def decimal_mark(mark: str, readings: Iterable[Reading]) -> str | None:
    """The decimal mark to read an ambiguous `mark` by; "" if nothing speaks of it, None if unclear.

    A decimal point elsewhere does not make `1,234` a thousand: hands mix their marks.
    """
    uses = {(reading.decimal, reading.grouping) for reading in readings}
    decimals = {decimal for decimal, _ in uses}
    groupings = {grouping for _, grouping in uses}
    if mark in decimals:
        return None if mark in groupings else mark
    if mark in groupings:
        return OTHER_MARK[mark]
    if OTHER_MARK[mark] in groupings:
        return mark
    return None if OTHER_MARK[mark] in decimals else ""
