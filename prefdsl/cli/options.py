"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

File = Annotated[Path, Argument(metavar="FILE", help="A .pref file.", readable=False)]
Files = Annotated[list[Path], Argument(metavar="FILE...", help=".pref files.", readable=False)]
Json = Annotated[bool, Option("--json", help="Print one JSON object, on errors too.")]
Solver = Annotated[
    str, Option("--solver", metavar="NAME", help="auto, or one from `prefdsl solvers`.")
]
TimeLimit = Annotated[
    float | None,
    Option("--time-limit", metavar="S", help="Stop after S seconds, with what is settled."),
]
Jobs = Annotated[
    int, Option("--jobs", "-j", min=1, metavar="N", help="Processes for the groups of `per`.")
]
ModelName = Annotated[
    str | None, Option("--model", metavar="NAME", help="The model, if the spec has several.")
]
Group = Annotated[str | None, Option("--group", metavar="VALUE", help="One group of `per`.")]
Groups = Annotated[
    list[str] | None,
    Option("--group", metavar="VALUE", help="Only this group of `per`. May be repeated."),
]
Csv = Annotated[
    Path | None,
    Option("--csv", metavar="OUT", readable=False, help="Write the results as CSV; - prints them."),
]
Table = Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or xlsx table.", readable=False)]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The workbook's sheet.")]
Decimal = Annotated[
    Literal["comma", "point"] | None,
    Option("--decimal", help="The table's decimal mark, if its numbers leave that open."),
]
Out = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="OUT", readable=False, help="Write here, and not to the screen."
    ),
]
