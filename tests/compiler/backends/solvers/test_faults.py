"""Wrong answers, missing solvers, time limits and Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from solver_programs import (
    lowest_point_program,
    market_split_program,
    monotone_fit_program,
    program_of,
)

from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.solution import Status, solver_failure
from prefdsl.compiler.backends.solvers import check_solver, clarabel, installed_solvers, solve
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
    broken.write_text(f'#!/bin/sh\necho "$LD_LIBRARY_PATH" > {tmp_path}/seen\necho boom\nexit 1\n')
    broken.chmod(0o755)
    monkeypatch.setenv("IDAES_DATA", str(tmp_path))
    before = dict(os.environ)
    with pytest.raises(UncertainError, match="Ipopt failed"):
        solve(SMALL, Settings("ipopt"))
    assert (tmp_path / "seen").read_text().startswith(str(folder))
    assert dict(os.environ) == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("solver", ["highs", "pyomo:highs"])
def test_time_limit_stops_a_long_solve(solver):
    settings = Settings(solver, deadline=time.monotonic() + 0.3)
    assert solve(market_split_program(), settings).status is Status.TIME_LIMIT


@posix_only
@pytest.mark.parametrize("solver", ["highs", "pyomo:highs"])
def test_ctrl_c_stops_a_long_solve(solver):
    check_solver(solver)
    settings = Settings(solver, deadline=time.monotonic() + 60)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    press = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            press.start()
            solve(market_split_program(), settings)
    finally:
        press.cancel()
        signal.signal(signal.SIGINT, previous)
    assert settings.seconds_left() > 0


def test_built_in_solvers_load_neither_scipy_nor_pyomo():
    code = (
        "import sys; from solver_programs import *; from prefdsl.compiler.settings import Settings;"
        "from prefdsl.compiler.backends.solvers import solve;"
        "solve(monotone_fit_program(9, 0), Settings('highs'));"
        "solve(monotone_fit_program(4, 0, squared=True), Settings('clarabel'));"
        "print([name for name in ('scipy', 'pyomo') if name in sys.modules])"
    )
    tests = Path(__file__).parents[3]
    run = subprocess.run([sys.executable, "-c", code], cwd=tests, capture_output=True, text=True)
    assert run.stdout == "[]\n", run.stderr
