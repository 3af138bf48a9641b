"""SOS1 sets in files: as they are where the reader has them, and else with stated bounds."""

from functools import cache

import pyomo.environ as pyo
import pytest
import readers
from solver_programs import (
    complementarity_program,
    far_pair_program,
    least_over_supports,
    require_solver,
)

from prefdsl.compiler.backends.export import export
from prefdsl.compiler.backends.export.pyomo_model import to_pyomo

NATIVE = [
    *(
        (format, reader)
        for format in ("lp-sos", "mps-sos")
        for reader in (readers.scip, readers.cbc)
    ),
    ("nl", readers.scip),
]
BIG_M = [
    (format, reader)
    for format in ("lp", "mps")
    for reader in (readers.highs, readers.glpk, readers.scip, readers.cbc)
]


@cache
def cases():
    programs = [complementarity_program(seed) for seed in range(6)]
    optima = list(map(least_over_supports, programs))
    assert None in optima and any(optima)
    return [
        (program, optimum and pytest.approx(optimum, rel=1e-6))
        for program, optimum in zip(programs, optima, strict=True)
    ]


def read(program, format, reader, folder):
    path = folder / f"model.{format.removesuffix('-sos')}"
    path.write_text(export(program, format))
    return reader(path)


@pytest.mark.parametrize(("format", "reader"), NATIVE + BIG_M)
def test_the_optimum_is_the_least_over_all_supports(format, reader, tmp_path):
    for program, optimum in cases():
        assert read(program, format, reader, tmp_path) == optimum


@pytest.mark.parametrize(("format", "reader"), NATIVE + BIG_M)
def test_only_a_file_that_states_bounds_assumes_them(format, reader, tmp_path):
    is_native = (format, reader) in NATIVE
    assert read(far_pair_program(), format, reader, tmp_path) == (5000 if is_native else None)
    assert ("ASSUME" in export(far_pair_program(), format)) != is_native


@pytest.mark.parametrize("solver", ["highs", "glpk", "scip", "cbc"])
def test_the_script_uses_the_sets_where_the_solver_has_them(solver):
    require_solver(f"pyomo:{solver}")
    for program, optimum in cases():
        if optimum is not None or solver != "glpk":  # Pyomo reports GLPK's "infeasible" as "other".
            assert readers.script(export(program, "pyomo"), solver) == optimum
    if solver != "glpk":
        found = readers.script(export(far_pair_program(), "pyomo"), solver)
        assert found == (None if solver == "highs" else 5000)


def test_a_pyomo_model_has_binaries_unless_the_sets_are_asked_for():
    for sos1 in False, True:
        model = to_pyomo(far_pair_program(), sos1=sos1)
        assert len(list(model.component_data_objects(pyo.SOSConstraint))) == sos1
        assert any(each.is_integer() for each in model.component_data_objects(pyo.Var)) != sos1
