"""Exports of whole specs whose criteria are in very small or very large units, or far from 0."""

import re
from decimal import Decimal

import pyomo.environ as pyo
import pytest
import readers

import prefdsl

TABLE = {"A": (5, 2, 4), "B": (2, 4, 3), "C": (4, 1, 1), "D": (1, 5, 2), "E": (1, 1, 2)}
STATEMENTS = "prefer A > B\nprefer B > C\nclasses low < high\nassign B to high\nassign E to low"
PLAIN = (0, 0, 0), (0, 0, 0)
UNITS = [((-9, 0, 9), (0, 0, 0)), ((9, 9, 9), (0, 0, 0)), ((-9, -9, -6), (10**9, 0, -(10**8)))]
"""Powers of ten, and offsets in those units."""


def model_of(kind, powers, offsets):
    def cells(values):
        parts = zip(values, offsets, powers, strict=True)
        return " ".join(
            f"{Decimal(value + offset).scaleb(power):f}" for value, offset, power in parts
        )

    lines = [f"criterion {name} increasing" for name in "xyz"]
    lines += ["alternatives {", "name x y z", *(f"{name} {cells(TABLE[name])}" for name in TABLE)]
    return prefdsl.loads("\n".join([*lines, "}", STATEMENTS, f"model m = {kind}"])).model()


def optima(model, folder, *compared):
    """By the script, by the Pyomo model, and by HiGHS and SCIP from files, as their headers say."""
    yield readers.script(model.export("pyomo", *compared))
    built = model.to_pyomo(*compared)
    found = pyo.SolverFactory("highs").solve(built, load_solutions=False)
    if is_solved := pyo.check_optimal_termination(found):
        built.solutions.load_from(found)
    yield pyo.value(built.objective) if is_solved else None
    for format, reader in ("lp", readers.highs), ("mps", readers.scip), ("nl", readers.scip):
        (path := folder / f"model.{format}").write_text(text := model.export(format, *compared))
        unit = re.search(r"(\S+) \* (the optimum of )?objective_scaled", text)
        value = reader(path)
        yield value and value * (float(unit[1]) if unit else 1) * (-1 if "MINUS" in text else 1)


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("kind", ["cone", "robust", "rescale"])
def test_a_comparison_has_the_same_optimum_in_any_units(kind, units, tmp_path):
    model, plain = model_of(kind, *units), model_of(kind, *PLAIN)
    for pair, always_wins in (("A", "E"), True), (("C", "D"), False):
        assert (plain.compare(*pair).verdict == ">") == always_wins
        expected = readers.script(plain.export("pyomo", *pair))
        assert (expected is None or expected > 0) == always_wins
        for optimum in optima(model, tmp_path, *pair):
            assert optimum == (None if expected is None else pytest.approx(expected, abs=1e-6))


@pytest.mark.parametrize("units", UNITS)
def test_a_fit_has_the_same_optimum_in_any_units(units, tmp_path):
    kind = "uta(objective = gap, pieces = 2)"
    expected = readers.script(model_of(kind, *PLAIN).export("pyomo"))
    assert list(optima(model_of(kind, *units), tmp_path)) == pytest.approx([expected] * 5)


@pytest.mark.parametrize("units", [PLAIN, *UNITS])
def test_margin_has_the_norm_of_the_exact_weights(units, tmp_path):
    model = model_of("margin", *units)
    expected = sum(weight**2 for weight in model.fit().weights.values()) / 2
    assert list(optima(model, tmp_path)) == pytest.approx([expected] * 5, rel=1e-5, abs=0)


def test_weights_keep_their_names_and_units_in_pyomo():
    model = model_of("margin", *UNITS[1])
    script = {"__name__": "model"}
    exec(model.export("pyomo"), script)
    for built in model.to_pyomo(), script["build_model"]():
        assert script["solve"](built) == "optimal"
        found = {name: pyo.value(built.weight[name]) for name in "xyz"}
        assert found == pytest.approx(model.fit().weights, rel=1e-5, abs=1e-15)
    assert re.search(r"weight\[x\] = 1e-\d\d \* weight_scaled\[x\]", model.export("lp"))
    assert "scaled" not in model_of("margin", *PLAIN).export("lp").lower()
