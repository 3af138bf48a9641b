"""`query accuracy`: no skill on noise, and an error that is as large as the estimate's spread."""

import numpy as np
import pytest
from uta_cases import Case, random_case

import prefdsl
from prefdsl.compiler.models.uta.folds import folds_of
from prefdsl.ir.diagnostics import InputError


def noise(rng, kind, count=30):
    case, order = Case(rng.random((count, 4)), [0] * 4), rng.permutation(count).tolist()
    if kind == "ranking":
        case.links = [(">", (order[k], order[k + 1])) for k in range(count - 1)]
    else:
        places = (np.sort(rng.choice(count, 2, replace=False)) for _ in range(2 * count))
        case.links = [(">", (order[a], order[b])) for a, b in places]
    return case


@pytest.mark.parametrize(("kind", "count", "runs"), [("ranking", 30, 40), ("pairs", 16, 12)])
def test_a_random_ranking_shows_no_skill_and_an_honest_error(kind, count, runs):
    rng = np.random.default_rng(0)
    found = [noise(rng, kind, count).model("pieces = 6").accuracy() for _ in range(runs)]
    taus, errors = np.array([(each.kendall_tau, each.standard_error) for each in found]).T
    assert abs(taus.mean()) < 2.5 * taus.std() / np.sqrt(runs)
    assert 0.6 < errors.mean() / taus.std() < 1.8
    assert found[0].baseline == 0


@pytest.mark.parametrize("kind", ["ranking", "pairs", "sorting", "mixed"])
@pytest.mark.parametrize("count", [8, 60])
def test_a_fold_scores_only_points_that_it_holds_out(kind, count):
    case = random_case(np.random.default_rng(1), count, 3, kind, 0.1)
    folds = folds_of(case.model().compiled().training)
    assert len(folds) >= 5
    assert not any(fold.scored.touching(~fold.held_out).any() for fold in folds)


def test_a_task_is_held_out_whole_and_every_choice_is_scored():
    rng = np.random.default_rng(2)
    lines = ["criterion x increasing", "criterion y increasing", "model m = uta"]
    for _ in range(12):
        chosen, *others = sorted(map(tuple, rng.random((4, 2)).tolist()), key=sum, reverse=True)
        lines += [f"prefer {chosen} > {other}" for other in others]
    model = prefdsl.loads("\n".join(lines)).model()
    folds = folds_of(model.compiled().training)
    assert [4 * len(fold.scored) for fold in folds] == [3 * fold.held_out.sum() for fold in folds]
    assert sum(len(fold.scored) for fold in folds) == 36
    assert model.accuracy().kendall_tau > 0.8


def test_a_shape_that_memorises_does_no_better_than_the_commonest_class():
    rng = np.random.default_rng(9)
    case = Case(rng.random((40, 6)), [0] * 6, classes=2)
    case.assigned = [(a, int(a % 4 > 0), int(a % 4 > 0)) for a in range(40)]
    model = case.model("pieces = 10")
    assert model.fit().accuracy == 1
    found = model.accuracy()
    assert found.baseline == 0.75 and found.accuracy < 0.75 + found.standard_error < 0.9
    assert [each.code for each in found.warnings] == ["no-better-than-commonest"]


@pytest.mark.parametrize("objective", ["predict", "error"])
def test_the_true_shape_validates_best(objective):
    values = np.random.default_rng(10).random((40, 2))
    worth = np.minimum(values[:, 0], 0.5) + np.maximum(values[:, 1], 0.5) + 0.05 * values.sum(1)
    order = np.argsort(-worth).tolist()
    case = Case(values, [1, 1], [(">", (order[k], order[k + 1])) for k in range(39)])
    stiff, true = (case.model(f"pieces = {k}, objective = {objective}").accuracy() for k in (1, 2))
    assert stiff.kendall_tau < 0.85 < 0.95 < true.kendall_tau


def test_rankings_and_classes_each_get_their_error():
    found = random_case(np.random.default_rng(3), 40, 3, "mixed", 0.1).model().accuracy()
    assert {"baseline", "standard_error", "kendall_tau_standard_error"} <= set(found.to_dict())
    text = str(found)
    assert f"{found.standard_error:.1%}" in text and f"{found.baseline:.1%}" in text
    assert f"{found.kendall_tau_standard_error:.3f}" in text


def test_one_statement_is_too_few():
    with pytest.raises(InputError, match="too few"):
        Case(np.eye(2), [1, 1], [(">", (0, 1))]).model().accuracy()
