"""The export formats and what each can hold."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solvers.catalog import Ability, needs
from prefdsl.compiler.backends.translation.algebra import writable
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.wording import listed


@dataclass(frozen=True, slots=True)
class Format:
    writer: str
    abilities: Ability


_HERE = "prefdsl.compiler.backends.export"
_ALGEBRAIC = Ability.INTEGER | Ability.POLYNOMIAL | Ability.QUADRATIC
_IN_WORDS = {
    Ability.INTEGER: "integer variables",
    Ability.QUADRATIC: "a quadratic objective",
    Ability.SEMIDEFINITE: "semidefinite matrices",
}

FORMATS = {
    "pyomo": Format(f"{_HERE}.script:write", _ALGEBRAIC),
    "lp": Format(f"{_HERE}.lp:write", _ALGEBRAIC),
    "mps": Format(f"{_HERE}.mps:write", _ALGEBRAIC),
    "nl": Format(f"{_HERE}.nl:write", _ALGEBRAIC | Ability.SEMIDEFINITE),
    "sdpa": Format(f"{_HERE}.sdpa:write", Ability.POLYNOMIAL | Ability.SEMIDEFINITE),
}


def export(program: Program, format: str) -> str:
    """The text of the model file. Raises InputError if the format cannot hold the program."""
    if format not in FORMATS:
        hint = f"the formats are ir, {', '.join(FORMATS)}"
        raise InputError(Diagnostic("unknown-format", f"there is no format `{format}`", hint=hint))
    needed = needs(program := writable(program))
    if lacking := needed & ~FORMATS[format].abilities:
        features = " and ".join(_IN_WORDS[ability] for ability in lacking)
        able = [f"--to {name}" for name, other in FORMATS.items() if needed in other.abilities]
        message = f"this model has {features}, which the `{format}` format cannot hold"
        raise InputError(
            Diagnostic("format-cannot-hold", message, hint=f"use {listed(able, 'or')}")
        )
    write: Callable[[Program], str] = pkgutil.resolve_name(FORMATS[format].writer)
    return write(program)
