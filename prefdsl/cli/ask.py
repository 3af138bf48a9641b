"""`prefdsl ask`: the most useful questions, one at a time, each answer saved at once."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from prefdsl.api.files import line_end_of, read_text
from prefdsl.api.spec import Spec
from prefdsl.api.writing import check_output, write_atomically
from prefdsl.cli import options
from prefdsl.cli.effort import ProgressDisplay
from prefdsl.cli.output import Output
from prefdsl.cli.workspace import Workspace, sole_model
from prefdsl.frontend.names import write_name
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, InputError, Span
from prefdsl.ir.wording import counted, listed
from prefdsl.render.blocks import Block, Heading, Sentence, Table
from prefdsl.results.order import Question

_KINDS = tuple(name for name, kind in MODEL_KINDS.items() if "question" in kind.queries)
_STATEMENTS = {"1": "prefer {0} > {1}", "2": "prefer {1} > {0}", "=": "prefer {0} ~ {1}"}
_PROMPT = "1, 2, = (equally good), s (skip), u (undo) or q (quit)? "
_SKIP, _UNDO, _QUIT = "s", "u", "q"


def ask(
    context: typer.Context,
    file: options.File,
    model: options.ModelName = None,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after N answers.")
    ] = None,
    solver: options.Solver = "auto",
) -> int:
    """Ask the most useful comparisons, and append each answer to the file."""
    output: Output = context.obj
    answers = _Answers(file)
    try:
        while len(answers.saved) != count and _one_round(output, answers, model, solver):
            pass
    finally:
        if output.has_begun:
            print()
            output.show([Sentence(f"{counted(len(answers.saved), 'answer')} saved in {file}.")])
    return 0


class _Answers:
    """The file is read anew for each change, so that edits made meanwhile are kept."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.saved: list[str] = []
        self.skipped: list[tuple[str, str]] = []

    def append(self, statement: str) -> None:
        text = read_text(self.file)
        line_end = line_end_of(text)
        addition = line_end * (not text.endswith(("\n", "\r"))) + statement + line_end
        write_atomically(self.file, text + addition)
        self.saved.append(addition)

    def undo(self) -> Sentence:
        text = read_text(self.file)
        if not self.saved or not text.endswith(self.saved[-1]):
            return Sentence("The file does not end in an answer of this sitting.", "doubt")
        write_atomically(self.file, text.removesuffix(self.saved[-1]))
        return Sentence(f"Took back: {self.saved.pop().strip()}")


def _one_round(output: Output, answers: _Answers, name: str | None, solver: str) -> bool:
    """False when the sitting is over."""
    spec = Workspace(output).load(answers.file)
    check_output(answers.file)
    if spec.groups:
        message = "an answer would count for every group of `per`"
        hint = "ask one person at a time: put `where COLUMN = VALUE` in the place of `per`"
        raise InputError(Diagnostic("ask-groups", message, Span(str(answers.file)), hint))
    try:
        with ProgressDisplay() as progress:
            model = spec.model(name or sole_model(spec, _KINDS), solver=solver, progress=progress)
            skip = [pair for pair in answers.skipped if set(pair) <= set(spec.alternatives)]
            question = model.question(skip=skip)
            news = _news(question)
    except ConflictError as error:
        if not answers.saved:
            raise
        output.diagnostics(error.diagnostics)
        if _reply("u (undo your last answer) or q (keep it and quit)? ", ()) == _QUIT:
            return False
        output.show([answers.undo()])
        return True
    print()
    if question.left is None or question.right is None:
        which = "no other comparison than those you skipped" if skip else "no comparison"
        output.show([*news, Sentence(f"There is nothing left to ask: {which} is open.")])
        return False
    pair = question.left, question.right
    heading = Heading("Which is better?", f"question {len(answers.saved) + 1}")
    output.show([heading, _side_by_side(spec, pair), *news])
    reply = _reply(_PROMPT, (*_STATEMENTS, _SKIP))
    if reply == _SKIP:
        answers.skipped.append(pair)
    elif reply == _UNDO:
        output.show([answers.undo()])
    elif reply != _QUIT:
        answers.append(_STATEMENTS[reply].format(*map(write_name, pair)))
    return reply != _QUIT


def _news(question: Question) -> list[Block]:
    if not question.best:
        return []
    return [Sentence(f"The best, by your answers so far: {listed(question.best)}.", "good")]


def _side_by_side(spec: Spec, pair: tuple[str, str]) -> Table:
    values = spec.ir.points.values[[spec.alternatives.index(name) for name in pair]]
    rows = [
        (criterion.name, *(f"{criterion.show(value)} {criterion.unit}".rstrip() for value in both))
        for criterion, both in zip(spec.ir.criteria, values.T.tolist(), strict=True)
    ]
    return Table(("", f"1: {pair[0]}", f"2: {pair[1]}"), rows)


def _reply(prompt: str, choices: tuple[str, ...]) -> str:
    """The end of the input means quit."""
    while True:
        print(prompt, end="", flush=True)
        line = sys.stdin.readline()
        reply = line.strip().lower().replace("~", "=") if line else _QUIT
        if reply in (*choices, _UNDO, _QUIT):
            return reply
