"""The files of one spec. Every byte comes through `read`, so a caller can serve them from git."""

import stat
from collections.abc import Callable
from pathlib import Path

import charset_normalizer

from prefdsl.frontend.names import shown
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

Reader = Callable[[Path], bytes]


def read_bounded(path: Path) -> bytes:
    """The default reader. It stops just past the largest limit, and never waits on a device."""
    if stat.S_ISCHR(path.stat().st_mode):
        raise OSError(0, "It is a device")
    with path.open("rb") as stream:
        return stream.read(limits.TABLE_BYTES + 1)


class Files:
    def __init__(self, read: Reader = read_bounded, sources: dict[str, str] | None = None) -> None:
        self._read = read
        self.sources = {} if sources is None else sources

    def data(self, file: str, limit: int, named_at: Span) -> bytes:
        try:
            data = self._read(Path(file))
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or str(error) or "No such file"
            message = f"cannot read {shown(Path(file).name or file)}: {reason}"
            hint = f"looked for {file}; a path is relative to the file that names it"
            raise InputError(
                Diagnostic("unreadable-file", message, named_at, hint if named_at.line else "")
            ) from None
        check_size(len(data), limit, file, named_at)
        return data

    def text(self, file: str, limit: int, named_at: Span) -> str:
        return self.keep(file, decode(self.data(file, limit, named_at), file))

    def keep(self, file: str, text: str) -> str:
        self.sources[file] = plain_lines(text)
        return self.sources[file]


def check_size(size: int, limit: int, file: str, span: Span) -> None:
    if size > limit:
        message = f"{shown(Path(file).name)} is larger than the limit of {limit // 10**6} MB"
        raise InputError(Diagnostic("too-large", message, span, "split it, or use a sample"))


def decode(data: bytes, file: str) -> str:
    return decoded(data, file)[0]


def decoded(
    data: bytes, file: str, encoding: str | None = None, named_at: Span | None = None, how: str = ""
) -> tuple[str, str]:
    """The text and its encoding. `how` tells the user where an encoding can be named."""
    tried = encoding or "UTF-8, UTF-16 or Windows-1252"
    name, hint = shown(Path(file).name), "save it as UTF-8"
    if encoding is not None:
        try:
            text = data.decode(encoding)
        except (LookupError, ValueError) as error:
            message = f"{name} cannot be read as {shown(encoding)}: {error}"
            hint = f"name another encoding, such as utf-8, cp1250 or shift_jis, or {hint}"
            raise InputError(Diagnostic("not-text", message, named_at, hint)) from None
    else:
        # Judging by content garbles short lists of names. With a one-byte sample and no
        # threshold, the first of these encodings in which the bytes are valid wins.
        match = charset_normalizer.from_bytes(
            data,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            steps=1,
            chunk_size=1,
            threshold=float("inf"),
            preemptive_behaviour=False,
        ).best()
        text, encoding = (str(match), match.encoding) if match is not None else ("\0", "")
    if "\0" in text:
        message = f"{name} is not text in {tried}"
        hint += f", or name its encoding with {how}" * bool(how)
        raise InputError(Diagnostic("not-text", message, Span(file, 1, 1), hint))
    return text, encoding.replace("_", "-")


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def beside(file: str, written: str) -> str:
    """The path that a spec means. It may have been typed on Windows.

    `..` stays in it: after a link, that leads to the parent of the link's target.
    """
    return str(Path(file).parent / written.replace("\\", "/"))
