"""The paper's mixed-integer model, solved through Pyomo, gives the verdicts that we do."""

import os

import pytest
from pyomo.environ import SolverFactory, TerminationCondition
from rescale_oracle import degenerate_instance

import prefdsl

INSTANCES = int(os.environ.get("PREFDSL_INSTANCES", "300")) // 10


@pytest.mark.parametrize("seed", range(INSTANCES))
def test_infeasible_means_better(seed):
    instance, random = degenerate_instance(seed)
    width = len(instance.directions)
    kind = "rescale(within = 2)" if seed % 3 == 0 else "rescale"
    model = prefdsl.loads(instance.text(f"model m = {kind}")).model("m")
    for row in random.integers(-2, 3, (2, width)).tolist():
        for left, right in (row, [0] * width), ([0] * width, row):
            outcome = SolverFactory("highs").solve(
                model.to_pyomo(left, right), load_solutions=False
            )
            status = outcome.solver.termination_condition
            is_better = model.compare(left, right).verdict == ">"
            assert status == (
                TerminationCondition.infeasible if is_better else TerminationCondition.optimal
            )
