"""Any answer shown from its JSON form, so that a new query needs no renderer of its own."""

from typing import Any

from prefdsl.render.blocks import Block, Cell, Columns, Sentence, Table, cell_text
from prefdsl.results.base import Answer

_SHARED_FIELDS = ("dropped", "notes", "outside", "excluded", "on")


def generic_blocks(answer: Answer) -> list[Block]:
    blocks: list[Block] = []
    for name, value in own_fields(answer).items():
        title = name.replace("_", " ").capitalize()
        if value and isinstance(value, dict):
            rows = [(key, as_cell(item)) for key, item in value.items()]
            blocks += [Sentence(f"{title}:"), Table((), rows)]
        elif is_records(value):
            blocks += [Sentence(f"{title}:"), Table.of(_record_columns(value))]
        else:
            blocks.append(Sentence(f"{title}: {cell_text(as_cell(value)) or 'none'}"))
    return blocks


def generic_columns(answer: Answer) -> Columns:
    """The answer's list of records if it has one, and else one row of its fields."""
    fields = own_fields(answer)
    return _record_columns(next(filter(is_records, fields.values()), [fields]))


def own_fields(answer: Answer) -> dict[str, Any]:
    return {name: value for name, value in answer.to_dict().items() if name not in _SHARED_FIELDS}


def is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _record_columns(records: list[dict[str, Any]]) -> Columns:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [as_cell(record.get(name)) for record in records] for name in names}


def as_cell(value: Any) -> Cell:
    if isinstance(value, list):
        return ", ".join(cell_text(as_cell(item)) for item in value)
    if isinstance(value, dict):
        return ", ".join(f"{key} = {cell_text(as_cell(item))}" for key, item in value.items())
    cell: Cell = value
    return cell
