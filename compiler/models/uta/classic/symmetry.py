"""Free criteria that the spec does not tell apart.

A convex fit gives such criteria equal marginals by itself, as its answer is unique. The search for
peaks is not convex: the order of the criteria alone could lead it to either of two mirror images.
"""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Block, each, numbers
from prefdsl.compiler.models.uta.classic.control_points import control_polygons
from prefdsl.compiler.models.uta.classic.first_stage import FirstStage
from prefdsl.compiler.models.uta.classic.peaks import PeakSearch, is_as_good
from prefdsl.compiler.models.uta.formulation import joined
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import training_set
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.order import criterion_colours
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.requests import Shape


def fair_normalisation(
    space: Space, stage: FirstStage, shapes: tuple[Shape, ...], settings: Settings, most: int
) -> tuple[FirstStage, Floats]:
    """The best row, and the stage with equal marginals for criteria that are interchangeable."""
    free = control_polygons(space)
    row, least = PeakSearch(space, stage, free, settings, most).best()
    if len(free) < 2 or not (pairs := _interchangeable(space, shapes)):
        return stage, row
    if len(space.training.stated) < len(training_set(space.training.spec).stated):
        return stage, row  # A fold of cross-validation lacks the symmetry of the whole.
    variables = np.split(np.arange(space.basis.size), [part.stop for part in space.basis.slices])
    one, other = (np.concatenate([variables[j] for j in side]) for side in zip(*pairs, strict=True))
    rows = Sparse.from_entries(*joined(each(one), each(other, -1.0)), (len(one), space.size))
    block = Block("interchangeable", len(one), numbers(len(one)))
    stage = replace(stage, program=stage.program.with_rows(block, rows, 0.0, 0.0))
    row, error = PeakSearch(space, stage, free, settings, most).best()
    if is_as_good(error, least):
        return stage, row
    columns = sorted(set(space.training.columns[np.ravel(pairs)].tolist()))
    criteria = [space.training.spec.criteria[column] for column in columns]
    message = (
        f"no certain fit: the spec says the same of {', '.join(c.name for c in criteria)}, but "
        "every optimal fit treats them differently, and nothing says which way round"
    )
    hint = "give one of them a direction, or add a statement that tells them apart"
    raise UncertainError(Diagnostic("fit-uncertain", message, criteria[0].span, hint))


def _interchangeable(space: Space, shapes: tuple[Shape, ...]) -> list[tuple[int, int]]:
    """Each free criterion that has an earlier equal, with the first of those."""
    colours = criterion_colours(space.training.spec, shapes)[space.training.columns].tolist()
    free = [j for j, spline in enumerate(space.basis.splines) if spline.is_free and spline.size]
    return [(first, j) for j in free if (first := colours.index(colours[j])) != j]
