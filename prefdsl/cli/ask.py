"""`prefdsl ask`: the most useful questions, one at a time, each answer saved at once."""

from typing import Annotated

import typer

from prefdsl.cli import options
from prefdsl.cli.sitting.sitting import Sitting, Wishes
from prefdsl.cli.sitting.terminal import Terminal
from prefdsl.compiler.queries.asking.adviser import SURE
from prefdsl.ir.diagnostics import Diagnostic, InputError

_Count = Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after N answers.")]
_By = Annotated[str | None, typer.Option(metavar="NAME", help="Whose answers they are.")]
_Weights = Annotated[bool, typer.Option("--weights", help="Start from the order of the weights.")]
_MadeUp = Annotated[
    bool, typer.Option("--made-up", help="Put made-up pairs that differ on two criteria only.")
]
_Sure = Annotated[
    float | None,
    typer.Option(metavar="P", help=f"Under bayes, stop at this probability; else at {SURE}."),
]


def ask(
    context: typer.Context,
    file: options.File,
    model: options.ModelName = None,
    by: _By = None,
    weights: _Weights = False,
    made_up: _MadeUp = False,
    sure: _Sure = None,
    count: _Count = None,
    solver: options.Solver = "auto",
) -> int:
    """Ask the most useful comparisons, check the answers, and name the best alternative."""
    if sure is not None and not 0.5 < sure < 1:
        message = "--sure takes a probability above 0.5 and below 1"
        raise InputError(Diagnostic("usage", message, hint="for 95%, write --sure 0.95"))
    if by is not None and not (by.strip() and by.isprintable()):
        raise InputError(Diagnostic("usage", "--by needs a name", hint="write --by finance"))
    wishes = Wishes(model, by and by.strip(), weights, made_up, sure, count, solver)
    Sitting(file, wishes, Terminal(context.obj)).run()
    return 0
