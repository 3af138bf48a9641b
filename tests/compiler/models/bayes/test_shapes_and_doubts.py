"""Shapes, unknown cells and the order of things; and what is said when sampling goes wrong."""

import numpy as np
import pytest
from bayes_oracle import spec_text

import prefdsl
from prefdsl.compiler.models.bayes import sampler
from prefdsl.render.present import present

ROWS = ["A 400 8 3 cloud 3", "B 340 5 6 local 8", "C 300 9 5 hybrid 5", "D 450 2 1 cloud 9"]
MIXED = """
criterion price decreasing convex
criterion skill increasing concave in 0..10
criterion size free in 0..10
criterion host categories {hosts}
criterion team near 5
alternatives {{
name price skill size host team
{rows}
}}
classes bad < good
assign D to bad
assign A to good
prefer B > A > D
weight price >= team
model m = bayes(pieces = 3)
"""


def mixed(rows=ROWS, hosts="cloud, local, hybrid"):
    return prefdsl.loads(MIXED.format(rows="\n".join(rows), hosts=hosts)).model()


def test_every_draw_has_the_declared_shapes_and_keeps_the_rules():
    model = mixed()

    def chance(criterion, high, middle, low):
        first, second, third = ({criterion: value} for value in (high, middle, low))
        return model.compare_differences((first, second), (second, third)).chance

    assert chance("skill", 10, 5, 0) == 0
    assert chance("price", 300, 375, 450) == 1
    assert model.compare({"team": 4}, {"team": 6}).chance == 0
    assert model.compare({"team": 4}, {"team": 7}).chance == 1
    assert model.compare({"price": 200}, {"price": 250}).chance == 1
    assert 0.05 < model.compare({"size": 0}, {"size": 10}).chance < 0.95
    assert model.tradeoff("price", "skill").lowest > 0
    assert [row.class_ for row in model.sort().assignments][::3] == ["good", "bad"]
    assert "in doubt which values of" in " ".join(model.fit().notes)


def test_no_figure_depends_on_the_order_of_rows_or_categories_or_on_units():
    in_thousands = [
        " ".join([name, str(int(price) / 1000), *rest])
        for name, price, *rest in map(str.split, ROWS)
    ]
    one, other = mixed().fit(), mixed(in_thousands[::-1], "hybrid, cloud, local").fit()
    assert other.weights == pytest.approx(one.weights, abs=1e-9)
    assert other.ranges["host"] == pytest.approx(one.ranges["host"], abs=1e-9)


def test_an_unknown_cell_has_its_mean_but_chances_draw_it():
    rows = "alternatives {\nname x\nA 0..8\nB 6\nC 10\n}"
    model = prefdsl.loads(f"criterion x increasing linear\n{rows}\nmodel m = bayes").model()
    assert {one.name: one.score for one in model.rank().ranking} == pytest.approx(
        {"A": 0.4, "B": 0.6, "C": 1}
    )
    assert model.chances().wins[0][1] == pytest.approx(0.25, abs=0.02)


def test_a_free_peak_is_found():
    rng = np.random.default_rng(0)
    pairs = sorted(sorted(pair, key=lambda x: abs(x - 4)) for pair in rng.integers(0, 11, (60, 2)))
    lines = [f"prefer ({a}) >= ({b})" for a, b in pairs if a != b]
    model = prefdsl.loads("\n".join(["criterion x free", *lines, "model m = bayes"])).model()
    assert model.score([[x] for x in range(11)]).argmax() == 4


def test_chains_that_cannot_move_are_an_error_for_every_query(monkeypatch):
    monkeypatch.setattr(sampler, "adapted", lambda steps, *_: np.full_like(steps, 1e-4))
    monkeypatch.setattr(sampler, "_MOST_LEAPS", 0.1)
    run = prefdsl.loads(spec_text("prefer a20 > a02") + "\nquery rank\nquery fit").run()
    assert [result.error for result in run.asked] == ["not-mixed"] * 2
    assert run.exit_status == 3


def test_a_direction_that_the_statements_oppose_is_a_warning():
    lines = [f"prefer (0, {y}, {z}) > (1, {y}, {z})" for y in (0, 1) for z in (0, 1)]
    assert [one.code for one in prefdsl.loads(spec_text(*lines)).model().warnings] == [
        "against-direction"
    ]


def test_the_text_gives_chances_in_percent():
    model = prefdsl.loads(spec_text()).model()
    assert "is 100%." in str(present(model.compare("a10", "a00")))
    assert "no statement to learn from" in str(present(model.best()))


def test_it_compiles_to_no_program_and_no_solver_checks_it():
    spec = prefdsl.loads(spec_text())
    with pytest.raises(prefdsl.InputError, match="compiles to no program"):
        spec.model().export("lp")
    assert "highs did not check" in spec.model(solver="highs").rank().notes[-1]


def test_a_shape_past_the_limit_is_refused():
    text = spec_text(model="bayes(pieces = 300)").replace(" linear", "")
    with pytest.raises(prefdsl.InputError, match="900 parameters"):
        prefdsl.loads(text).model().fit()
