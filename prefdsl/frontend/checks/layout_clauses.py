"""The clauses that say how a file is laid out."""

from collections.abc import Mapping, Sequence

from lark import Token

from prefdsl.frontend.names import read_name
from prefdsl.frontend.syntax import Line
from prefdsl.frontend.tables.clauses import NO_HEADER, Layout, row_run


def layout_of(line: Line[object], clauses: Mapping[str, Sequence[Token]]) -> Layout:
    """`clauses` has the arguments by keyword."""

    def name(keyword: str) -> str | None:
        return read_name(clauses[keyword][0]) if keyword in clauses else None

    header_row = NO_HEADER if "NO_HEADER" in clauses else None
    for number in clauses.get("HEADER", ()):
        if header_row == NO_HEADER:
            message = "a table with no header has no header row"
            raise line.error(number, "misplaced-clause", message, "remove one of the two clauses")
        header_row = row_run(number, line.at(number)).start
    ends = clauses.get("SKIP", ())
    runs = zip(ends[::2], ends[1::2], strict=True)
    return Layout(
        sheet=name("SHEET"),
        encoding=name("ENCODING"),
        transposed="TRANSPOSED" in clauses,
        header_row=header_row,
        decimal=(name("DECIMAL") or "").lower() or None,
        gaps_are_unknown="MISSING" in clauses,
    ).skipping(
        row_run(first if first == last else f"{first}..{last}", line.at(first))
        for first, last in runs
    )
