"""Rank ranges against mixed-integer programs, and when the search is stopped on the way."""

import numpy as np
import pytest
from ranked_tables import ranked, spec
from scipy.optimize import Bounds, LinearConstraint, milp

import prefdsl
from prefdsl.compiler.queries.rank_ranges import rank_ranges
from prefdsl.compiler.settings import Tuning, time_limit_error


def compiled(kind):
    table = np.random.default_rng(0).integers(0, 100, (40, 4))
    table[1] = table[0]
    rows = [f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(table.tolist())]
    lines = [f"criterion c{j} increasing" for j in range(4)]
    lines += ["alternatives {", "name c0 c1 c2 c3", *rows, "}", f"model m = {kind}"]
    lines += ["prefer (3, 2, 4, 3) > (0, 0, 0, 0)", "prefer (5, 0, 4, 0) > (0, 3, 0, 1)"]
    return prefdsl.loads("\n".join(lines)).model("m").compiled()


@pytest.mark.parametrize("kind", ["cone", "rescale"])
def test_more_rounds_narrow_the_bounds_down_to_the_ranges(kind):
    model = compiled(kind)
    exact = rank_ranges(model, model.spec.alternatives)
    assert not exact.unknown.any()
    model.settings.tuning = Tuning(first_rank_steps=4)
    slacks = []
    for allowed in 0, 78, 110, 10**6:
        turns = iter(range(allowed))

        def stop(task, *_, turns=turns):
            if task == "ranks" and next(turns, None) is None:
                raise time_limit_error()

        model.settings.progress = stop
        found = rank_ranges(model, model.spec.alternatives)
        assert (found.best <= exact.best).all()
        assert (found.worst >= exact.worst).all()
        slack = exact.best - found.best + found.worst - exact.worst
        assert not slack[~found.unknown].any()
        slacks.append((slack.sum(), found.unknown.sum()))
    assert slacks[0] > slacks[1] > slacks[2] > slacks[3] == (0, 0)


def fewest_broken(conditions, rows):
    """By big-M over weights that sum to 1, where no condition is below -1."""
    count, width = conditions.shape
    is_flag = np.repeat([0, 1], [width, count])
    constraints = [
        LinearConstraint(np.hstack([conditions, np.eye(count)]), 0),
        LinearConstraint(np.pad(rows, ((0, 0), (0, count))), 1e-5),
        LinearConstraint(1 - is_flag, 1, 1),
    ]
    return round(
        milp(is_flag, integrality=is_flag, bounds=Bounds(0, 1), constraints=constraints).fun
    )


def test_rank_ranges_equal_a_mixed_integer_program():
    table, order, chain = ranked(1, 24, 4, 3)
    rows = table[order[:-1]] - table[order[1:]]
    for place in spec(table, "cone", chain).model("m").rank().ranking[::4]:
        row = int(place.name[1:])
        leads = table[row] - np.delete(table, row, axis=0)
        assert place.best_rank == 1 + fewest_broken(leads, rows)
        assert place.worst_rank == len(table) - fewest_broken(-leads, rows)
