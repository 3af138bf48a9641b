"""A spec from arrays and data frames, with no text."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from prefdsl.api.arguments import COLUMN, Kind, checked, wrong_call
from prefdsl.api.spec import Spec, with_sound_rules
from prefdsl.frontend.builder import SpecBuilder
from prefdsl.ir.criteria import Curvature, Direction

_MISSING = "error", "unknown"
_FURTHER_PARTS = {
    "direction": {"curvature", "range", "levels", "unit"},
    "near": {"range", "unit"},
    "categories": {"unit"},
}
"""A criterion has one of these three, and any of the parts that go with it."""


def _criteria(given: Any) -> dict[str, dict[str, Any]]:
    criteria = {}
    for name, value in dict(given).items():
        is_text = isinstance(value, str)
        parts = dict(
            zip(("direction", "curvature"), value.split(None, 1), strict=False)
            if is_text
            else value
        )
        parts = {key: part for key, part in parts.items() if part is not None}
        lists = {"range", "levels", "categories"} & {*parts}
        parts |= {key: list(COLUMN.convert(parts[key])) for key in lists}
        (main,) = {*parts} & {*_FURTHER_PARTS}
        if (
            str(parts.get("direction", "free")).upper() not in Direction.__members__
            or str(parts.get("curvature", "any")).upper() not in Curvature.__members__
            or not {*parts} <= {main, *_FURTHER_PARTS[main]}
            or {"range", "levels"} <= {*parts}
            or len(parts.get("range", (0, 1))) != 2
        ):
            raise ValueError
        criteria[str(name)] = parts
    return criteria


def _criterion_groups(given: Any) -> dict[str, list[object]]:
    groups = {str(name): list(COLUMN.convert(members)) for name, members in dict(given).items()}
    if not all(groups.values()):
        raise ValueError
    return groups


def _pairs(given: Any) -> np.ndarray[Any, Any]:
    pairs = given if isinstance(given, np.ndarray) else np.array(COLUMN.convert(given), object)
    if len(pairs) and (pairs.ndim not in (2, 3) or pairs.shape[1] != 2):
        raise ValueError
    return pairs


@checked(
    criteria=Kind(
        'a mapping from each name to "increasing", "decreasing" or "free", or to a mapping with'
        " that `direction` and a `curvature`, or `near`, or `categories`; a `range` (LOW, HIGH) or"
        " `levels`; and a `unit`",
        _criteria,
    ),
    alternatives=Kind("a table", lambda table: table),
    names=COLUMN,
    pairs=Kind("rows of two names, or of two rows of values; the better comes first", _pairs),
    relations=Kind(
        '">", ">=" or "~", or one of them for each pair',
        lambda value: value if isinstance(value, str) else COLUMN.convert(value),
    ),
    groups=COLUMN,
    ranks=COLUMN,
    classes=COLUMN,
    assigned=COLUMN,
    criterion_groups=Kind('a mapping such as {"cost": ["price", "upkeep"]}', _criterion_groups),
    rules=Kind(
        'lines such as "weight price = 40%"',
        lambda lines: [*map(str.strip, [lines] if isinstance(lines, str) else lines)],
    ),
    missing=Kind('"error" or "unknown"', lambda word: _MISSING[_MISSING.index(word)]),
    model=Kind('the kind of model, such as "uta"', str),
    options=Kind(
        'a mapping such as {"pieces": 3, "price.degree": 2}',
        lambda given: {str(key): value for key, value in dict(given).items() if value is not None},
    ),
)
def from_arrays(
    criteria: Mapping[str, str | Mapping[str, Any]],
    alternatives: Any = None,
    *,
    names: Any = None,
    pairs: Any = (),
    relations: Any = ">",
    groups: Any = None,
    ranks: Any = None,
    classes: Sequence[object] = (),
    assigned: Any = None,
    criterion_groups: Mapping[str, Sequence[str]] | None = None,
    rules: str | Sequence[str] = (),
    missing: str = "error",
    model: str = "uta",
    options: Mapping[str, Any] | None = None,
) -> Spec:
    """A spec with one model and no queries. It is checked as text is, and raises InputError.

    `names`, `ranks` (lowest first) and `assigned` have an entry for each alternative, and
    `relations` and `groups` one for each of `pairs`. Rows with no names are called 0, 1, 2, ….
    """
    builder = SpecBuilder(_criteria(criteria))
    builder.add_groups(criterion_groups or {})
    builder.add_rules(rules)
    if alternatives is not None:
        is_unknown = missing == "unknown"
        builder.add_alternatives(alternatives, names, ranks, assigned, gaps_are_unknown=is_unknown)
    elif not (names is ranks is assigned is None):
        message = "`names`, `ranks` and `assigned` speak of alternatives, and there are none"
        raise wrong_call(message, "give `alternatives` too")
    if len(classes):
        builder.add_classes(classes)
    if len(pairs):
        if pairs.ndim == 3 and pairs.shape[2] != len(criteria):
            message = f"each side of `pairs` needs {len(criteria)} values, not {pairs.shape[2]}"
            raise wrong_call(message, f"give them in this order: {', '.join(criteria)}")
        builder.add_pairs(pairs, relations, groups)
    elif groups is not None and len(groups):
        raise wrong_call("`groups` says whose the pairs are, and there are none", "give `pairs`")
    builder.add_model(model, options or {})
    return with_sound_rules(Spec(builder.check()))
