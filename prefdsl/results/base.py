"""What all answers share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from prefdsl.ir.spec import Quote
from prefdsl.results.display import Displayable


@dataclass(frozen=True, kw_only=True)
class Answer(Displayable):
    dropped: tuple[Quote, ...] | None = None
    """The statements that `conflicts = drop` set aside."""
    notes: tuple[str, ...] | None = None
    """Defaults that were chosen, and whatever else a reader needs to trust the answer."""

    @property
    def settled(self) -> bool:
        """False if some part is unknown, as after a time limit."""
        return True

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = plain(self)
        return data


def plain(value: object) -> Any:
    """JSON data. Fields that are None, or named with a leading `_`, are left out."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if hasattr(value, "to_plain"):
        return value.to_plain()
    if is_dataclass(value):
        # A trailing underscore marks a name that Python reserves, such as `class`.
        return {
            field.name.removesuffix("_"): plain(item)
            for field in fields(value)
            if not field.name.startswith("_") and (item := getattr(value, field.name)) is not None
        }
    raise TypeError(f"no JSON form for {type(value).__name__}")
