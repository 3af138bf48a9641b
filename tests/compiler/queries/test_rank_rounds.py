"""What `rank` says when it is stopped part of the way."""

import numpy as np
import pytest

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
