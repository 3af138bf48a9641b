"""What the plots draw is what the model found."""

import numpy as np
import pytest
from report_specs import cars

import prefdsl
from prefdsl.ir.requests import Verdict
from prefdsl.report.hasse_diagram import readable_top
from prefdsl.report.hasse_layout import lay_out
from prefdsl.report.plots import model_figures
from prefdsl.report.views import MOST_PAIRED, MOST_SEARCHED, findings_of
from prefdsl.results.order import CODE


def test_curves_and_bars_add_up_to_the_scores():
    spec = prefdsl.loads(cars(12, ["uta(pieces = 2, degree = 3)"], ranked=12))
    model = spec.model()
    figures = model_figures(model.compiled())
    scores = [place.score for place in model.rank().ranking]
    stacks = figures["Each score, split by criterion"].axes[0].containers
    assert [bar.get_x() + bar.get_width() for bar in stacks[-1]] == pytest.approx(scores)
    curves = [axes.lines[0].get_data() for axes in figures["What each value is worth"].axes]
    columns = spec.ir.alternatives.values.T
    read_off = sum(np.interp(column, *curve) for column, curve in zip(columns, curves, strict=True))
    assert sorted(read_off, reverse=True) == pytest.approx(scores, abs=1e-3)
    assert len(model.plot(model.fit())) == 2


def test_rank_bounds_hold_the_exact_ranges():
    model = prefdsl.loads(cars(MOST_SEARCHED + 1, ["cone"], ranked=25)).model()
    bounds = {place.name: place for place in findings_of(model.compiled()).views["rank"].ranking}
    for exact in model.rank().ranking:
        bound = bounds[exact.name]
        assert bound.best_rank <= exact.best_rank <= exact.worst_rank <= bound.worst_rank


@pytest.mark.parametrize("criteria", [1, 2, 4, 12])
def test_top_of_a_hasse_diagram_is_whole_and_nothing_overlaps(criteria):
    values = np.random.default_rng(criteria).random((200, criteria))
    beats = (values[:, None] > values).all(axis=2)
    codes = [CODE[verdict] for verdict in (Verdict.BETTER, Verdict.WORSE, Verdict.EQUAL)]
    matrix = np.select([beats, beats.T, np.eye(200, dtype=bool)], codes, CODE[Verdict.OPEN])
    rows, diagram = readable_top(matrix)
    assert len(rows) >= 15
    assert set(np.flatnonzero(beats[:, rows].any(axis=1))) <= set(rows)
    layout = lay_out(diagram.layers, diagram.links)
    layers, across = np.array(diagram.layers), np.array(layout.across)
    for layer in set(diagram.layers):
        assert np.diff(np.sort(across[layers == layer])).min(initial=1) > 0.999
    for link, route in zip(diagram.links, layout.routes, strict=True):
        for layer, place in enumerate(route[1:-1], start=layers[link.upper] + 1):
            assert np.abs(across[layers == layer] - place).min() > 0.5


def test_the_best_is_shown_where_the_pairs_are_too_many():
    model = prefdsl.loads(cars(MOST_PAIRED + 1, ["cone"], ranked=5)).model()
    assert [kind for kind, view in findings_of(model.compiled()).views.items() if view] == [
        "fit",
        "best",
    ]


def test_the_sensitivity_plot_draws_each_stretch_and_who_takes_over():
    model = prefdsl.loads(cars(8, ["uta"], ranked=2)).model()
    answer = model.sensitivity()
    (axes,) = model.plot(answer)[0].axes
    drawn = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in axes.containers[1]]
    assert np.allclose(drawn, [(each.lowest, each.highest) for each in answer.weights])
    successors = [name for each in answer.weights for name in (*each.below, *each.above)]
    assert successors and [text.get_text().strip(" ◂▸") for text in axes.texts] == successors


def test_weights_stand_under_their_groups_with_their_ranges():
    rules = "group ride = noise, comfort\nweight ride in 20%..30%\n"
    model = prefdsl.loads(cars(4, ["robust"], ranked=2) + rules).model()
    (axes,) = model.plot(model.fit())[0].axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names == ["ride", "noise", "comfort", "price", "reach"]
    assert axes.texts[0].get_text().endswith("(20%–30%)")
