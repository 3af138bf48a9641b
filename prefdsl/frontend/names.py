"""Names: how they are written, matched and suggested."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from prefdsl.frontend.lark_parser import terminal

_AMBIGUOUS = ("lowest", "highest", "by", "using")
_MOST_CANDIDATES = 2_000
_LONGEST_SHOWN = 60


def write_name(name: str) -> str:
    """The name as a spec must spell it: bare if it can be, else quoted."""
    is_bare = terminal("NAME").fullmatch(name) and not name.startswith(('"', "-"))
    return name if is_bare and name.lower() not in _AMBIGUOUS else quoted(name)


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def read_name(written: str) -> str:
    """Only `\\"` and `\\\\` are escapes, so a Windows path can be typed as it is."""
    return re.sub(r'\\(["\\])', r"\1", written[1:-1]) if written[0] == '"' else str(written)


def fold(name: str) -> str:
    """Names that differ only in letter case, spacing or Unicode form fold to the same text."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


class Names:
    """Finds a name as it is spelled or, if just one fits, whatever its case and spacing."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = tuple(names)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _folded(self) -> dict[str, int | None]:
        folded: dict[str, int | None] = {}
        for name, index in self._exact.items():
            key = fold(name)
            folded[key] = None if key in folded else index
        return folded

    def find(self, name: str) -> int | None:
        index = self._exact.get(name)
        return self._folded.get(fold(name)) if index is None else index


def closest(name: str, candidates: Iterable[str]) -> str | None:
    by_fold = {fold(candidate): candidate for candidate in islice(candidates, _MOST_CANDIDATES)}
    matches = difflib.get_close_matches(fold(name[:_LONGEST_SHOWN]), by_fold, n=1)
    return by_fold[matches[0]] if matches else None


def suggest(name: str, candidates: Sequence[str], plural: str) -> str:
    """A hint for a name that is not among the candidates."""
    if guess := closest(name, candidates):
        return f"did you mean {shown(guess)}?"
    if not candidates:
        return f"there are no {plural}"
    more = ", …" * (len(candidates) > 12)
    return f"the {plural} are {', '.join(map(shown, candidates[:12]))}{more}"


def shown(text: str) -> str:
    """The user's text inside a message: short, and with nothing invisible."""
    text = text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"
    return "`" + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) + "`"
