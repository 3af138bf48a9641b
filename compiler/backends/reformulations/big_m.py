"""SOS1 sets as binaries and big-M rows, for solvers and formats that have no such sets.

Each member x gets a binary z and the row x ≤ M·z, and the binaries of a set add up to at most 1.
Where M is the member's own upper bound, nothing changes. Where it is a smaller, assumed bound, the
result is a restriction: its points are the program's, but it may lack some or all of them.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from prefdsl.compiler.backends.program import Labels, Program, ProgramBuilder, Sos1Sets, each
from prefdsl.ir.arrays import Floats


def with_binaries(program: Program) -> Program:
    """A program without sets. New variables and rows follow its own; comments state each M."""
    if not program.sos1:
        return program
    builder = ProgramBuilder.extending(program)
    for sets in program.sos1:
        name, size, labels = sets.block.name, sets.block.size, sets.block.labels
        bounds, flags = _bounds(program, sets), []
        assert np.isfinite(bounds).all() and (program.lower[sets.members] >= 0).all()
        for place, (members, big_m) in enumerate(zip(sets.members.T, bounds.T, strict=True)):
            numbered = partial(_numbered, labels, place + 1)
            flag = builder.variables(f"{name}_on", size, numbered, lower=0, upper=1, integer=True)
            terms = each(members), each(flag, -big_m)
            builder.constraints(f"{name}_big_m", size, numbered, *terms, upper=0)
            flags.append(each(flag))
        builder.constraints(name, size, labels, *flags, upper=1)
        builder.comments.append(_notice(program, sets))
    return replace(builder.build_like(program), sos1=())


def is_restriction(program: Program) -> bool:
    """Whether `with_binaries` assumes a bound that the program does not state."""
    return any((sets.big_m < program.upper[sets.members]).any() for sets in program.sos1)


def _bounds(program: Program, sets: Sos1Sets) -> Floats:
    return np.minimum(sets.big_m, program.upper[sets.members])


def _numbered(labels: Labels, place: int) -> list[str]:
    return [f"{label} {place}" for label in labels()]


def _notice(program: Program, sets: Sos1Sets) -> str:
    name = sets.block.name
    notice = f"The SOS1 sets `{name}` are written with the binaries `{name}_on`."
    assumed = sets.big_m[sets.big_m < program.upper[sets.members]]
    if not len(assumed):
        return notice
    least, most = f"{assumed.min():.6g}", f"{assumed.max():.6g}"
    bound = least if least == most else f"between {least} and {most}"
    return (
        f"{notice} The rows `{name}_big_m` ASSUME an upper bound on their members, which is "
        f"{bound}. If there is no solution, that holds only within those bounds."
    )
