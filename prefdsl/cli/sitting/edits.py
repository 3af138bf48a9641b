"""A file that was edited while a question waited. Neither the edit nor an answer is lost."""

from prefdsl.cli.sitting import screens
from prefdsl.cli.sitting.answer_file import AnswerFile
from prefdsl.cli.sitting.terminal import Terminal
from prefdsl.compiler.queries.asking.contest import Pair
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Sentence, Table, Tone

_EDITED = "The file was edited meanwhile. The edit is kept, and counts from here on."
_STALE = "It changed what you were shown, so your answer is saved only as a comment."


class Edits:
    def __init__(self, file: AnswerFile, terminal: Terminal) -> None:
        self._file, self._terminal = file, terminal

    def save(self, statements: list[str], asked_of: Spec, pair: Pair | None = None) -> bool:
        """Append an answer, before any further prompt. Was the file edited?"""
        is_edited = self._file.was_edited()
        # A file that is broken for now cannot tell whether the answer still stands.
        now = self._file.load().spec if is_edited else None
        is_stale = now is not None and not _shows_the_same(now, asked_of, pair)
        try:
            self._file.append(statements, as_comments=is_stale)
        except InputError:
            self._quote("This could not be saved:", statements, "bad")
            raise
        if is_edited:
            self._terminal.say(f"{_EDITED} {_STALE}" if is_stale else _EDITED, "doubt")
            self._offer_lost_answers()
        return is_edited

    def notice(self) -> bool:
        """Was the file edited?"""
        if is_edited := self._file.was_edited():
            self._terminal.say(_EDITED, "doubt")
            self._offer_lost_answers()
        return is_edited

    def _offer_lost_answers(self) -> None:
        """An editor that had the file open may have saved its older copy over them."""
        if self._file.load().spec and (lost := self._file.lost()):
            self._quote(f"It no longer holds {counted(len(lost), 'answer')} of yours:", lost)
            if (agrees := self._terminal.agrees("Put back")) is not False:
                self._file.append(lost, as_comments=not agrees)

    def _quote(self, intro: str, statements: list[str], tone: Tone = "plain") -> None:
        self._terminal.show([Sentence(intro, tone), Table((), [(each,) for each in statements])])


def _shows_the_same(now: Spec, before: Spec, pair: Pair | None) -> bool:
    if pair is None or pair.is_made_up:
        return _scales(now) >= _scales(before)
    if not set(names := pair.sides.names) <= set(now.points.names):
        return False
    again = screens.side_by_side(Pair.of(now.points, names), now.criteria)
    return set(again.rows) == set(screens.side_by_side(pair, before.criteria).rows)


def _scales(spec: Spec) -> set[tuple[object, ...]]:
    """What the values of a made-up pair mean."""
    return {
        (each.name, each.nature, each.levels, each.unit, each.declared_range and each.show_range())
        for each in spec.criteria
    }
