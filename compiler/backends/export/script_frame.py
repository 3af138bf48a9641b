"""The parts of an exported script that are the same for every model."""

from prefdsl.compiler.backends.solvers.catalog import HIGHS_OPTIONS

# Python reads a comment on the first two lines as a choice of encoding, so no name may stand there.
_DOCSTRING = '''\
"""A Pyomo model written by prefdsl. Run it with `python FILE [SOLVER]`.

It needs `pip install pyomo {package}`.
"""
'''

_WITH_PYOMO = """
def solve_with_pyomo(model, solver):
    options = HIGHS_OPTIONS if solver == "highs" else {}
    results = pyo.SolverFactory(solver).solve(model, load_solutions=False, options=options)
    if not pyo.check_optimal_termination(results):
        return results.solver.termination_condition
    model.solutions.load_from(results)
    return "optimal"
"""

_WITH_CLARABEL = '''
def solve_with_clarabel(model):
    """Pyomo has no link to Clarabel, and HiGHS often fails on quadratic models like this one."""
    import clarabel
    from pyomo.repn import generate_standard_repn
    from scipy import sparse

    variables = list(model.component_data_objects(pyo.Var))
    column = {id(variable): index for index, variable in enumerate(variables)}
    ranged = [(row.body, row.lb, row.ub) for row in model.component_data_objects(pyo.Constraint)]
    ranged += [(variable, variable.lb, variable.ub) for variable in variables]
    equal = [body - low for body, low, high in ranged if low is not None and low == high]
    below = [low - body for body, low, high in ranged if low is not None and low != high]
    below += [body - high for body, low, high in ranged if high is not None and low != high]

    # Row 0 holds the objective's linear part.
    sums = [generate_standard_repn(each) for each in [model.objective.expr, *equal, *below]]
    matrix = sparse.dok_array((len(sums), len(variables)))
    for row, total in enumerate(sums):
        for variable, value in zip(total.linear_vars, total.linear_coefs):
            matrix[row, column[id(variable)]] = value
    square = sparse.dok_array((len(variables), len(variables)))
    for (left, right), value in zip(sums[0].quadratic_vars, sums[0].quadratic_coefs):
        square[column[id(left)], column[id(right)]] += value

    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = 1e-12
    found = clarabel.DefaultSolver(
        sparse.triu(square + square.T, format="csc"),
        matrix.tocsr()[[0]].toarray()[0],
        matrix.tocsc()[1:],
        [-total.constant for total in sums[1:]],
        [clarabel.ZeroConeT(len(equal)), clarabel.NonnegativeConeT(len(below))],
        settings,
    ).solve()
    if found.status != clarabel.SolverStatus.Solved:
        return found.status
    for variable, value in zip(variables, found.x):
        variable.set_value(value, skip_validation=True)
    return "optimal"
'''

_MAIN = """
def main(solver="{default}"):
    model = build_model()
    status = {call}
    if status == "optimal":
        print("optimum:", pyo.value(model.objective))
    else:
        print("no optimum:", status)


if __name__ == "__main__":
    main(*sys.argv[1:])
"""


def framed(comments: list[str], body: list[str], *, is_quadratic: bool) -> str:
    """The script whose `build_model` has that body."""
    call = "solve_with_pyomo(model, solver)"
    if is_quadratic:
        call = f'solve_with_clarabel(model) if solver == "clarabel" else {call}'
    return "\n".join(
        [
            _DOCSTRING.format(package="clarabel" if is_quadratic else "highspy"),
            *comments,
            "\nimport sys\n\nimport pyomo.environ as pyo\n",
            "HIGHS_OPTIONS = {",
            *(f'    "{option}": {value},' for option, value in HIGHS_OPTIONS.items()),
            "}\n\n\ndef build_model():",
            *(line and "    " + line.replace("\n", "\n    ") for line in body),
            "",
            _WITH_PYOMO,
            *[_WITH_CLARABEL] * is_quadratic,
            _MAIN.format(default="clarabel" if is_quadratic else "highs", call=call),
        ]
    )
