"""Points from outside a spec: a table to score, or the operands of a call from Python."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from prefdsl.frontend.checks.require import Requirements, requirements_in
from prefdsl.frontend.checks.scope import Listing
from prefdsl.frontend.files import Files
from prefdsl.frontend.names import Names, shown, suggest
from prefdsl.frontend.tables.cells import cell_text
from prefdsl.frontend.tables.clauses import UNSTATED, Layout, Warn, ignore
from prefdsl.frontend.tables.frames import by_label
from prefdsl.frontend.tables.header import title_in_order
from prefdsl.frontend.tables.layout import no_rows
from prefdsl.frontend.tables.reading import open_table
from prefdsl.frontend.tables.row_names import name_column, row_names
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import Table
from prefdsl.frontend.tables.values import points_in
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.points import Points, joined
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.wording import counted

_CALL = Span("<profile>")
_NAMES: WeakKeyDictionary[Points, Names] = WeakKeyDictionary()
"""Kept between calls, so that a look-up does not cost a pass over the alternatives."""


class Entries(NamedTuple):
    points: Points
    """All the rows, each with a name."""
    required: Requirements


def entries_of(
    table: object,
    criteria: Sequence[Criterion],
    requirements: Sequence[Quote] = (),
    *,
    sources: dict[str, str] | None = None,
    named_by: str | None = None,
    layout: Layout = UNSTATED,
    warn: Warn = ignore,
    untested: list[str] | None = None,
) -> Entries:
    """Of a path, an array, a mapping of columns or a data frame.

    `untested` collects the conditions on columns that the table lacks, which else are errors.
    """
    wanted = [criterion.name for criterion in criteria]
    is_file = isinstance(table, str | os.PathLike)
    place = Span(str(table) if is_file else "<table>")
    if not is_file and (layout.transposed or layout.skipped or layout.header_row is not None):
        message = "only a file is transposed, or has a header row or rows to skip"
        raise InputError(Diagnostic("usage", message, place, "shape the table in Python"))
    selection = Selection(wanted, layout, warn=warn)
    opened = open_table(table, Files(sources=sources), place, selection)
    title_in_order(opened, wanted)
    columns = opened.require(*((name, Span(opened.file, opened.header_line)) for name in wanted))
    if is_file and not len(opened):
        raise InputError(no_rows(place))
    column = opened.require((named_by, place))[0] if named_by else name_column(opened, columns)
    if column is None and (titled := opened.find("name")) not in (None, *columns):
        column = titled
    names = row_names(opened, column)
    points = replace(
        points_in(opened, criteria, columns, are_alternatives=True), names=tuple(names)
    )
    if not requirements:
        return Entries(points, Requirements())
    listing = Listing(opened, column, 0)
    return Entries(points, requirements_in(listing, names, requirements, criteria, untested))


def operands(spec: Spec, *references: object) -> Points:
    """Each is an alternative's name, its values in order, or its values by criterion."""
    names = _NAMES.setdefault(spec.points, Names(spec.points.names))
    rows = [
        _alternative(spec, names, reference)
        if isinstance(reference, str)
        else _profile(spec.criteria, reference)
        for reference in references
    ]
    labels = tuple(row.label(0, spec.criteria) for row in rows)
    return joined(rows, len(spec.criteria), labels)


def _alternative(spec: Spec, names: Names, name: str) -> Points:
    index = names.find(name)
    if index is None:
        message = f"there is no alternative called {shown(name)}"
        hint = suggest(name, names.names, "alternatives")
        raise InputError(Diagnostic("unknown-alternative", message, hint=hint))
    return spec.points.take([index], (names.names[index],))


def _profile(criteria: Sequence[Criterion], reference: Any) -> Points:
    wanted = [criterion.name for criterion in criteria]
    labelled = by_label(reference, wanted)
    header = list(labelled or wanted)
    values = list(labelled.values() or np.array(reference, dtype=object, ndmin=1))
    if len(values) != len(header):
        has, needs = counted(len(values), "value"), counted(len(wanted), "criterion", "criteria")
        hint = f"give them in this order: {', '.join(wanted)}"
        raise InputError(
            Diagnostic("profile-length", f"the profile has {has}, for {needs}", hint=hint)
        )
    cells = [[cell_text(value)] for value in values]
    table = Table(_CALL.file, list(map(str, header)), cells, np.ones(1, np.int64))
    table.decimal_mark = "."
    return points_in(table, criteria, table.require(*((name, _CALL) for name in wanted)))
