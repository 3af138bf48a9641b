"""SOS1 sets in which each member is in one set only, and in some row.

The NL format keeps only the last set of a variable, and CBC refuses a member that it has not met in
a row. So the place of such a member x goes to a new variable y, with the row y − x = 0.
"""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, each, numbers


def with_copied_members(program: Program) -> Program:
    """The same optimum. New variables and rows follow the program's own."""
    if not program.sos1:
        return program
    matrix = program.matrix
    is_bounded = np.isfinite(program.row_lower) | np.isfinite(program.row_upper)
    members = np.concatenate([sets.members.ravel() for sets in program.sos1])
    is_copied = np.ones(len(members), dtype=bool)
    is_copied[np.unique(members, return_index=True)[1]] = False
    is_copied |= ~np.isin(members, matrix.columns[is_bounded[matrix.rows]])
    if not (count := len(originals := members[is_copied])):
        return program
    builder, labels = ProgramBuilder.extending(program), numbers(count)
    copies = builder.variables("copy", count, labels, lower=0, upper=program.upper[originals])
    terms = each(copies), each(originals, -1)
    builder.constraints("copy_is", count, labels, *terms, lower=0, upper=0)
    members[is_copied] = copies
    parts = np.split(members, np.cumsum([sets.members.size for sets in program.sos1]))
    sos1 = tuple(
        replace(sets, members=part.reshape(sets.members.shape))
        for sets, part in zip(program.sos1, parts, strict=False)
    )
    return replace(builder.build_like(program), sos1=sos1)
