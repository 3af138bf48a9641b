"""The complementarity program stands on its own: its verdicts are those of brute force."""

import os

import numpy as np
import pytest
from pyomo.environ import SolverFactory, TerminationCondition
from rescale_oracle import Oracle, degenerate_instance
from solver_programs import require_solver

import prefdsl
from prefdsl.compiler.queries.by_solver.sets import SetRoute
from prefdsl.compiler.queries.by_solver.solver import Solver
from prefdsl.results.order import VERDICTS

INSTANCES = int(os.environ.get("PREFDSL_INSTANCES", "300")) // 30


@pytest.mark.parametrize("seed", range(INSTANCES))
@pytest.mark.parametrize("solver", ["highs", "scip", "cbc"])
def test_a_solver_finds_the_verdicts_of_brute_force(solver, seed):
    require_solver(f"pyomo:{solver}")
    instance, random = degenerate_instance(seed)
    width, oracle = len(instance.directions), Oracle(instance)
    powers, origin = random.integers(-9, 10, width).tolist(), instance.profile([0] * width)
    rows = random.integers(-2, 3, (2, width)).tolist()
    lines = [f"query compare {instance.profile(row, powers)}, {origin}" for row in rows]
    spec = prefdsl.loads(instance.text("model m = rescale", *lines, powers=powers))
    model = spec.model(solver=f"pyomo:{solver}").compiled()
    route = SetRoute(model, Solver(model.settings))
    for row, query in zip(rows, spec.ir.queries, strict=True):
        assert VERDICTS[route.verdict(query.operands)[0]] == oracle.verdict(row)


@pytest.mark.parametrize("seed", range(INSTANCES))
@pytest.mark.parametrize("kind", ["rescale", "rescale(within = 2)"])
def test_an_exported_comparison_is_infeasible_exactly_when_the_left_is_better(kind, seed):
    instance, random = degenerate_instance(100 + seed)
    width = len(instance.directions)
    model = prefdsl.loads(instance.text(f"model m = {kind}")).model("m")
    row = random.integers(-2, 3, width).tolist()
    for left, right in (row, [0] * width), ([0] * width, row):
        outcome = SolverFactory("highs").solve(model.to_pyomo(left, right), load_solutions=False)
        is_better = model.compare(left, right).verdict == ">"
        assert outcome.solver.termination_condition == (
            TerminationCondition.infeasible if is_better else TerminationCondition.optimal
        )


def test_every_statement_of_a_long_table_is_written():
    values = np.random.default_rng(0).integers(0, 1000, (500, 3))
    values = values[np.argsort(values.sum(axis=1))]
    lines = [f"criterion {name} increasing" for name in "xyz"]
    lines += [f"prefer {tuple(row)} > {tuple(values[0].tolist())}" for row in values[1:].tolist()]
    model = prefdsl.loads("\n".join([*lines, "model m = rescale"])).model()
    assert len(model.to_pyomo().multiplier) == 499
