"""Counts and lists inside sentences."""

from collections.abc import Sequence


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def either(choices: Sequence[str]) -> str:
    return listed(choices, "or")
