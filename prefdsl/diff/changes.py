"""One difference between two versions of a spec."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar

from prefdsl.ir.spec import Quote
from prefdsl.render.blocks import Cell

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Change:
    subject: str
    """Such as "statement" or "value" among inputs, and "verdict" or "rank" among conclusions."""
    name: str
    old: Cell
    new: Cell
    """One of the two is None where something was added or removed."""
    query: str | None = None
    """Given for a conclusion, with its model and its line in the new version."""
    model: str | None = None
    line: int | None = None
    group: str | None = None
    statements: tuple[Quote, ...] | None = None
    statement_count: int | None = None
    """For a value: the older statements that speak of it, the first few and how many in all."""

    @property
    def change(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    def to_dict(self) -> dict[str, Any]:
        data = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.statements:
            data["statements"] = [
                {key: part for key, part in asdict(quote).items() if part is not None}
                for quote in self.statements
            ]
        given = {
            key: item for key, item in data.items() if item is not None or key in ("old", "new")
        }
        return {
            "section": "conclusions" if self.query else "inputs",
            "change": self.change,
            **given,
        }


def side_by_side(
    old: Mapping[Key, Value], new: Mapping[Key, Value]
) -> Iterator[tuple[Key, Value | None, Value | None]]:
    """Each key of either, with its old and its new value."""
    for key in {**old, **new}:
        yield key, old.get(key), new.get(key)
