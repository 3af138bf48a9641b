"""The loop of a sitting: read the file, mend a contradiction or put a question, write the reply."""

from dataclasses import dataclass, replace
from pathlib import Path

from prefdsl.api import queries
from prefdsl.api.spec import Spec
from prefdsl.api.writing import check_output
from prefdsl.cli.effort import ProgressDisplay
from prefdsl.cli.sitting import screens
from prefdsl.cli.sitting.answer_file import AnswerFile
from prefdsl.cli.sitting.edits import Edits
from prefdsl.cli.sitting.person import model_for
from prefdsl.cli.sitting.swings import ask_the_order
from prefdsl.cli.sitting.taking_back import KEEP, Contradiction, Suspect
from prefdsl.cli.sitting.terminal import QUIT, SKIP, UNDO, Terminal
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.asking.adviser import SURE, allows_mistakes, has_posterior
from prefdsl.compiler.queries.asking.contest import Contest
from prefdsl.compiler.queries.asking.contradictions import refuse_any, refuse_new
from prefdsl.compiler.queries.asking.turns import Plan, Turn, next_turn
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, InputError
from prefdsl.ir.spec import Spec as CheckedSpec
from prefdsl.ir.wording import counted

_PROMPT = "1, 2, = (equally good), s (skip), u (undo) or q (quit)? "
_VERDICTS = "1", "2", "="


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
        self._edits = Edits(self._file, terminal)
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
                self._terminal.say(f"{saved} saved in {self._file.path}.")

    def _one_round(self) -> bool:
        """False when the sitting is over."""
        if (spec := self._load()) is None:
            return False
        turn, can_keep, is_over = None, False, self._file.answers == self._wishes.count
        progress = ProgressDisplay()
        model = self._model(spec, progress)
        try:
            with progress:
                if can_keep := allows_mistakes(model):
                    own = self._file.own_lines()
                    refuse_new(model, [line for line in own if own[line] not in self._kept])
                else:
                    refuse_any(model)
                can_keep = False  # A conflict from here on is one that no model can set aside.
                if not (is_over or self._wants_order):
                    turn = next_turn(model, replace(self._plan, answers=len(self._file.own)))
        except ConflictError as error:
            return self._mend(error, model, can_keep=can_keep)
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
            self._edits.notice()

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

    def _mend(self, error: ConflictError, model: Model, *, can_keep: bool) -> bool:
        contradiction = Contradiction(error.diagnostics[0], Contest.of(model))
        if not contradiction.suspects:
            raise error
        self._has_begun, self._plan = True, replace(self._plan, checked=())
        reply = contradiction.put(self._terminal, self._file, can_keep=can_keep)
        if self._edits.notice() and isinstance(reply, Suspect):
            self._terminal.say("Its lines may have moved, so nothing was taken back yet.")
        elif isinstance(reply, Suspect):
            self._file.take_back(reply.line)
            self._terminal.say(f"Taken back. Line {reply.line} is now a comment.")
            if reply.pair:
                remembered = {*self._plan.remembered, reply.pair.key}
                self._plan = replace(self._plan, remembered=remembered)
        elif reply == KEEP:
            self._kept.update(self._file.own)
        elif reply == UNDO:
            self._terminal.say(self._file.undo())
        elif not can_keep:
            if not self._file.own:
                raise error
            self._terminal.say("The contradiction stays. `ask` will start from it.", "doubt")
        return reply != QUIT

    def _put_the_swings(self, spec: CheckedSpec) -> bool:
        self._wants_order = False
        statements = ask_the_order(self._terminal, spec.criteria, self._wishes.by)
        if statements:
            self._edits.save(statements, spec)
        return statements is not None

    def _put(self, turn: Turn, spec: CheckedSpec) -> bool:
        if turn.chance is None and turn.best != self._plan.checked:
            self._plan = replace(self._plan, checked=turn.best)
            if turn.best:
                self._terminal.show(screens.winner(turn))
        if (pair := turn.pair) is None:
            has_skipped = bool(self._plan.skipped)
            self._terminal.show(screens.ending(turn, self._plan.sure, has_skipped=has_skipped))
            if turn.chance is not None and not len(spec.statements) and not spec.rules:
                self._terminal.say("With no answer to go by, that is what the model presumes.")
            return False
        self._terminal.show(screens.question(turn, pair, spec.criteria, self._file.answers + 1))
        reply = self._terminal.choice(_PROMPT, (*_VERDICTS, SKIP, UNDO))
        if reply in _VERDICTS:
            statement = screens.statement(pair, reply, spec.criteria, self._wishes.by)
            statement += "  # a check" * (turn.aim == "check")
            is_changed = self._edits.save([statement], spec, pair)
        else:
            is_changed = self._edits.notice()
        if reply == SKIP:
            self._plan = replace(self._plan, skipped={*self._plan.skipped, pair.key})
        elif reply == UNDO:
            self._terminal.say(self._file.undo())
        elif reply == QUIT and not is_changed:
            self._terminal.show(screens.standing(turn))
        if is_changed or reply == UNDO:
            self._plan = replace(self._plan, checked=())
        return reply != QUIT
