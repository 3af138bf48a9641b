"""Writes the spec, for a table of alternatives or one of pairs, and checks it."""

import os
from pathlib import Path

import numpy as np

from prefdsl.frontend.files import Files
from prefdsl.frontend.formatter import format_text
from prefdsl.frontend.loader import check_text
from prefdsl.frontend.names import fold, quoted, shown, write_name
from prefdsl.frontend.starter import guesses
from prefdsl.frontend.starter.criteria import criterion_lines, order_text
from prefdsl.frontend.starter.outcomes import merit_of, ordered_classes
from prefdsl.frontend.tables.clauses import Layout
from prefdsl.frontend.tables.layout import no_rows
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.reading import open_table
from prefdsl.frontend.tables.row_names import name_column
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_OPENING = """\
# Check each GUESS, then delete its comment. A direction is `increasing` (more is never
# worse), `decreasing` (less is never worse) or `free` (nothing is assumed)."""

_WHAT_A_TABLE_NEEDS = (
    "give `init` the table of alternatives, with a column of numbers that differ between rows"
)


def starter_spec(
    table_path: str | os.PathLike[str], sheet: str | None = None, decimal: str | None = None
) -> str:
    """The spec names the table as `table_path` does, so it belongs in the current folder."""
    file = Path(table_path).as_posix()
    table = open_table(file, Files(), Span(file), Selection((), Layout(sheet, decimal=decimal)))
    if not len(table):
        raise InputError(no_rows(Span(file, table.header_line)))
    prefixes = _pair_prefixes(table)
    source = f"from {quoted(file)}"
    source += f" sheet {quoted(table.sheet)}" if table.sheet else ""
    source += f" decimal {decimal}" if decimal else ""
    criteria, rest = (
        _for_pairs(table, source, *prefixes) if prefixes else _for_alternatives(table, source)
    )
    if not any(line.startswith("criterion") for line in criteria):
        faults = [line.partition("  # left out for ")[2] for line in criteria]
        hint = next(filter(None, faults), _WHAT_A_TABLE_NEEDS)
        message = "no column of the table can be a criterion"
        raise InputError(Diagnostic("no-criteria", message, Span(file, table.header_line), hint))
    heading = f"# A starting spec for {shown(Path(file).name)}."
    text = format_text("\n".join([heading, _OPENING, "", *criteria, "", *rest]), "<init>")
    checked = check_text(text, "<init>")
    if checked.spec is None:
        raise InputError(*checked.diagnostics)
    return text


def _for_alternatives(table: Table, source: str) -> tuple[list[str], list[str]]:
    names = _names(table)
    rank, label = _titled(table, guesses.RANK_TITLES), _titled(table, guesses.CLASS_TITLES)
    classes = [] if label is None else ordered_classes(table, label)
    label = label if classes else None
    merit = merit_of(table, rank, label, classes)
    columns = [i for i, title in enumerate(table.header) if title and i not in (names, rank, label)]
    criteria = criterion_lines(table, [(table.header[i], [i]) for i in columns], merit)

    rest = [f"alternatives {source}", ""]
    if names is not None and names != name_column(table, ()):
        rest[0] += f" named by {write_name(table.header[names])}"
    if rank is not None:
        rest += [f"prefer lowest {write_name(table.header[rank])}  # GUESS: 1 is the best"]
    if label is not None:
        rest += [f"classes {order_text(classes)}  # GUESS: worst first"]
        rest += [f"assign by {write_name(table.header[label])}"]
    if rank is not None or label is not None:
        queries = ["query fit", "query rank" if label is None else "query sort"]
        return criteria, [
            *rest,
            "",
            "# One function, fitted to the table.",
            "model m = uta",
            "",
            *queries,
        ]
    examples = ["1", "2"] if names is None else [*table.texts(names)[:2], "B", "B"]
    first, second = (write_name(" ".join(name.split())) for name in examples[:2])
    rest += ["# Say what you prefer, for example:", f"# prefer {first} > {second}", ""]
    rest += ["# Every additive function that agrees with you.", "model m = robust"]
    return criteria, [*rest, "", "query best"]


def _for_pairs(table: Table, source: str, better: str, worse: str) -> tuple[list[str], list[str]]:
    titles = [title[len(better) + 1 :] for title in table.header if title.startswith(f"{better}_")]
    pairs = [
        [table.header.index(f"{side}_{title}") for side in (better, worse)] for title in titles
    ]
    merit = np.repeat([1.0, 0.0], len(table))
    criteria = criterion_lines(table, list(zip(titles, pairs, strict=True)), merit)
    statement = f"prefer {write_name(better)} > {write_name(worse)} {source}"
    if (group := _titled(table, guesses.GROUP_TITLES)) is not None:
        statement += f" per {write_name(table.header[group])}"
    rest = [f"{statement}  # GUESS: the first is the better", ""]
    return criteria, [*rest, "# One fitted function.", "model m = uta", "", "query fit"]


def _pair_prefixes(table: Table) -> list[str]:
    """Two prefixes, the winner first, that head the same columns."""
    suffixes: dict[str, set[str]] = {}
    for prefix, _, suffix in (title.partition("_") for title in table.header):
        if prefix and suffix:
            suffixes.setdefault(prefix, set()).add(suffix)
    twins = [p for p, own in suffixes.items() if list(suffixes.values()).count(own) == 2]
    twins.sort(key=lambda prefix: fold(prefix) not in guesses.WINNER_TITLES)
    return twins if len(twins) == 2 and fold(twins[0]) in guesses.WINNER_TITLES else []


def _titled(table: Table, titles: tuple[str, ...]) -> int | None:
    return next((i for i, title in enumerate(table.header) if fold(title) in titles), None)


def _names(table: Table) -> int | None:
    """The first column whose cells all differ and are words, or are titled as names."""
    for column, title in enumerate(table.header):
        texts = table.texts(column)
        is_unique = "" not in texts and len(set(texts)) == len(texts)
        is_words = 2 * sum(read_number(text) is None for text in texts[:100]) > len(texts[:100])
        if is_unique and (is_words or fold(title) in guesses.NAME_TITLES):
            return column
    first = name_column(table, ())
    return first if first is not None and fold(table.header[first]) in guesses.NAME_TITLES else None
