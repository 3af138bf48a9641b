"""`require`: knock-outs, on any column of the alternatives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from prefdsl.frontend.checks.columns import columns_called
from prefdsl.frontend.checks.remarks import remarks_of
from prefdsl.frontend.checks.row_filters import conditions_in, warn_of_misspelling
from prefdsl.frontend.checks.scope import Listing, Scope
from prefdsl.frontend.files import Files
from prefdsl.frontend.names import Names, read_name, shown, suggest
from prefdsl.frontend.parser import parse
from prefdsl.frontend.syntax import Line, RequireNode
from prefdsl.frontend.tables.comparisons import Judged, judged
from prefdsl.frontend.tables.conditions import Condition, truth
from prefdsl.frontend.tables.intervals import GAPS, SAYS_NOTHING
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError, Label, Span
from prefdsl.ir.rules import Bound, Exclusion
from prefdsl.ir.spec import Quote
from prefdsl.ir.statements import NONE


class Requirements(NamedTuple):
    exclusions: tuple[Exclusion, ...] = ()
    bounds: tuple[Bound, ...] = ()


def check_requirements(
    scope: Scope, lines: Sequence[Line[RequireNode]], *, may_leave_none: bool = False
) -> Requirements:
    """Only an alternative that surely fails is knocked out. One that may fail is pointed out."""
    first_failed = np.full(len(scope.alternatives), NONE)
    exclusions: list[Exclusion] = []
    bounds: list[Bound] = []
    tested: list[tuple[Condition, Judged]] = []

    def check(line: Line[RequireNode]) -> None:
        written, quote = line.node.conditions, requirement_quote(scope, line)
        text, because = quote.text, quote.because
        for tokens, condition in zip(written, conditions_in(line, written), strict=True):
            columns_called(scope, line, tokens.column)
            found = _of_all_listings(scope, condition)
            tested.append((condition, found))
            failing = np.flatnonzero(found.fails & (first_failed == NONE))
            first_failed[failing] = len(tested) - 1
            exclusions.extend(Exclusion(row, line.span, text, because) for row in failing.tolist())
            if found.bound:
                criterion, value = found.bound
                bounds.append(Bound(criterion, condition.sign, value, line.span, text))

    scope.log.each(check, lines)
    for condition, found in tested:
        undecided = np.flatnonzero(~found.passes & (first_failed == NONE))
        scope.log.add(*(_doubt(scope, condition, row) for row in undecided[:MOST_CELL_ERRORS]))
    if exclusions and len(exclusions) == len(first_failed):
        error = _nothing_left(scope, [tested[at] for at in np.unique(first_failed)])
        scope.log.add(replace(error, severity="warning") if may_leave_none else error)
    exclusions.sort(key=lambda exclusion: exclusion.alternative)
    return Requirements(tuple(exclusions), tuple(bounds))


def requirements_in(
    listing: Listing,
    names: Sequence[str],
    quotes: Sequence[Quote],
    criteria: Sequence[Criterion],
    untested: list[str] | None = None,
) -> Requirements:
    """The quoted `require` lines of a spec, on another table, which gets any warnings.

    A condition on a column that it lacks is an error, unless `untested` is there to collect it.
    """
    scope, table = Scope(Files(), {}), listing.table
    scope.criteria, scope.listings, scope.alternatives = tuple(criteria), [listing], Names(names)
    lines = list(map(_parsed, quotes))
    if untested is not None:
        for line in lines:
            for condition in list(line.node.conditions):
                if table.find(read_name(condition.column)) is None:
                    line.node.conditions.remove(condition)
                    untested.append(" ".join(condition))
    found = check_requirements(scope, lines, may_leave_none=True)
    if scope.log.failed:
        raise InputError(*scope.log.in_order([]))
    for warning in scope.log.in_order([]):
        table.warn(warning)
    because = {line.span: quote.because for line, quote in zip(lines, quotes, strict=True)}
    exclusions = (replace(each, because=because[each.span]) for each in found.exclusions)
    return found._replace(exclusions=tuple(exclusions))


def _parsed(quote: Quote) -> Line[RequireNode]:
    lines: Sequence[Line[Any]] = parse("\n" * (quote.line - 1) + quote.text, quote.file).lines
    if [type(line.node) for line in lines] != [RequireNode]:
        message, span = f"{shown(quote.text)} is no requirement", Span(quote.file, quote.line)
        raise InputError(Diagnostic("syntax", message, span, "save the model again"))
    lines[0].file = quote.file
    return lines[0]


def requirement_quote(scope: Scope, line: Line[RequireNode]) -> Quote:
    text = "require " + " and ".join(" ".join(condition) for condition in line.node.conditions)
    because = remarks_of(scope, line, ["ON", "BY"]).because
    return Quote(line.span.file, line.span.line, text, None, because)


def _of_all_listings(scope: Scope, condition: Condition) -> Judged:
    parts = [
        judged(listing.table, condition, scope.criteria, scope.classes.names)
        for listing in scope.listings
    ]
    passes, fails, bounds = zip(*parts, strict=True)
    found = Judged(np.concatenate(passes), np.concatenate(fails), bounds[0])
    if condition.sign == "!=" and not found.fails.any():
        warn_of_misspelling(scope, condition, _texts(scope, condition))
    if condition.is_equality and condition.value.isalpha() and truth(condition.value) is not None:
        _warn_of_other_words(scope, condition)
    return found


def _warn_of_other_words(scope: Scope, condition: Condition) -> None:
    """A cell such as `yes, until May` must not decide a knock-out unseen."""
    for table in (listing.table for listing in scope.listings):
        cells = table.cells(condition.column_in(table))
        counts = Counter(text for text in cells.texts if text.lower() not in SAYS_NOTHING)
        others = [text for text in counts if truth(text) is None]
        is_criterion = any(table.find(each.name) == cells.column for each in scope.criteria)
        if is_criterion or 2 * sum(map(counts.__getitem__, others)) > counts.total():
            continue  # as among countries, where NO is Norway
        for text in others[:MOST_CELL_ERRORS]:
            verb = "fails" if condition.sign == "=" else "meets"
            message = f"{shown(text)} says neither yes nor no, so it {verb} {condition.text}"
            span = cells.span(cells.texts.index(text))
            scope.log.warn("undecided-condition", message, span, "write yes, no or `?`")


def _texts(scope: Scope, condition: Condition) -> list[str]:
    tables = [listing.table for listing in scope.listings]
    texts = (text for table in tables for text in table.texts(condition.column_in(table)))
    return list(filter(None, dict.fromkeys(texts)))


def _doubt(scope: Scope, condition: Condition, alternative: int) -> Diagnostic:
    """An error for a gap, and a warning where the table says that the value is not known."""
    listing, name = scope.listing_of(alternative), shown(scope.alternatives.names[alternative])
    table, row = listing.table, alternative - listing.start
    column = condition.column_in(table)
    span, labels = table.span(row, column), (Label(condition.title_at, "required here"),)
    message = f"it is not known whether {name} has {condition.text}"
    if table.texts(column)[row].lower() in GAPS and not table.gaps_are_unknown:
        hint = "fill in the cell, or write `?` to keep the alternative until it is known"
        return Diagnostic("undecided-condition", message, span, hint, labels)
    hint = "find out before you choose it"
    return Diagnostic(
        "undecided-condition", f"{message}, so it stays in", span, hint, labels, "warning"
    )


def _nothing_left(scope: Scope, tested: list[tuple[Condition, Judged]]) -> Diagnostic:
    """At a condition that knocks out all by itself, or else at each that takes part."""
    alone = [each for each in tested if each[1].fails.all()]
    *others, (last, _) = alone[:1] or tested
    message = f"no alternative has {last.text}{' and meets the other requirements' * bool(others)}"
    hint = "loosen or remove a requirement"
    if last.sign == "=" and not others:
        hint = suggest(last.value, _texts(scope, last), "values")
    labels = tuple(
        Label(condition.value_at, f"this knocks out {found.fails.sum():,}")
        for condition, found in others
    )
    return Diagnostic("nothing-left", message, last.value_at, hint, labels)
