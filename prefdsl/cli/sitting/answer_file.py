"""The spec as a sitting changes it.

Each change reads the file anew and replaces it in one step, so edits made meanwhile are kept.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from prefdsl.api.files import line_end_of, read_text
from prefdsl.api.writing import write_atomically
from prefdsl.frontend.files import plain_lines, read_bounded
from prefdsl.frontend.loader import Checked, check_file
from prefdsl.frontend.parser import parse
from prefdsl.frontend.syntax_errors import without_comment

_TAKEN_BACK = "# taken back: "
_LINE_START = r"(?<![^\r\n\ufeff])"


@dataclass(frozen=True)
class _Change:
    """Whole lines that took the place of others, or of none."""

    old: str
    new: str
    filler: str = ""
    """The line end that the file lacked."""
    own: tuple[str, ...] = ()
    """The sitting's statements that it added, or took back."""


class AnswerFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.own: list[str] = []
        """The statements that this sitting wrote, and that stand."""
        self._changes: list[_Change] = []
        self._read: dict[Path, int] = {}

    @property
    def answers(self) -> int:
        return sum(not change.old for change in self._changes)

    def load(self) -> Checked:
        self._read = {}
        return check_file(self.path, read=self._remembering)

    def was_edited(self) -> bool:
        """Since the last `load`. Its tables and includes count too."""
        try:
            return any(hash(read_bounded(path)) != seen for path, seen in self._read.items())
        except OSError:
            return True

    def append(self, statements: list[str], *, as_comments: bool = False) -> None:
        text = read_text(self.path)
        end = line_end_of(text)
        new = "".join("# " * as_comments + statement + end for statement in statements)
        filler = end * (not text.endswith(("\n", "\r")))
        write_atomically(self.path, text + filler + new)
        if not as_comments:
            self._changes.append(_Change("", new, filler, tuple(statements)))
            self.own += statements

    def text_at(self, line: int) -> str:
        """Of the statement that starts there."""
        return _statements(read_text(self.path))[line][1]

    def own_lines(self) -> dict[int, str]:
        """This sitting's statements, by the lines on which they now start."""
        if not self.own:
            return {}
        left, found = {_code(statement): statement for statement in self.own}, {}
        counts = Counter(map(_code, self.own))
        for line, (_, text) in reversed(_statements(read_text(self.path)).items()):
            if counts[code := _code(text)] > 0:
                counts[code] -= 1
                found[line] = left[code]
        return found

    def take_back(self, line: int) -> None:
        """The statement that starts there becomes a comment."""
        text, own = read_text(self.path), self.own_lines().get(line)
        mark = "\ufeff" * text.startswith("\ufeff")
        rows = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text.removeprefix(mark))
        chosen = slice(line - 1, _statements(text)[line][0])
        old, new = "".join(rows[chosen]), "".join(_TAKEN_BACK + row for row in rows[chosen])
        rows[chosen] = [new]
        write_atomically(self.path, mark + "".join(rows))
        self._changes.append(_Change(old, new, own=(own,) if own else ()))
        if own:
            self.own.remove(own)

    def undo(self) -> str:
        """Reverse the last change, and say what came of that."""
        if not self._changes:
            return "There is nothing to undo in this sitting."
        change, text = self._changes.pop(), read_text(self.path)
        found = [*re.finditer(_LINE_START + re.escape(change.new), text)]
        if not found:
            return "Those lines have been edited since, so they stay as they are."
        before, after = text[: found[-1].start()], text[found[-1].end() :]
        before = before if after else before.removesuffix(change.filler)
        write_atomically(self.path, before + change.old + after)
        if change.old:
            self.own += change.own
            return f"Put back: {change.old.strip()}"
        self._forget(change.own)
        return f"Removed: {'; '.join(change.own)}"

    def lost(self) -> list[str]:
        """This sitting's statements of which an edit has left no trace. It lets go of them."""
        gone = list((Counter(self.own) - Counter(self.own_lines().values())).elements())
        self._forget(tuple(gone))
        comments = "".join(re.findall("#.*", read_text(self.path)))
        return [each for each in gone if _code(each) not in "".join(comments.split())]

    def _forget(self, statements: tuple[str, ...]) -> None:
        self.own = list((Counter(self.own) - Counter(statements)).elements())

    def _remembering(self, path: Path) -> bytes:
        data = read_bounded(path)
        self._read[path] = hash(data)
        return data


@lru_cache(maxsize=1)
def _statements(text: str) -> dict[int, tuple[int, str]]:
    """The last line and the text of each, by its first line."""
    plain = plain_lines(text)
    rows = plain.split("\n")
    spans = ((each.keyword.line or 0, each.end.line or 0) for each in parse(plain, "").lines)
    return {first: (last, "\n".join(rows[first - 1 : last])) for first, last in spans}


def _code(statement: str) -> str:
    """What no change of layout alters."""
    return "".join("".join(map(without_comment, statement.split("\n"))).split())
