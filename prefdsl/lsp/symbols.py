"""The names that can stand at a cursor, each with its meaning and the place that declares it."""

from collections.abc import Iterator
from typing import NamedTuple

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import Names, read_name
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, options_of
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.options import OPTIONS, SHAPE_OPTIONS
from prefdsl.lsp.cursor import Cursor


class Symbol(NamedTuple):
    name: str
    role: str
    summary: str = ""
    span: Span | None = None


def symbols_at(cursor: Cursor, scope: Scope) -> list[Symbol]:
    return [symbol for role in cursor.roles for symbol in _symbols(role, cursor, scope)]


def symbol_at(cursor: Cursor, scope: Scope) -> Symbol | None:
    if not cursor.word:
        return None
    symbols = symbols_at(cursor, scope)
    index = Names(symbol.name for symbol in symbols).find(read_name(cursor.word))
    if index is None:
        return None
    symbol = symbols[index]
    return _described(symbol, scope) if symbol.role == "alternative" else symbol


def _symbols(role: str, cursor: Cursor, scope: Scope) -> Iterator[Symbol]:
    words = [token.lower() for token in cursor.before]
    match role:
        case "alternative":
            yield from (Symbol(name, role) for name in scope.alternatives.names)
        case "criterion":
            yield from (Symbol(c.name, role, _summary(c), c.span) for c in scope.criteria)
        case "group":
            for group in scope.sets[len(scope.criteria) :]:
                yield Symbol(group.name, role, ", ".join(group.members), group.span)
        case "level":
            for each in scope.criteria:
                yield from (
                    Symbol(name, role, f"of {each.name}", each.span) for name in each.levels
                )
        case "class":
            order = " < ".join(scope.classes.names)
            for name, span in zip(scope.classes.names, scope.class_spans, strict=True):
                yield Symbol(name, role, order, span)
        case "column":
            criteria = Names(criterion.name for criterion in scope.criteria)
            for table in (listing.table for listing in scope.listings):
                for column, title in enumerate(table.header):
                    if title and criteria.find(title) is None:
                        yield Symbol(title, role, "", table.locate(table.header_line, column))
        case "model":
            models = zip(scope.models.names, scope.model_kinds, scope.model_spans, strict=True)
            for name, kind, span in models:
                yield Symbol(name, role, f"{kind}, {MODEL_KINDS[kind].summary}", span)
        case "model kind":
            yield from (Symbol(name, role, kind.summary) for name, kind in MODEL_KINDS.items())
        case "query":
            yield from (Symbol(name, role, kind.summary) for name, kind in QUERY_KINDS.items())
        case "flag":
            yield from (Symbol(flag, role) for flag in QUERY_KINDS[words[1]].flags)
        case "option" if words[3] in MODEL_KINDS:
            for name in options_of(words[3]):
                if words[-1] != "." or name in SHAPE_OPTIONS:
                    yield Symbol(name, role, OPTIONS[name].summary)
        case "value" if words[-2] in OPTIONS:
            yield from (Symbol(word, role, f"of {words[-2]}") for word in OPTIONS[words[-2]].words)


def _summary(criterion: Criterion) -> str:
    levels = (" < " if criterion.is_ordered else ", ").join(criterion.levels)
    return f"{criterion.nature}, {levels or criterion.show_range()} {criterion.unit}".rstrip()


def _described(symbol: Symbol, scope: Scope) -> Symbol:
    """An alternative's row is looked up only on demand: there may be a great many."""
    index = scope.alternatives.names.index(symbol.name)
    listing = scope.listing_of(index)
    row = listing.table.take([index - listing.start])
    cells = (
        f"{title} = {row.texts(column)[0] or '-'}"
        for column, title in enumerate(row.header)
        if title and column != listing.name_column
    )
    return symbol._replace(summary=", ".join(cells), span=listing.span(index))
