"""Ipopt through Pyomo, with each sum of squares written as L·Lᵀ.

That model is not convex, so Ipopt's word proves nothing. Its optimum is accepted on the strength
of the duals alone. Where they fail, Ipopt gets the convex programs of the cutting-plane method.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import pyomo.environ as pyo

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.sum_of_squares import as_semidefinite
from prefdsl.compiler.backends.solution import Solution, missing_solver
from prefdsl.compiler.backends.solvers.catalog import Options
from prefdsl.compiler.backends.solvers.pyomo import run
from prefdsl.compiler.settings import Settings

_NAME = "Ipopt"
_HINT = (
    "install prefdsl's `ipopt` extra and run `idaes get-extensions`, or put conda-forge's `ipopt` "
    "on the path"
)


def version(_name: str) -> str:
    with _ipopt() as solver:
        return ".".join(map(str, (solver.version() or ())[:3]))


def solve(program: Program, settings: Settings, options: Options) -> Solution:
    with _ipopt() as solver:
        return run(_NAME, solver, as_semidefinite(program), settings, options)


def idaes_folder() -> Path:
    """Where `idaes get-extensions` puts its programs. Importing idaes to ask would take seconds."""
    if data := os.environ.get("IDAES_DATA"):
        return Path(data, "bin")
    if os.name == "nt":
        return Path(os.environ.get("LOCALAPPDATA", ""), "idaes", "bin")
    return Path.home() / ".idaes" / "bin"


def _ipopt() -> AbstractContextManager[Any]:
    """The first that starts: that of IDAES often lacks a system library."""
    folder = str(idaes_folder())
    found = [(shutil.which("ipopt", path=folder), folder), (shutil.which("ipopt"), None)]
    for executable, libraries in found:
        if executable and _starts(executable, libraries):
            return _in_environment(executable, libraries)
    if broken := next((executable for executable, _ in found if executable), None):
        hint = f"`{broken} --version` shows why; or put conda-forge's `ipopt` on the path"
        raise missing_solver(f"Ipopt is at {broken}, but does not start", hint)
    raise missing_solver("Ipopt is not installed", _HINT)


@cache
def _starts(executable: str, libraries: str | None) -> bool:
    with _in_environment(executable, libraries), suppress(OSError):
        return not subprocess.run([executable, "--version"], capture_output=True).returncode
    return False


@contextmanager
def _in_environment(executable: str, libraries: str | None) -> Iterator[Any]:
    """The solver, within the environment that it needs: Pyomo hands on that of this process."""
    # On programs of this size, threads slow the linear algebra down several times.
    wanted = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for name in ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH") if libraries else ():
        wanted[name] = os.pathsep.join(filter(None, [libraries, os.environ.get(name)]))
    # Pyomo sets the last of these and leaves it behind.
    before = {name: os.environ.get(name) for name in (*wanted, "PYOMO_AMPLFUNC")}
    os.environ.update(wanted)
    try:
        yield pyo.SolverFactory("ipopt", executable=executable)
    finally:
        for name in before:
            os.environ.pop(name, None)
        os.environ.update({name: value for name, value in before.items() if value is not None})
