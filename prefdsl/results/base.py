"""What all answers share."""

import math
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote, Spec
from prefdsl.results.display import Displayable

_AS_THEY_ARE = frozenset({str, int, bool, type(None)})


@dataclass(frozen=True, slots=True)
class Outside:
    """One alternative's value on a criterion, and the range that it lies beyond."""

    name: str
    criterion: str
    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Excluded:
    """An alternative, and the `require` that it fails."""

    name: str
    file: str
    line: int
    text: str
    because: str | None = None


def excluded_from(spec: Spec) -> tuple[Excluded, ...] | None:
    names = spec.points.names
    found = (
        Excluded(names[each.alternative], each.span.file, each.span.line, each.text, each.because)
        for each in spec.exclusions
    )
    return tuple(found) or None


def values_outside(criteria: Sequence[Criterion], points: Points) -> tuple[Outside, ...] | None:
    """Of named points, row by row. A point that is given twice is listed once."""
    lows, highs = np.array([(each.low, each.high) for each in criteria]).T
    points = points.within(criteria)
    points = points.at_ends(points.values >= lows)
    values = points.values
    rows, columns = np.nonzero((values < lows) | (values > highs))
    shown = points.take(rows).as_typed(criteria).values
    typed, values = [each.as_typed for each in criteria], shown[np.arange(len(rows)), columns]
    cells = zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True)
    found = (
        Outside(points.names[row], typed[at].name, value, typed[at].low, typed[at].high)
        for row, at, value in cells
    )
    return tuple(dict.fromkeys(found)) or None


@dataclass(frozen=True, kw_only=True)
class Answer(Displayable):
    dropped: tuple[Quote, ...] | None = None
    """The statements that `conflicts = drop` set aside."""
    notes: tuple[str, ...] | None = None
    """Defaults that were chosen, and whatever else a reader needs to trust the answer."""
    outside: tuple[Outside, ...] | None = None
    """Values beyond an undeclared range, where the model had to extrapolate."""
    excluded: tuple[Excluded, ...] | None = None
    """The alternatives that a `require` knocks out."""
    on: str | None = None
    """The group or criterion that alone counts in this answer."""
    _warnings: tuple[Diagnostic, ...] = field(default=(), compare=False, repr=False)
    _origin: int | None = field(default=None, compare=False, repr=False)
    """The fingerprint of the model that gave it."""

    @property
    def settled(self) -> bool:
        """False if some part is unknown, as after a time limit."""
        return True

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """Signs that the model is not to be trusted. A run lists each once, with its errors."""
        return self._warnings

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = plain(self)
        return data


def plain(value: object) -> Any:
    """JSON data. Fields named with a leading `_` are left out, and so are optional ones at None."""
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.generic):
        return plain(value.item())
    if hasattr(value, "to_plain"):
        return value.to_plain()
    kind: Any = type(value)
    return {
        key: item if type(item) in _AS_THEY_ARE else plain(item)
        for name, key, is_required in _json_fields(kind)
        if (item := getattr(value, name)) is not None or is_required
    }


@cache
def _json_fields(kind: Any) -> list[tuple[str, str, bool]]:
    # A trailing underscore marks a name that Python reserves, such as `class`.
    return [
        (each.name, each.name.removesuffix("_"), each.default is MISSING)
        for each in fields(kind)
        if not each.name.startswith("_")
    ]
