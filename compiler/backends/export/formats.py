"""The export formats and what each can hold."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace

from prefdsl.compiler.backends.export.preparation import prepared
from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.big_m import with_binaries
from prefdsl.compiler.backends.reformulations.scaling import Units
from prefdsl.compiler.backends.solvers.catalog import Ability, needs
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
    "pyomo": Format(f"{_HERE}.script:write", _ALGEBRAIC | Ability.SOS1),
    "lp": Format(f"{_HERE}.lp:write", _ALGEBRAIC),
    "mps": Format(f"{_HERE}.mps:write", _ALGEBRAIC),
    # HiGHS and GLPK refuse a file with an SOS section, so it takes a format of its own.
    "lp-sos": Format(f"{_HERE}.lp:write", _ALGEBRAIC | Ability.SOS1),
    "mps-sos": Format(f"{_HERE}.mps:write", _ALGEBRAIC | Ability.SOS1),
    "nl": Format(f"{_HERE}.nl:write", _ALGEBRAIC | Ability.SEMIDEFINITE | Ability.SOS1),
    "sdpa": Format(f"{_HERE}.sdpa:write", Ability.POLYNOMIAL | Ability.SEMIDEFINITE),
}
_WITHOUT_BOUNDS = "The formats lp-sos, mps-sos and nl hold the sets themselves, and assume nothing."


def export(program: Program, format: str) -> str:
    """The text of the model file. Raises InputError if the format cannot hold the program."""
    if format not in FORMATS:
        hint = f"the formats are ir, {', '.join(FORMATS)}"
        raise InputError(Diagnostic("unknown-format", f"there is no format `{format}`", hint=hint))
    program, units = prepared(program)
    if program.sos1 and Ability.SOS1 not in FORMATS[format].abilities:
        program = with_binaries(program)
        program = replace(program, comments=(*program.comments, _WITHOUT_BOUNDS))
    needed = needs(program)
    if lacking := needed & ~FORMATS[format].abilities:
        features = " and ".join(_IN_WORDS[ability] for ability in lacking)
        able = [f"--to {name}" for name, other in FORMATS.items() if needed in other.abilities]
        message = f"this model has {features}, which the `{format}` format cannot hold"
        raise InputError(
            Diagnostic("format-cannot-hold", message, hint=f"use {listed(able, 'or')}")
        )
    write: Callable[[Program, Units], str] = pkgutil.resolve_name(FORMATS[format].writer)
    return write(program, units)
