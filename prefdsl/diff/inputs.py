"""Changed declarations, data, statements and queries."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict
from fractions import Fraction

from prefdsl.diff.changes import Change, side_by_side
from prefdsl.diff.identity import query_keys, query_text, statement_keys
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.options import OPTIONS
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
from prefdsl.ir.wording import shortest


def input_changes(old: Spec, new: Spec) -> Iterator[Change]:
    yield from _declarations("criterion", _criteria(old), _criteria(new))
    yield from _declarations("classes", _classes(old), _classes(new))
    yield from _data(old, new)
    yield from _statements(old, new)
    yield from _declarations("model", _models(old), _models(new))
    before, after = query_keys(old), query_keys(new)
    for index in _beyond(before, after):
        yield Change("query", "", query_text(old, old.queries[index]), None)
    for index in _beyond(after, before):
        yield Change("query", "", None, query_text(new, new.queries[index]))


def _declarations(subject: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Change]:
    for name, before, after in side_by_side(old, new):
        if before != after:
            yield Change(subject, name, before, after)


def _criteria(spec: Spec) -> dict[str, str]:
    return {criterion.name: _criterion_text(criterion) for criterion in spec.criteria}


def _criterion_text(criterion: Criterion) -> str:
    text = criterion.direction.name.lower()
    if criterion.levels:
        text += f" levels {' < '.join(criterion.levels)}"
    elif criterion.declared_range:
        text += f" in {criterion.show_range()}"
    return f'{text} unit "{criterion.unit}"' if criterion.unit else text


def _classes(spec: Spec) -> dict[str, str]:
    return {"": " < ".join(spec.classes)} if spec.classes else {}


def _models(spec: Spec) -> dict[str, str]:
    return {model.name: _model_text(spec, model) for model in spec.models}


def _model_text(spec: Spec, model: ModelDeclaration) -> str:
    options = {name: one for name, one in model.options.items() if one != OPTIONS[name].default}
    shapes = [asdict(shape) for shape in model.shapes]
    for option in shapes[0] if shapes else ():
        if len({shape[option] for shape in shapes}) == 1:
            options[option] = shapes[0][option]
        else:
            for criterion, shape in zip(spec.criteria, shapes, strict=True):
                options[f"{criterion.name}.{option}"] = shape[option]
    given = [
        f"{name} = {_option_text(value)}"
        for name, value in sorted(options.items())
        if value is not None
    ]
    return f"{model.kind}({', '.join(given)})" if given else model.kind


def _option_text(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_option_text, value))}]"
    return shortest(float(value)) if isinstance(value, Fraction | float) else str(value)


def _data(old: Spec, new: Spec) -> Iterator[Change]:
    rows = ({name: row for row, name in enumerate(spec.points.names)} for spec in (old, new))
    columns = (
        {one.name: column for column, one in enumerate(spec.criteria)} for spec in (old, new)
    )
    shared = [
        (name, before, after)
        for name, before, after in side_by_side(*columns)
        if before is not None and after is not None
    ]
    # Most rows are as they were, and floats tell that sooner than text does.
    floats_tell = old.points.spelled is None and new.points.spelled is None
    floats_tell &= all(old.criteria[a].levels == new.criteria[b].levels for _, a, b in shared)
    old_values = old.alternatives.values[:, [column for _, column, _ in shared]].tolist()
    new_values = new.alternatives.values[:, [column for _, _, column in shared]].tolist()
    for name, old_row, new_row in side_by_side(*rows):
        if old_row is None or new_row is None:
            yield Change("alternative", name, _profile(old, old_row), _profile(new, new_row))
            continue
        if floats_tell and old_values[old_row] == new_values[new_row]:
            continue
        for criterion, old_column, new_column in shared:
            before, after = _cell(old, old_row, old_column), _cell(new, new_row, new_column)
            if before != after:
                yield Change("value", f"{name}, {criterion}", before, after)


def _cell(spec: Spec, row: int, column: int) -> str:
    criterion = spec.criteria[column]
    if criterion.levels:
        return criterion.show(spec.points.values[row, column])
    return spec.points.decimal(row, column).removesuffix(".0")


def _profile(spec: Spec, row: int | None) -> str | None:
    if row is None:
        return None
    return f"({', '.join(_cell(spec, row, column) for column in range(len(spec.criteria)))})"


def _statements(old: Spec, new: Spec) -> Iterator[Change]:
    before, after = statement_keys(old), statement_keys(new)
    for spec, keys, others in ((old, before, after), (new, after, before)):
        for index in _beyond(keys, others):
            quote, owner = spec.quote(index), spec.statements.group[index]
            was, now = (quote.text, None) if spec is old else (None, quote.text)
            group = None if owner == NONE else spec.groups[owner]
            yield Change("statement", "", was, now, line=quote.line, group=group)


def _beyond(keys: Sequence[Hashable], others: Sequence[Hashable]) -> Iterator[int]:
    """The indices of the keys that the others do not match one for one."""
    unmatched = Counter(others)
    for index, key in enumerate(keys):
        unmatched[key] -= 1
        if unmatched[key] < 0:
            yield index
