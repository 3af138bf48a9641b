"""Changed declarations, data, statements and queries."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from fractions import Fraction
from itertools import zip_longest

from prefdsl.diff.changes import Change, side_by_side
from prefdsl.diff.data import data_changes
from prefdsl.diff.identity import query_keys, query_text, rule_keys, statement_keys
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.options import OPTIONS
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.wording import shortest
from prefdsl.render.quotes import rule_quotes


def input_changes(old: Spec, new: Spec) -> Iterator[Change]:
    yield from _declarations("title", _title(old), _title(new))
    yield from _declarations("criterion", _criteria(old), _criteria(new))
    yield from _declarations("group", _groups(old), _groups(new))
    yield from _declarations("classes", _classes(old), _classes(new))
    yield from data_changes(old, new)
    yield from _rules(old, new)
    yield from _declarations("knock-out", _knocked_out(old), _knocked_out(new))
    yield from _statements("statement", old, new)
    yield from _statements("held-out statement", old.holdout, new.holdout)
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
    text = criterion.nature
    if not criterion.is_ordered:
        text += f" {', '.join(sorted(criterion.levels))}"
    elif criterion.levels:
        text += f" levels {' < '.join(criterion.levels)}"
    elif criterion.declared_range:
        text += f" in {criterion.show_range()}"
    return f'{text} unit "{criterion.unit}"' if criterion.unit else text


def _title(spec: Spec) -> dict[str, str]:
    return {"": spec.title} if spec.title else {}


def _groups(spec: Spec) -> dict[str, str]:
    return {group.name: ", ".join(sorted(group.members)) for group in spec.criterion_groups}


def _knocked_out(spec: Spec) -> dict[str, str]:
    """A `require` can read any column, so this may change while no criterion's value does."""
    return {spec.points.names[each.alternative]: "fails a `require`" for each in spec.exclusions}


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


def _statements(subject: str, old: Spec | None, new: Spec | None) -> Iterator[Change]:
    """A version with no `holdout` has None for its held-out statements."""
    before, after = (statement_keys(spec) if spec else [] for spec in (old, new))
    if old:
        yield from (_quoted(subject, old.quote(at), is_new=False) for at in _beyond(before, after))
    if new:
        yield from (_quoted(subject, new.quote(at), is_new=True) for at in _beyond(after, before))


def _rules(old: Spec, new: Spec) -> Iterator[Change]:
    """A rule is the same if its words or its meaning are: a group's new member changes no rule."""
    for spec, other in (old, new), (new, old):
        kept = {*rule_keys(other), *(quote.in_full for quote in rule_quotes(other))}
        keys = zip_longest(rule_quotes(spec), rule_keys(spec))
        changed = (quote for quote, key in keys if kept.isdisjoint([key, quote.in_full]))
        yield from (_quoted("rule", quote, is_new=spec is new) for quote in dict.fromkeys(changed))


def _quoted(subject: str, quote: Quote, *, is_new: bool) -> Change:
    text = replace(quote, by=None).in_full
    was, now = (None, text) if is_new else (text, None)
    return Change(subject, "", was, now, line=quote.line, group=quote.by)


def _beyond(keys: Sequence[Hashable], others: Sequence[Hashable]) -> Iterator[int]:
    """The indices of the keys that the others do not match one for one."""
    unmatched = Counter(others)
    for index, key in enumerate(keys):
        unmatched[key] -= 1
        if unmatched[key] < 0:
            yield index
