"""The options of `init` and `score` that stand for the clauses after a file's name."""

from typing import Annotated, Literal

from typer import Option

Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The table's encoding, such as cp1250.")
]
HeaderRow = Annotated[
    int | None, Option("--header-row", metavar="N", help="The row that has the columns' titles.")
]
NoHeader = Annotated[bool, Option("--no-header", help="The table has no row of titles.")]
SkipRows = Annotated[
    str | None, Option("--skip-rows", metavar="ROWS", help="Rows to leave out, such as 2,7..9.")
]
Transposed = Annotated[bool, Option("--transposed", help="The criteria are in rows.")]
Missing = Annotated[
    Literal["unknown"] | None, Option("--missing", help="Read an empty cell as not known.")
]
