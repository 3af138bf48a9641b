"""Writes the spec, for a table of alternatives, of pairs or of choices, and checks it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from prefdsl.frontend.files import Files
from prefdsl.frontend.formatter import format_text
from prefdsl.frontend.loader import check_text
from prefdsl.frontend.names import quoted, shown, write_name
from prefdsl.frontend.starter.criteria import Proposal, one_line_name, proposal
from prefdsl.frontend.starter.leanings import leanings
from prefdsl.frontend.starter.opening import opened
from prefdsl.frontend.starter.outcomes import outcomes_in
from prefdsl.frontend.starter.remarks import Remarks, remarks_in_titles
from prefdsl.frontend.starter.roles import left_out, names_column, unusable_columns
from prefdsl.frontend.starter.tasks import Tasks, tasks_in
from prefdsl.frontend.starter.weights import weight_lines
from prefdsl.frontend.tables.clauses import UNSTATED, Layout, Warn, ignore
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.row_names import name_column
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_OPENING = """\
# Check each GUESS, then delete its comment. A direction is `increasing` (more is never
# worse), `decreasing` (less is never worse) or `free` (nothing is assumed)."""

_WHAT_A_TABLE_NEEDS = (
    "give `init` the table of alternatives, with a column of numbers that differ between rows"
)
_DRAFT = "<init>"


def starter_spec(
    table_path: str | os.PathLike[str],
    stated: Layout = UNSTATED,
    sources: dict[str, str] | None = None,
    warn: Warn = ignore,
) -> str:
    """The spec names the table as `table_path` does, so it belongs in the current folder."""
    file = Path(table_path).as_posix()
    table, remarks, comments = opened(file, Files(sources=sources), stated, warn)
    if tasks := tasks_in(table):
        lines = _for_tasks(table, tasks, comments)
    else:
        lines = _for_alternatives(table, remarks, comments)
    heading = f"# A starting spec for {shown(Path(file).name)}."
    text = "\n".join([heading, _OPENING, "", *lines])
    try:
        text = format_text(text, _DRAFT)
        diagnostics = check_text(text, _DRAFT).diagnostics
    except InputError as error:
        diagnostics = error.diagnostics
    errors = [_moved(each, _header(table)) for each in diagnostics if each.severity == "error"]
    if errors:
        raise InputError(*errors)
    for warning in diagnostics:
        if warning.span and warning.span.file != _DRAFT:
            warn(warning)
    return text


def _header(table: Table) -> Span:
    return Span(table.file, table.locate(table.header_line, 0).line)


def _moved(error: Diagnostic, header: Span) -> Diagnostic:
    """The user never sees a draft that fails, so its errors belong to the table's header."""
    labels = tuple(label for label in error.labels if label.span.file != _DRAFT)
    is_in_table = error.span and error.span.file != _DRAFT
    return replace(error, span=error.span if is_in_table else header, labels=labels)


def _for_alternatives(table: Table, remarks: Sequence[Remarks], comments: list[str]) -> list[str]:
    unusable = unusable_columns(table)
    names, outcomes = names_column(table, unusable), outcomes_in(table, unusable)
    unusable = {at: why for at, why in (unusable | outcomes.unusable).items() if at != names}
    taken = {names, *unusable, *outcomes.columns}
    titled = [(title, [at]) for at, title in enumerate(table.header) if title and at not in taken]
    proposals = _proposals(
        table, titled, [remarks[at] for _, (at,) in titled], outcomes.merit, comments
    )
    weights = weight_lines(proposals)
    lines = _criterion_lines(table, proposals, unusable)
    source = _source(table, proposals, comments)
    used = [each.columns[0] for each in proposals if each.is_used]
    if names is not None and table.header[names] and names != name_column(table, used):
        source += f" named by {write_name(table.header[names])}"
    lines += ["", *comments, f"alternatives {source}", "", *weights, "", *outcomes.lines, ""]
    if outcomes.lines or weights:
        what = "fitted to the table" if outcomes.lines else "the weighted sum"
        queries = ["query fit", "query sort" if outcomes.sorts else "query rank"]
        return [*lines, f"# One function, {what}.", "model m = uta", "", *queries]
    examples = ["1", "2"] if names is None else [*table.texts(names)[:2], "B", "B"]
    first, second = map(one_line_name, examples[:2])
    lines += ["# Say what you prefer, for example:", f"# prefer {first} > {second}", ""]
    lines += ["# Every additive function that agrees with you.", "model m = robust"]
    return [*lines, "", "query best"]


def _for_tasks(table: Table, tasks: Tasks, comments: list[str]) -> list[str]:
    remarks = remarks_in_titles([title for title, _ in tasks.columns])
    proposals = _proposals(table, tasks.columns, remarks, tasks.merit, comments)
    lines = _criterion_lines(table, proposals, tasks.unusable)
    parts = [tasks.keyword, _source(table, proposals, comments), *tasks.clauses]
    if tasks.person is not None:
        parts += [f"per {write_name(table.header[tasks.person])}"]
    lines += ["", *comments, f"{' '.join(parts)}  # GUESS: {tasks.reason}", ""]
    if tasks.person is None:
        return [*lines, "# One fitted function.", "model m = uta", "", "query fit"]
    lines += ["# A function for each person, who borrows strength from the others."]
    return [*lines, "model m = bayes", "", "query fit"]


def _proposals(
    table: Table,
    titled: Sequence[tuple[str, list[int]]],
    remarks: Sequence[Remarks],
    merit: Floats | None,
    comments: list[str],
) -> list[Proposal]:
    """Where `1,400` has two readings, a decimal mark is declared, if that leaves fewer faults."""
    found = leanings(table, [columns for _, columns in titled], merit)

    def read(mark: str) -> list[Proposal]:
        table.decimal_mark, table.gaps_are_unknown = mark, True
        numbers = NumberColumns(table, [column for _, columns in titled for column in columns])
        rows = zip(titled, remarks, found, strict=True)
        return [proposal(*named, own, leaning, table, numbers) for named, own, leaning in rows]

    proposals = read(table.decimal_mark)
    faults = [each.fault for each in proposals if each.fault]
    doubts = [each for each in faults if each.code == "ambiguous-number" and "decimal" in each.hint]
    if doubts and not table.decimal_mark:
        decimal = (
            "comma" if table.separator == ";" or "decimal comma" in doubts[0].hint else "point"
        )
        again = read("," if decimal == "comma" else ".")
        if sum(each.fault is not None for each in again) < len(faults):
            comments.append(f"# GUESS: the decimal mark is a {decimal}. {doubts[0].message}.")
            table.layout = table.layout._replace(decimal=decimal)
            return again
    return proposals


def _criterion_lines(
    table: Table, proposals: Sequence[Proposal], unusable: dict[int, str]
) -> list[str]:
    if not any(each.is_used for each in proposals):
        if faults := [each.fault for each in proposals if each.fault]:
            raise InputError(*faults)
        message = "no column of the table can be a criterion"
        raise InputError(Diagnostic("no-criteria", message, _header(table), _WHAT_A_TABLE_NEEDS))
    for each in proposals:
        if each.is_used and len(each.columns) == 1:
            table.find(each.title)  # It refuses a title that two columns have.
    lines = [each.line() for each in proposals]
    return lines + [
        left_out(table.header[at], why) for at, why in sorted(unusable.items()) if table.header[at]
    ]


def _source(table: Table, proposals: Sequence[Proposal], comments: list[str]) -> str:
    layout = table.layout
    if gappy := [shown(each.title) for each in proposals if each.is_used and each.has_gaps]:
        layout = layout._replace(gaps_are_unknown=True)
        comments.append(
            f"# GUESS: the gaps under {', '.join(gappy)} are values that are not known."
        )
    if layout.header_row == 1:
        layout = layout._replace(header_row=None)
    return " ".join([f"from {quoted(table.file)}", *layout.clauses()])
