"""Numbers, counts and lists inside sentences."""

from collections.abc import Sequence


def shortest(value: float) -> str:
    """The shortest decimal that gives this float back."""
    return repr(float(value)).removesuffix(".0")


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def either(choices: Sequence[str]) -> str:
    return listed(choices, "or")
