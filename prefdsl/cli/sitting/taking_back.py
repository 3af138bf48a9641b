"""A contradiction, put to the person: which of these do you take back?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from prefdsl.cli.sitting import screens
from prefdsl.cli.sitting.answer_file import AnswerFile
from prefdsl.cli.sitting.terminal import QUIT, UNDO, Terminal
from prefdsl.compiler.queries.asking.contest import Contest, Pair
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, Label
from prefdsl.ir.statements import Relation
from prefdsl.render.blocks import Block, Cell, Heading, Sentence, Table

KEEP = "k"
_COLUMNS_AT_ONCE = 6
_CAUSES = {
    "conflict-cycle": "They go round in a circle.",
    "conflict-rules": "No scoring that keeps the rules fits them all.",
}
_TOO_STIFF = "If you stand by them all, the model is too simple: quit, and ask a `bayes` one."


@dataclass(frozen=True, eq=False)
class Suspect:
    line: int
    text: str
    pair: Pair | None
    is_tie: bool


class Contradiction:
    def __init__(self, conflict: Diagnostic, contest: Contest) -> None:
        self._code, self._criteria = conflict.code, contest.spec.criteria
        self.suspects: list[Suspect] = []
        """The statements typed in the file itself. Rules and the rows of tables stay."""
        self._firm: list[Label] = []
        for label in conflict.labels:
            if suspect := _suspect(label, contest):
                self.suspects.append(suspect)
            else:
                self._firm.append(label)

    def put(self, terminal: Terminal, file: AnswerFile, *, can_keep: bool) -> Suspect | str:
        """The one to take back, or else the reply."""
        own, count = file.own_lines(), len(self.suspects)
        terminal.show(self._blocks(own, can_keep))
        numbers = {str(number): each for number, each in enumerate(self.suspects, 1)}
        offered = ("1" if count == 1 else f"1 to {count}") + ", k (keep them all)" * can_keep
        prompt = f"Which of these do you take back: {offered}, u (undo) or q (quit)? "
        while (reply := terminal.choice(prompt, [*numbers, UNDO, *[KEEP] * can_keep])) in numbers:
            if (chosen := numbers[reply]).line in own or file.was_edited():
                return chosen
            rows = [(row,) for row in file.text_at(chosen.line).split("\n")]
            intro = Sentence(f"Line {chosen.line} was not written in this sitting. It says:")
            terminal.show([intro, Table((), rows)])
            if (agrees := terminal.agrees("Turn all of it into a comment")) is not False:
                return chosen if agrees else QUIT
        return reply

    def _blocks(self, own: dict[int, str], can_keep: bool) -> Iterator[Block]:
        is_alone = len(self.suspects) == 1
        yield Heading("This does not fit the rest" if is_alone else "These cannot all hold")
        cause = _CAUSES.get(self._code, "No scoring of this model's kind fits them all.")
        yield Sentence(f"{cause} That happens easily, and is soon mended.")
        places = (
            f"line {each.line}" + ", this sitting" * (each.line in own) for each in self.suspects
        )
        texts = (_brief(each) for each in self.suspects)
        yield Table((), list(zip(range(1, len(self.suspects) + 1), texts, places, strict=True)))
        yield from self._values()
        # The directions take part in nearly every conflict, and are plain to the person.
        firm = [each for each in self._firm if not each.message.startswith("criterion ")]
        if firm:
            yield Sentence("These take part too, but only an edit of their file changes them:")
            yield Table((), [(each.message, f"{each.span.file}:{each.span.line}") for each in firm])
        if self._code == "conflict-shape" and not can_keep:
            yield Sentence(_TOO_STIFF, "aside")

    def _values(self) -> Iterator[Block]:
        """Two rows for each comparison, so that the person can judge it again."""
        pairs = [(n, each, each.pair) for n, each in enumerate(self.suspects, 1) if each.pair]
        used = sorted({at for *_, pair in pairs for at in self._shown(pair)})
        for start in range(0, len(used), _COLUMNS_AT_ONCE):
            columns, rows = used[start : start + _COLUMNS_AT_ONCE], list[list[Cell]]()
            for number, suspect, pair in pairs:
                verbs = ("level", "with") if suspect.is_tie else ("you put", "above")
                for side, name in enumerate(pair.sides.names or ("this", "that")):
                    cells = (self._cell(pair, side, at) for at in columns)
                    rows.append([None if side else number, verbs[side], name, *cells])
            yield Sentence("")
            yield Table(("", "", "", *(_header(self._criteria[at]) for at in columns)), rows)

    def _shown(self, pair: Pair) -> list[int]:
        return pair.differing if pair.is_made_up else list(range(len(self._criteria)))

    def _cell(self, pair: Pair, side: int, column: int) -> str:
        is_shown = column in self._shown(pair)
        return pair.sides.cell(side, column, self._criteria[column]) if is_shown else ""


def _header(criterion: Criterion) -> str:
    return screens.label(criterion) + f", {criterion.unit}" * bool(criterion.unit)


def _brief(suspect: Suspect) -> str:
    """The values of a made-up pair are in the table below."""
    return "a made-up pair" if suspect.pair and suspect.text.startswith("(") else suspect.text


def _suspect(label: Label, contest: Contest) -> Suspect | None:
    spec, said, line = contest.spec, contest.spec.statements, label.span.line
    spans = enumerate(origin.span for origin in said.origins)
    origins = [at for at, each in spans if (each.file, each.line) == (spec.file, line)]
    is_there = np.isin(said.origin, origins) & (said.table_line == 0)
    for each in np.flatnonzero(is_there & (label.span.file == spec.file)).tolist():
        if label.message in ((quote := spec.quote(each)).text, quote.in_full):
            is_tie = said.relation[each] == Relation.TIE
            return Suspect(line, label.message, contest.typed.get(each), is_tie)
    return None
