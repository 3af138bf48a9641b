"""The verdicts on all pairs at sizes where the quick routes take over, against `linprog`."""

from itertools import combinations

import numpy as np
import pytest
from ranked_tables import ranked, spec
from scipy.optimize import linprog

from prefdsl.compiler.models.feasibility.system import System


@pytest.mark.parametrize("direction", ["increasing", "free"])
def test_dominance_equals_two_programs_a_pair(direction):
    table, order, chain = ranked(2, 170, 5, 12)
    model = spec(table, "cone", chain, direction=direction).model("m")
    found = {(a, b): verdict for a, verdict, b in model.dominance().relations}
    rows = table[order[1:]] - table[order[:-1]]
    bounds = (0 if direction == "increasing" else None, None)

    def can_top(a, b):
        matrix = np.vstack([rows, table[b] - table[a]])
        return linprog(np.zeros(5), matrix, -np.ones(len(matrix)), bounds=bounds).status == 0

    symbols = {(True, True): "?", (True, False): ">", (False, True): "<", (False, False): "~"}
    for a, b in list(combinations(range(170), 2))[::97]:
        assert found.get((f"a{a}", f"a{b}"), "?")[0] == symbols[can_top(a, b), can_top(b, a)]


@pytest.mark.parametrize(
    ("seed", "model"), [(0, "pieces = 3"), (1, "pieces = 4"), (2, "pieces = 4")]
)
def test_games_of_value_zero_need_no_exact_program(seed, model, monkeypatch):
    """The ranking follows one criterion's top piece, and most alternatives lie below that."""
    generator, pieces = np.random.default_rng(seed), int(model[-1])
    table = generator.random((60, 3)).round(3)
    features = np.clip(table[:, :, None] * pieces - np.arange(pieces), 0, 1).reshape(60, -1)
    order = np.argsort(-(features[:14] @ generator.random(3 * pieces) + 1e3 * features[:14, -1]))
    exact = []
    solve = System.solve
    monkeypatch.setattr(System, "solve", lambda *asked: exact.append(1) or solve(*asked))
    chain = "prefer " + " > ".join(f"a{i}" for i in order)
    relations = spec(table, f"robust({model})", chain).model("m").dominance().relations
    found = {(a, b): verdict for a, verdict, b in relations}
    assert len(exact) < 20 + 2 * sum("=" in verdict for verdict in found.values())
    rows = features[order[1:]] - features[order[:-1]]

    def can(a, b, lead):
        limits = np.append(-np.ones(len(rows)), -lead)
        return (
            linprog(0 * rows[0], np.vstack([rows, features[b] - features[a]]), limits).status == 0
        )

    for a, b in list(combinations(range(60), 2))[::19]:
        verdict = found.get((f"a{a}", f"a{b}"), "?")
        assert can(a, b, 1) == (verdict in ("?", ">", ">="))
        assert can(b, a, 1) == (verdict in ("?", "<", "<="))
        assert (can(a, b, 0) and can(b, a, 0)) == (verdict not in ("<", ">"))


def test_a_time_limit_marks_what_is_unknown_and_is_not_remembered():
    table, _, chain = ranked(4, 12, 3, 3)
    loaded = spec(table, "cone", chain, "query dominance", "query rank", "query best")
    stopped = loaded.run(time_limit=1e-9).to_dict()
    for result in stopped["results"]:
        assert "unknown" in str(result)
    assert stopped["results"] or stopped["diagnostics"][0]["code"] == "time-limit"
    assert "unknown" not in str(loaded.run().to_dict()["results"])
