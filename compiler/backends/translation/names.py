"""The user's names, in forms that a model file can carry."""

import keyword
import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from prefdsl.compiler.backends.program import Block, Program

SCALED = "_scaled"
"""Ends the name of what is not in the model's own units."""

_TAKEN = {
    *keyword.kwlist,
    # Names in the exported script, and attributes of a Pyomo model.
    *("model", "pyo", "sum", "objective", "dual", "name", "doc", "active", "index", "solutions"),
    *("objective_scaled", "polynomials", "added_cuts", "sufficient", "sos1", "sos1_sets", "list"),
    *("statistics", "config", "load", "write", "display", "clone", "clear", "values", "keys"),
    *("items", "component", "type", "ctype", "dim", "construct", "root", "transform"),
}
_SIGNS = {">=": " ge ", "<=": " le ", ">": " gt ", "<": " lt ", "~": " eq ", "+": " plus "}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_MINUS = re.compile(r"(?<!\w)-")
_UNSAFE = re.compile(r"[^A-Za-z0-9.]+")
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Component:
    """The variables, rows or sets of all the blocks of one name."""

    identifier: str
    members: list[int]
    labels: list[str]
    """The user's text, with a count after any that repeats."""
    unscaled: str = ""
    """For scaled variables, the identifier of their values in the model's units."""


class Names:
    def __init__(self, program: Program) -> None:
        self._taken = set(_TAKEN)
        self.variables = self._components(program.variables)
        self.constraints = self._components(program.constraints)
        self.sos1 = self._components(sets.block for sets in program.sos1)

    def identifier(self, name: str) -> str:
        """A Python name that is not yet in use."""
        identifier = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
        if not identifier[:1].isalpha() or identifier.lower().startswith(("inf", "nan")):
            identifier = f"x_{identifier}"  # LP readers would take it for a number
        while identifier in self._taken:
            identifier += "_"
        self._taken.add(identifier)
        return identifier

    def _components(self, blocks: Iterable[Block]) -> list[Component]:
        members: dict[str, list[int]] = defaultdict(list)
        labels: dict[str, list[str]] = defaultdict(list)
        first = 0
        for block in blocks:
            if block.size:
                members[block.name] += range(first, first + block.size)
                labels[block.name] += block.labels()
                first += block.size
        return [
            Component(
                self.identifier(name),
                members[name],
                _distinct(labels[name], " #"),
                self.identifier(name.removesuffix(SCALED)) if name.endswith(SCALED) else "",
            )
            for name in members
        ]


def symbols(components: list[Component]) -> tuple[list[str], list[str]]:
    """ASCII names in index order, and a legend for those from which the user's text is lost."""
    found: dict[int, str] = {}
    legend = []
    for component in components:
        cleaned = [_ascii(label) for label in component.labels]
        short = _distinct([text[:_LONGEST_LABEL] for text in cleaned], "_")
        for member, label, whole, text in zip(
            component.members, component.labels, cleaned, short, strict=True
        ):
            found[member] = f"{component.identifier}({text})"
            if text != whole or not label.isascii():
                legend.append(f"{found[member]} is {label}")
    return [found[member] for member in range(len(found))], legend


def comment_lines(marker: str, paragraphs: Iterable[str]) -> list[str]:
    """Short lines, from which no text can break out."""
    return [
        f"{marker} {line}"
        for paragraph in paragraphs
        for line in textwrap.wrap(printable(paragraph), 96, break_on_hyphens=False)
    ]


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def number(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(value + 0.0).removesuffix(".0")


def _ascii(label: str) -> str:
    if label.isascii() and label.isalnum():
        return label
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    spoken = _MINUS.sub(" minus ", _SIGN.sub(lambda sign: _SIGNS[sign[0]], letters))
    return _UNSAFE.sub("_", spoken).strip("_") or "_"


def _distinct(texts: list[str], separator: str) -> list[str]:
    reserved = set(texts)
    counts: dict[str, int] = {}
    result = []
    for text in texts:
        unique = text
        while text in counts and unique in reserved:
            counts[text] += 1
            unique = f"{text}{separator}{counts[text]}"
        counts.setdefault(text, 1)
        reserved.add(unique)
        result.append(unique)
    return result
