"""The baseline for rescale dominance: Wilson and Montazery's model of section 5.2, in SCIP."""

from pyscipopt import Model, quicksum

# A weight that is not 0 is at least this large; the paper leaves strict signs to the solver.
LEAST_WEIGHT = 1e-5


def counterexample_model(rows, signs, *differences):
    """Feasible exactly when some rescale-optimal u has each difference·u ≤ 0. `data` is u."""
    model = Model()
    model.hideOutput()
    columns = range(len(signs))
    model.data = weights = [model.addVar(lb=None) for _ in columns]
    for difference in differences:
        model.addCons(quicksum(difference[j] * weights[j] for j in columns) <= 0)

    def multiplier_of(excess):
        slack, multiplier = model.addVar(), model.addVar()
        model.addCons(excess == slack)
        model.addConsSOS1([slack, multiplier])
        return multiplier

    multipliers = [
        multiplier_of(quicksum(row[j] * weights[j] for j in columns) - 1) for row in rows
    ]
    for j, weight in enumerate(weights):
        theta = quicksum(
            row[j] * multiplier for row, multiplier in zip(rows, multipliers, strict=True)
        )
        if signs[j]:
            theta += signs[j] * multiplier_of(signs[j] * weight)
        for side in 1, -1:
            on_side = model.addVar(vtype="B")
            model.addConsIndicator(-side * theta <= -1, on_side)
            model.addConsIndicator(-side * weight <= -LEAST_WEIGHT, on_side)
            model.addConsIndicator(side * theta <= 0, on_side, activeone=False)
            model.addConsIndicator(side * weight <= 0, on_side, activeone=False)
    return model
