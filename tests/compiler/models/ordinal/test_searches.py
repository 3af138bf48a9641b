"""The quick routes at sizes where they take over, held against independent programs."""

import numpy as np
import pytest
from ranked_tables import ranked, spec
from scipy.optimize import linprog

import prefdsl


@pytest.mark.parametrize("count", [90, 400])
def test_many_pieces_and_a_long_ranking_equal_linprog(count):
    table = np.random.default_rng(count).random((count, 2)).round(5)
    order = np.argsort(-np.sqrt(table).sum(axis=1) - table.prod(axis=1) * (count > 100))
    features = np.clip(table[:, :, None] * 40 - np.arange(40), 0, 1).reshape(count, -1)
    rows = features[order[1:]] - features[order[:-1]]
    chain = "prefer " + " > ".join(f"a{i}" for i in order)
    model = spec(table, "robust(pieces = 40)", chain).model("m")
    if linprog(np.zeros(80), rows, -np.ones(count - 1)).status == 0:
        assert model.compare(f"a{order[3]}", f"a{order[5]}").verdict == ">"
    else:
        with pytest.raises(prefdsl.ConflictError):
            model.compare("a0", "a1")


@pytest.mark.parametrize("kind", ["cone", "rescale", "robust(pieces = 2)", "uta"])
def test_questions_from_nothing_reach_a_best_alternative(kind):
    table = ranked(6, 12, 3, 2)[0]
    values, answers = table.sum(axis=1), []
    while (question := spec(table, kind, *answers).model("m").question()).goal == "best":
        better, worse = sorted((question.left, question.right), key=lambda n: -values[int(n[1:])])
        assert f"prefer {better} > {worse}" not in answers
        answers.append(f"prefer {better} > {worse}")
    assert answers
    winners = spec(table, kind, *answers).model("m").best().necessary
    assert winners
    assert kind == "rescale" or f"a{values.argmax()}" in winners
