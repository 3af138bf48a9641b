"""The loop of a sitting: read the file, mend a contradiction or put a question, write the reply."""

from dataclasses import dataclass, replace
from pathlib import Path

from prefdsl.api import queries
from prefdsl.api.spec import Spec
from prefdsl.api.writing import check_output
from prefdsl.cli.effort import ProgressDisplay
from prefdsl.cli.sitting import screens
from prefdsl.cli.sitting.answer_file import AnswerFile
from prefdsl.cli.sitting.person import model_for
from prefdsl.cli.sitting.swings import ask_the_order
from prefdsl.cli.sitting.taking_back import KEEP, Contradiction, Suspect
from prefdsl.cli.sitting.terminal import QUIT, SKIP, UNDO, Terminal
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.asking.contest import Contest, Pair
from prefdsl.compiler.queries.asking.contradictions import allows_mistakes, refuse_contradictions
from prefdsl.compiler.queries.asking.turns import Plan, Turn, next_turn
from prefdsl.compiler.queries.question import SURE, has_posterior
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, InputError
from prefdsl.ir.spec import Spec as CheckedSpec
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Sentence, Table, Tone

_PROMPT = "1, 2, = (equally good), s (skip), u (undo) or q (quit)? "
_REPLIES = "1", "2", "=", SKIP, UNDO


@dataclass(frozen=True)
class Wishes:
    """The options of the command."""

    model: str | None = None
    by: str | None = None
    weights: bool = False
    made_up: bool = False
    sure: float | None = None
    count: int | None = None
    solver: str = "auto"


class Sitting:
    def __init__(self, path: Path, wishes: Wishes, terminal: Terminal) -> None:
        self._file, self._wishes, self._terminal = AnswerFile(path), wishes, terminal
        self._plan = Plan(wishes.made_up, wishes.sure or SURE)
        self._wants_order, self._has_begun = wishes.weights, False
        self._kept: set[str] = set()
        """Answers that stay although they contradict others."""

    def run(self) -> None:
        try:
            while self._one_round():
                pass
        finally:
            if self._has_begun:
                saved = counted(len(self._file.own), "answer")
                self._terminal.show([Sentence(f"{saved} saved in {self._file.path}.")])

    def _one_round(self) -> bool:
        """False when the sitting is over."""
        if (spec := self._load()) is None:
            return False
        with ProgressDisplay() as progress:
            model = self._model(spec, progress)
            conflict = self._conflict(model)
            is_over = self._file.answers == self._wishes.count
            plan = replace(self._plan, answers=len(self._file.own))
            turn = None if conflict or is_over or self._wants_order else next_turn(model, plan)
        if conflict:
            return self._mend(conflict, model)
        self._has_begun = True
        if turn:
            return self._put(turn, spec.ir)
        return not is_over and self._put_the_swings(spec.ir)

    def _load(self) -> Spec | None:
        """An edit may break the file for a while. None to quit."""
        while True:
            checked = self._file.load()
            self._terminal.output.sources.update(checked.sources)
            if checked.spec or not self._has_begun:
                spec = Spec(checked)
                check_output(self._file.path)
                return spec
            self._terminal.output.diagnostics(checked.diagnostics)
            if self._terminal.line("Mend the file and press Enter, or q (quit)? ") == QUIT:
                return None
            self._notice_edits()

    def _model(self, spec: Spec, progress: ProgressDisplay) -> Model:
        wishes = self._wishes
        model = model_for(spec, wishes.model, wishes.by, wishes.solver, progress)
        queries.question(model, ())  # Refuses a model or a table that the query would.
        if wishes.sure is not None and not has_posterior(model):
            message = f"--sure has no meaning for a `{model.declaration.kind}` model"
            raise InputError(
                Diagnostic("usage", message, hint="ask a `bayes` model, or leave it out")
            )
        return model

    def _conflict(self, model: Model) -> ConflictError | None:
        own = self._file.own_lines() if allows_mistakes(model) else {}
        try:
            refuse_contradictions(model, [line for line in own if own[line] not in self._kept])
        except ConflictError as error:
            return error
        return None

    def _mend(self, error: ConflictError, model: Model) -> bool:
        contradiction = Contradiction(error.diagnostics[0], Contest.of(model))
        if not contradiction.suspects:
            raise error
        self._has_begun, self._plan = True, replace(self._plan, checked=())
        can_keep = allows_mistakes(model)
        reply = contradiction.put(self._terminal, self._file, can_keep=can_keep)
        if self._notice_edits() and isinstance(reply, Suspect):
            self._say("Its lines may have moved, so nothing was taken back yet.")
        elif isinstance(reply, Suspect):
            self._file.take_back(reply.line)
            self._say(f"Taken back. Line {reply.line} is now a comment.")
            if reply.pair:
                remembered = {*self._plan.remembered, reply.pair.key}
                self._plan = replace(self._plan, remembered=remembered)
        elif reply == KEEP:
            self._kept.update(self._file.own)
        elif reply == UNDO:
            self._say(self._file.undo())
        elif not can_keep:
            if not self._file.own:
                raise error
            self._say("The contradiction stays in the file, and `ask` will start from it.", "doubt")
        return reply != QUIT

    def _put_the_swings(self, spec: CheckedSpec) -> bool:
        self._wants_order = False
        statements = ask_the_order(self._terminal, spec.criteria, self._wishes.by)
        is_edited = self._notice_edits()
        if statements:
            now = self._file.load().spec if is_edited else None
            self._save(
                statements, is_stale=bool(now and screens.scales(now) != screens.scales(spec))
            )
        return statements is not None

    def _put(self, turn: Turn, spec: CheckedSpec) -> bool:
        if turn.chance is None and turn.best != self._plan.checked:
            self._plan = replace(self._plan, checked=turn.best)
            if turn.best:
                self._terminal.show(screens.winner(turn))
        if (pair := turn.pair) is None:
            has_skipped = bool(self._plan.skipped)
            self._terminal.show(screens.ending(turn, self._plan.sure, has_skipped=has_skipped))
            return False
        self._terminal.show(screens.question(turn, pair, spec.criteria, self._file.answers + 1))
        reply = self._terminal.choice(_PROMPT, _REPLIES)
        is_edited = self._notice_edits()
        if reply == SKIP:
            self._plan = replace(self._plan, skipped={*self._plan.skipped, pair.key})
        elif reply == UNDO:
            self._plan = replace(self._plan, checked=())
            self._say(self._file.undo())
        elif reply != QUIT:
            statement = screens.statement(pair, reply, spec.criteria, self._wishes.by)
            is_stale = is_edited and not self._still_stands(pair, spec)
            self._save([statement + "  # a check" * (turn.aim == "check")], is_stale=is_stale)
        elif not is_edited:
            self._terminal.show(screens.standing(turn))
        return reply != QUIT

    def _save(self, statements: list[str], *, is_stale: bool) -> None:
        try:
            self._file.append(statements, as_comments=is_stale)
        except InputError:
            self._terminal.show([Sentence("Not saved:", "bad"), Table((), [*zip(statements)])])
            raise
        if is_stale:
            self._say("The edit changed what you were shown, so your answer is saved as a comment.")

    def _still_stands(self, pair: Pair, before: CheckedSpec) -> bool:
        """Would the file still show that pair? One that is broken for now cannot tell."""
        if (now := self._file.load().spec) is None:
            return True
        if pair.is_made_up:
            return screens.scales(now) == screens.scales(before)
        names = pair.sides.names
        if not set(names) <= set(now.points.names):
            return False
        again = Pair(now.points.take(list(map(now.points.names.index, names)), names))
        shown = (
            screens.side_by_side(again, now.criteria),
            screens.side_by_side(pair, before.criteria),
        )
        return set(shown[0].rows) == set(shown[1].rows)

    def _notice_edits(self) -> bool:
        if not self._file.was_edited():
            return False
        self._plan = replace(self._plan, checked=())
        self._say(
            "The file was edited meanwhile. The edit is kept, and counts from here on.", "doubt"
        )
        if self._file.load().spec and (lost := self._file.lost()):
            # An editor that had the file open has saved its older copy over them.
            intro = Sentence(f"It no longer holds {counted(len(lost), 'answer')} of this sitting:")
            self._terminal.show([intro, Table((), [*zip(lost)])])
            if self._terminal.agrees("Put back:"):
                self._save(lost, is_stale=False)
        return True

    def _say(self, text: str, tone: Tone = "plain") -> None:
        self._terminal.show([Sentence(text, tone)])
