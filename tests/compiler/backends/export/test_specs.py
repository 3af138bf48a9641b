"""Whole specs, exported."""

import json

import pyomo.environ as pyo
import pytest
import readers
from report_specs import cars

import prefdsl
from prefdsl.compiler.backends.export import export
from prefdsl.compiler.backends.export.pyomo_model import to_pyomo
from prefdsl.compiler.backends.program import ProgramBuilder
from prefdsl.render.ir_json import spec_json


@pytest.mark.parametrize("objective", ["error", "single_error"])
def test_script_of_a_spline_model_prints_the_fitted_error(objective, capsys):
    text = cars(30, [f"uta(degree = 4, objective = {objective})"], ranked=30, noise=0.2)
    model = prefdsl.loads(text).model()
    script = {"__name__": "model"}
    exec(export(model.compiled().program(None), "pyomo"), script)
    script["main"]()
    assert model.fit().error > 0.01
    assert float(capsys.readouterr().out.split()[1]) == pytest.approx(model.fit().error, rel=1e-4)


def test_script_settles_when_many_fits_are_optimal():
    kind = "uta(degree = 7, pieces = 2, objective = single_error)"
    model = prefdsl.loads(cars(60, [kind], ranked=20, noise=0.1, seed=15)).model()
    assert readers.script(model.export("pyomo")) == pytest.approx(0, abs=1e-7)


def test_ir_holds_what_the_compiler_is_given():
    spec = prefdsl.loads(
        """
        criterion size increasing
        criterion grade decreasing levels a < b
        alternatives {
          name  size                    grade
          東京  0.12345678901234567891  a
          B     2                       b
        }
        classes low < high
        prefer 東京 >= (1, b)
        assign B to low..high
        model m = rescale(within = 2.5)
        expect 東京 > B
        """
    )
    ir = json.loads(spec_json(spec.ir))
    assert [each["direction"] for each in ir["criteria"]] == ["increasing", "decreasing"]
    assert ir["points"][0]["exact"][0] == "0.12345678901234567891"
    assert ir["points"][1] == {"name": "B", "values": [2, 1]}
    weak, assigned = sorted(ir["statements"], key=lambda each: each["span"]["line"])
    assert (weak["text"], weak["relation"], weak["span"]["line"]) == ("東京 >= (1, b)", ">=", 10)
    assert ir["points"][weak["points"][1]] == {"values": [1, 1]}
    assert assigned["classes"] == ["low", "high"]
    assert ir["models"][0]["within"] == "5/2"
    assert ir["queries"][0]["expected_verdict"] == ">"


@pytest.mark.parametrize("format", ["pyomo", "lp", "mps", "nl", "sdpa"])
def test_a_program_with_no_variable_is_written(format):
    builder = ProgramBuilder("empty")
    builder.constraints("statement", 1, lambda: ["A >= B"], lower=0.0)
    assert export(builder.build(), format)


def test_a_program_with_no_variable_keeps_its_contradiction():
    builder = ProgramBuilder("empty")
    builder.constraints("statement", 1, lambda: ["A > B"], lower=1.0)
    model = to_pyomo(builder.build())
    found = pyo.SolverFactory("highs").solve(model, load_solutions=False)
    assert str(found.solver.termination_condition) == "infeasible"
