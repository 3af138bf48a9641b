"""Two kinds of note: a caveat, which is a plain string, and a note on method."""


class MethodNote(str):
    """It says how an answer was made, and not how to read it, so it can wait until the end."""

    __slots__ = ()

    def to_plain(self) -> str:
        return str(self)
