"""Wrong answers, missing solvers, time limits and Ctrl-C."""

import gc
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from solver_programs import (
    THROUGH_PYOMO,
    far_pair_program,
    lowest_point_program,
    market_split_program,
    monotone_fit_program,
    program_of,
    require_solver,
)

from prefdsl.compiler.backends.program import ProgramBuilder, numbers
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.backends.solvers import clarabel, pyomo
from prefdsl.compiler.backends.solvers.catalog import check_solver
from prefdsl.compiler.backends.solvers.choice import can_solve, installed_solvers, solve
from prefdsl.compiler.backends.solvers.highs_model import HighsModel
from prefdsl.compiler.backends.verification import verified_optimum, verified_point
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import InputError, UncertainError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and shell scripts")
SMALL = program_of([1, 2], [[1, 1]], 1, lower=0)


@pytest.mark.parametrize(
    ("point", "dual"),
    [([0.5, 0], 1), ([2, -1], 1), ([np.nan, 0], 1), ([0, 1], 2), ([0, 1], 1), ([1, 0], np.nan)],
)
def test_a_wrong_answer_is_refused(point, dual):
    assert verified_optimum("it", SMALL, np.array([1.0, 0]), np.array([1.0])).objective == 1
    with pytest.raises(UncertainError):
        verified_optimum("it", SMALL, np.array(point, dtype=float), np.array([dual], dtype=float))


def test_fractions_dips_and_indefinite_matrices_are_refused():
    with pytest.raises(UncertainError):
        verified_point("it", program_of([1], integer=True), np.array([0.4]))
    dipping = lowest_point_program(np.array([1.0, -1.01, 1.0]))
    with pytest.raises(UncertainError):
        verified_point("it", dipping, np.array([0.0, 1.0]))
    with pytest.raises(UncertainError):
        verified_point("it", as_semidefinite(dipping), np.array([0.0, 1.0, 1.0, -1.01, 1.0, 0.0]))


def test_two_members_of_a_set_are_refused():
    assert verified_point("it", far_pair_program(), np.array([5000, 1e-9])).tolist() == [5000, 0]
    with pytest.raises(UncertainError):
        verified_point("it", far_pair_program(), np.array([5001.0, 1.0]))


def test_a_false_claim_of_no_optimum_is_not_believed(monkeypatch):
    honest = pyomo.solve

    def deny(program, *rest):
        return Solution(Status.INFEASIBLE) if program.title == "test" else honest(program, *rest)

    monkeypatch.setattr(pyomo, "solve", deny)
    with pytest.raises(UncertainError, match="could not show why"):
        solve(SMALL, Settings("pyomo:highs"))


def test_auto_turns_to_the_other_solver_but_a_chosen_one_fails(monkeypatch):
    program = monotone_fit_program(3, 0)
    expected = solve(program, Settings()).objective

    def fail(*_):
        raise solver_failure("Clarabel", "on purpose")

    monkeypatch.setattr(clarabel, "solve", fail)
    assert solve(program, Settings()).objective == pytest.approx(expected)
    with pytest.raises(UncertainError, match="on purpose"):
        solve(program, Settings("clarabel"))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("higs", "did you mean `highs`"),
        ("pyomo:", "pyomo:NAME"),
        ("pyomo:absent", "install absent"),
    ],
)
def test_unknown_solver(name, words, capfd):
    with pytest.raises(InputError, match=words):
        check_solver(name)
    assert capfd.readouterr() == ("", "")


def test_missing_ipopt_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("IDAES_DATA", str(tmp_path))
    with pytest.raises(InputError, match="idaes get-extensions"):
        solve(SMALL, Settings("ipopt"))
    found = {solver.name: solver.installed for solver in installed_solvers()}
    assert found["highs"] and found["clarabel"] and found["pyomo:highs"] and not found["ipopt"]


@posix_only
def test_ipopt_in_the_idaes_folder_is_run_with_its_libraries(monkeypatch, tmp_path, capfd):
    (folder := tmp_path / "bin").mkdir()
    broken = folder / "ipopt"
    fails = 'echo boom\ntest "$1" = --version'
    broken.write_text(f'#!/bin/sh\necho "$LD_LIBRARY_PATH" > {tmp_path}/seen\n{fails}\n')
    broken.chmod(0o755)
    monkeypatch.setenv("IDAES_DATA", str(tmp_path))
    before = dict(os.environ)
    with pytest.raises(UncertainError, match="Ipopt failed"):
        solve(SMALL, Settings("ipopt"))
    assert (tmp_path / "seen").read_text().startswith(str(folder))
    assert dict(os.environ) == before
    assert capfd.readouterr() == ("", "")


@posix_only
def test_an_ipopt_that_does_not_start_is_not_installed_and_hides_no_other(monkeypatch, tmp_path):
    require_solver("ipopt")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/ipopt").write_text("#!/bin/sh\necho no libgfortran >&2\nexit 127\n")
    (tmp_path / "bin/ipopt").chmod(0o755)
    monkeypatch.setenv("IDAES_DATA", str(tmp_path))
    if shutil.which("ipopt"):
        assert solve(SMALL, Settings("ipopt")).values is not None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not next(one.installed for one in installed_solvers() if one.name == "ipopt")
    with pytest.raises(InputError, match="does not start"):
        solve(SMALL, Settings("ipopt"))


def long_program(solver):
    """It takes the solver far longer than these tests wait."""
    if can_solve(solver, integer := market_split_program()):
        return integer
    random, size = np.random.default_rng(0), 4000
    builder = ProgramBuilder("fills in")
    x = builder.variables(
        "x", size, numbers(size), lower=-1, upper=1, cost=random.normal(size=size)
    )
    entries = np.arange(size), random.choice(x, (6, size)), random.normal(size=(6, size))
    builder.constraints("row", size, numbers(size), entries, upper=0.1)
    return builder.build()


LONG_SOLVERS = ["highs", "clarabel", "ipopt", *THROUGH_PYOMO]


@pytest.mark.parametrize("solver", LONG_SOLVERS)
def test_time_limit_stops_a_long_solve(solver):
    require_solver(solver)
    program = long_program(solver)
    solution = solve(program, Settings(solver, deadline=time.monotonic() + 0.3))
    assert solution.status is Status.TIME_LIMIT


@contextmanager
def stopped_by_ctrl_c(solver="auto"):
    """Gives settings whose time limit is far off, and must not be what ends the block."""
    settings = Settings(solver, deadline=time.monotonic() + 60)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.collect()  # Python drops a Ctrl-C that comes while other tests' objects are finalised
    press = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            press.start()
            yield settings
    finally:
        press.cancel()
        signal.signal(signal.SIGINT, previous)
    assert settings.seconds_left() > 0


@posix_only
@pytest.mark.parametrize("solver", LONG_SOLVERS)
def test_ctrl_c_stops_a_long_solve_and_leaves_nothing_behind(solver, tmp_path, monkeypatch):
    require_solver(solver)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    program = long_program(solver)
    with stopped_by_ctrl_c(solver) as settings:
        solve(program, settings)
    assert not list(tmp_path.iterdir())
    assert solve(SMALL, Settings(solver)).objective == pytest.approx(1)


@posix_only
def test_the_simplex_method_of_the_unchecked_wrapper_stops_too():
    program = long_program("clarabel")

    def run(settings):
        model = HighsModel(settings, {})
        bounds, sides = (program.lower, program.upper), (program.row_lower, program.row_upper)
        model.load(program.cost, bounds, program.matrix, sides, maximise=False)
        return model.run()

    assert run(Settings(deadline=time.monotonic() + 0.1)) is Status.TIME_LIMIT
    with stopped_by_ctrl_c() as settings:
        run(settings)


def test_built_in_solvers_load_neither_scipy_nor_pyomo():
    code = (
        "import sys; from solver_programs import *; from prefdsl.compiler.settings import Settings;"
        "from prefdsl.compiler.backends.solvers.choice import solve;"
        "solve(monotone_fit_program(9, 0), Settings('highs'));"
        "solve(monotone_fit_program(4, 0, squared=True), Settings('clarabel'));"
        "print([name for name in ('scipy', 'pyomo') if name in sys.modules])"
    )
    tests = Path(__file__).parents[3]
    run = subprocess.run([sys.executable, "-c", code], cwd=tests, capture_output=True, text=True)
    assert run.stdout == "[]\n", run.stderr
