"""An exported model, read by another program, has the optimum that we find."""

import itertools
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import clarabel
import numpy as np
import pyomo.environ as pyo
import pytest
import readers
from scipy import sparse
from solver_programs import lowest_point_program, monotone_fit_program, program_of, require_solver

from prefdsl.compiler.backends.export import FORMATS, export
from prefdsl.compiler.backends.export.pyomo_model import to_pyomo
from prefdsl.compiler.backends.program import ProgramBuilder, each
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.backends.solvers.ipopt import idaes_folder
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import InputError

NAMES = [
    *("a b", "a_b", "a-b", "a b", "a b #2", "a_b_2", "", "007", "end", "free", "1e5", "x" * 900),
    *(
        'it\'s "q"',
        "two\nlines",
        "car\rriage",
        "back\\",
        "東京",
        "大阪",
        "é",
        "e",
        "\u2028",
        "\x00",
    ),
    *("'''\nraise SystemExit(7)", "*", "A > B", "A >= B", "<b>&", "coding: rot13"),
]


def named_program():
    text = " ".join(NAMES)
    builder = ProgramBuilder(text, text)
    costs = np.arange(1, len(NAMES) + 1)
    x = builder.variables("name", len(NAMES), lambda: NAMES, cost=costs)
    builder.constraints("name", len(NAMES), lambda: NAMES, each(x), lower=costs, upper=2 * costs)
    builder.variables("in", 1, lambda: ["unused"])
    return builder.build()


LINEAR = {
    "rows and bounds": program_of(
        [1, 0, 1, 1, -1, 1 / 3],
        [[1, 1, 0, 0, 0, 0], [-1, 1, 0, 0, 0, 0], [0] * 6, [1] * 6],
        [3, -2, -1, -np.inf],
        [3, 1, 1, np.inf],
        lower=[-np.inf, -np.inf, 5, -4, -np.inf, -7],
        upper=[np.inf, np.inf, 5, -2, -1, np.inf],
    ),
    "no objective": program_of([0, 0], [[1, 1]], 1),
    "no rows": program_of([1, -1], lower=2, upper=3),
    "names": named_program(),
    "straight": monotone_fit_program(2, 0),
    "cubic": monotone_fit_program(3, 1),
    "degree 9": monotone_fit_program(9, 1),
    "maximum": lowest_point_program(np.array([2, -1, 0.5, -2, 3])),
}
QUADRATIC = {
    "quadratic": program_of([1, -3], [[1, 2]], 1, square=[[2, -1], [-1, 3]], lower=-9, upper=9),
    "quadratic spline": monotone_fit_program(5, 1, squared=True),
}
INTEGER = {
    "integer": program_of(
        [3, 2, -1], [[2, 2, 1]], high=4.5, lower=[0, 0, -3], integer=True, maximise=True
    )
}
PROGRAMS = LINEAR | QUADRATIC | INTEGER


def optimum(case):
    return pytest.approx(solve(PROGRAMS[case], Settings()).objective, rel=1e-6, abs=1e-8)


def written(case, format, folder):
    path = folder / f"model.{format}"
    path.write_text(export(PROGRAMS[case], format), encoding="utf-8")
    return path


@pytest.mark.parametrize("format", ["lp", "mps"])
@pytest.mark.parametrize(
    ("reader", "case"),
    [
        *itertools.product([readers.highs, readers.scip], PROGRAMS),
        *itertools.product([readers.cbc, readers.glpk], LINEAR | INTEGER),
    ],
)
def test_other_solvers_read_it_back(reader, case, format, tmp_path):
    path = written(case, format, tmp_path)
    is_negated = format == "mps" and PROGRAMS[case].maximise
    assert ("MINUS" in path.read_text(encoding="utf-8")) == is_negated
    assert reader(path) * (-1 if is_negated else 1) == optimum(case)


@pytest.mark.parametrize("case", PROGRAMS)
def test_script_prints_the_optimum(case):
    assert readers.script(export(PROGRAMS[case], "pyomo")) == optimum(case)


@pytest.mark.parametrize(
    ("case", "solver"),
    [("degree 9", "highs"), ("degree 9", "cbc"), ("quadratic spline", None)],
)
def test_script_stays_exact_when_it_is_edited(case, solver):
    require_solver(f"pyomo:{solver or 'highs'}")
    script = {"__name__": "model"}
    exec(export(program := PROGRAMS[case], "pyomo"), script)
    model = script["build_model"]()
    # Other data, whose best fit is flat in other places.
    targets = np.linspace(0, 1, 25) + 0.4 * np.sin(np.linspace(3, 16, 25))
    for row, target in zip(model.fit.values(), targets.tolist(), strict=True):
        row.set_value(row.body == target)
    expected = solve(replace(program, row_lower=targets, row_upper=targets), Settings()).objective
    assert script["solve"](model, *[solver] * bool(solver)) == "optimal"
    assert len(model.added_cuts) > 0
    assert pyo.value(model.objective) == pytest.approx(expected, rel=1e-6)


def test_script_needs_none_of_the_cuts_that_it_comes_with():
    script = {"__name__": "model"}
    exec(export(PROGRAMS["degree 9"], "pyomo"), script)
    model = script["build_model"]()
    del model.cut
    assert script["solve"](model) == "optimal"
    assert pyo.value(model.objective) == optimum("degree 9")


def test_script_runs_without_prefdsl(tmp_path):
    path = written("cubic", "pyomo", tmp_path)
    code = "import runpy, sys; sys.modules['prefdsl'] = None;"
    code += "runpy.run_path(sys.argv.pop(), run_name='__main__')"
    run = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert float(run.stdout.removeprefix("optimum:")) == optimum("cubic")


def test_script_with_a_very_long_sum_compiles():
    script = {"__name__": "model"}
    exec(export(program_of(np.ones(5000), lower=0), "pyomo"), script)
    assert len(script["build_model"]().x) == 5000


@pytest.mark.parametrize("case", PROGRAMS)
def test_pyomo_model_has_the_optimum(case):
    model = to_pyomo(PROGRAMS[case])
    assert isinstance(model, pyo.ConcreteModel)
    pyo.assert_optimal_termination(pyo.SolverFactory("highs").solve(model))
    assert pyo.value(model.objective) == optimum(case)


def test_names_stay_text():
    script = {"__name__": "model"}
    exec(export(PROGRAMS["names"], "pyomo"), script)
    for model in (to_pyomo(PROGRAMS["names"]), script["build_model"]()):
        for component in (model.name_, model.name__):
            assert set(component) == {*NAMES, "a b #3"}
    text = export(PROGRAMS["names"], "lp")
    assert "name__(A_gt_B):" in text and re.search(r"\\ name_\(\w+\) is 大阪", text)
    for format in FORMATS:
        assert all(map(str.isprintable, re.split("[\n\t]", export(PROGRAMS["names"], format))))


@pytest.mark.parametrize("case", LINEAR | QUADRATIC)
def test_ipopt_reads_it_back(case, tmp_path):
    require_solver("ipopt")
    folders = os.pathsep.join([str(idaes_folder()), os.environ["PATH"]])
    command = [shutil.which("ipopt", path=folders), written(case, "nl", tmp_path), "tol=1e-10"]
    log = subprocess.run([*command, "bound_relax_factor=0"], capture_output=True, text=True).stdout
    assert "Optimal Solution Found" in log
    # Ipopt's log shows what it minimised.
    value = float(re.search(r"Objective\.+:\s+\S+\s+(\S+)", log)[1])
    assert (-value if PROGRAMS[case].maximise else value) == optimum(case)


def sdpa_optimum(text):
    lines = [line.split() for line in text.splitlines() if not line.startswith("*")]
    count, sizes, cost = int(lines[0][0]), list(map(int, lines[2])), np.array(lines[3], dtype=float)
    assert (len(sizes), len(cost)) == (int(lines[1][0]), count)
    heights = [-size if size < 0 else size * (size + 1) // 2 for size in sizes]
    matrices = np.zeros((sum(heights), count + 1))
    for *place, value in lines[4:]:
        matrix, block, i, j = map(int, place)
        assert 1 <= i <= j <= abs(sizes[block - 1])
        row = sum(heights[: block - 1]) + i - 1 + (j * (j - 1) // 2 if sizes[block - 1] > 0 else 0)
        matrices[row, matrix] = float(value) * (1 if i == j else np.sqrt(2))
    cones = [
        clarabel.PSDTriangleConeT(n) if n > 0 else clarabel.NonnegativeConeT(-n) for n in sizes
    ]
    problem = sparse.csc_array((count, count)), cost, sparse.csc_array(-matrices[:, 1:])
    return clarabel.DefaultSolver(
        *problem, -matrices[:, 0], cones, clarabel.DefaultSettings()
    ).solve()


@pytest.mark.parametrize("case", LINEAR)
def test_sdpa_has_the_optimum(case):
    found = sdpa_optimum(export(PROGRAMS[case], "sdpa"))
    assert (-found.obj_val if PROGRAMS[case].maximise else found.obj_val) == optimum(case)


@pytest.mark.parametrize("format", FORMATS)
def test_only_a_relaxation_says_that_it_is_one(format):
    assert ("RELAXATION" in export(PROGRAMS["cubic"], format)[:500]) == (
        format not in ("pyomo", "nl", "sdpa")
    )
    assert "RELAXATION" not in export(PROGRAMS["straight"], format)


@pytest.mark.parametrize(("case", "words"), [("integer", "integer"), ("quadratic", "quadratic")])
def test_a_format_that_cannot_hold_the_model_names_one_that_can(case, words):
    with pytest.raises(InputError, match=f"{words}.*--to lp"):
        export(PROGRAMS[case], "sdpa")


def test_an_infeasible_model_stays_infeasible(capsys):
    dipping = lowest_point_program(np.array([0.09, -0.21, 0.49]) - 1e-4)
    script = {"__name__": "model"}
    exec(export(replace(dipping, lower=np.array([0.0, 1.0])), "pyomo"), script)
    script["main"]()
    assert capsys.readouterr().out == "no optimum: infeasible\n"
