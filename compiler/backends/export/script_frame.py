"""The parts of an exported script that are the same for every model."""

from collections.abc import Iterable

from prefdsl.compiler.backends.solvers.catalog import HIGHS_OPTIONS, Ability

# Python reads a comment on the first two lines as a choice of encoding, so no name may stand there.
_DOCSTRING = '''\
"""A Pyomo model written by prefdsl. Run it with `python FILE [SOLVER]`.

It needs `pip install pyomo {package}`.
"""
'''

_WITH_PYOMO = """
def solve_with_pyomo(model, solver):
    interface = pyo.SolverFactory(solver)
    options = HIGHS_OPTIONS if solver == "highs" else {{}}{cbc}
    results = interface.solve(model, load_solutions=False, options=options)
    if not pyo.check_optimal_termination(results):
        return results.solver.termination_condition
    model.solutions.load_from(results)
    return "optimal"
"""

_CBC_SOS1 = """
    if solver == "cbc":
        # CBC reads SOS1 sets, though Pyomo does not say so. Two of its habits spoil them.
        interface._capabilities.sos1, options = True, {"preprocess": "off", "strong": 0}"""

_CAVEAT = """
    if solver not in SOS1_SOLVERS:
        print("This holds within any bounds that the header assumes.", file=sys.stderr)"""

_SOS1 = """
def sos1_sets(members):
    return pyo.SOSConstraint(list(members), rule=lambda _, label: members[label], sos=1)
"""

_WITH_CLARABEL = '''
def solve_with_clarabel(model):
    """Pyomo has no link to Clarabel, and HiGHS often fails on quadratic models like this one."""
    import clarabel
    from pyomo.repn import generate_standard_repn
    from scipy import sparse

    variables = list(model.component_data_objects(pyo.Var))
    column = {id(variable): index for index, variable in enumerate(variables)}
    (objective,) = model.component_data_objects(pyo.Objective, active=True)
    rows = model.component_data_objects(pyo.Constraint, active=True)
    ranged = [(row.body, row.lb, row.ub) for row in rows]
    ranged += [(variable, variable.lb, variable.ub) for variable in variables]
    equal = [body - low for body, low, high in ranged if low is not None and low == high]
    below = [low - body for body, low, high in ranged if low is not None and low != high]
    below += [body - high for body, low, high in ranged if high is not None and low != high]

    # Row 0 holds the objective's linear part.
    sums = [int(objective.sense) * objective.expr, *equal, *below]
    sums = [generate_standard_repn(each) for each in sums]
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

_SOLVE = """
def solve(model, solver="{default}"):
    return {call}
"""

_SOLVE_BY_CUTS = '''
def bernstein(degree, t):
    return [math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]


def curve_of(coefficients):
    """The polynomial at the present solution, and the places where it turns."""
    values = np.array([pyo.value(each) for each in coefficients])
    basis = bernstein(len(values) - 1, np.polynomial.Polynomial.identity(domain=[0, 1]))
    curve = sum(map(operator.mul, basis, values / max(1, *abs(values)))).trim(1e-14)
    return curve, [turn for turn in curve.deriv().roots().real.tolist() if 0 < turn < 1]


def non_negative(shares, coefficients):
    return sum(round(float(share), 12) * each for share, each in zip(shares, coefficients)) >= 0


def add_cuts(model):
    """Rows at points across each dip below 0. True if any is new."""
    count = len(model.added_cuts)
    for index, coefficients in enumerate(model.polynomials):
        curve, turns = curve_of(coefficients)
        for turn in 0, *turns, 1:
            if (depth := -curve(turn)) > DEEPEST_DIP:
                reach = math.sqrt(2 * depth / max(curve.deriv(2)(turn), 50 * depth))
                for t in np.clip(turn + reach * np.linspace(-2 / 3, 2 / 3, 5), 0, 1).round(5):
                    shares = bernstein(len(coefficients) - 1, t)
                    model.added_cuts[index, float(t)] = non_negative(shares, coefficients)
    return len(model.added_cuts) > count


def add_sufficient_rows(model):
    """A polynomial is non-negative if its Bernstein coefficients on each subinterval are."""
    model.sufficient = pyo.ConstraintList()
    for coefficients in model.polynomials:
        ends = np.unique(np.round([*np.linspace(0, 1, 9), *curve_of(coefficients)[1]], 4))
        degree, nodes = len(coefficients) - 1, np.linspace(0, 1, len(coefficients))
        for left, right in zip(ends, ends[1:]):
            samples = np.transpose(bernstein(degree, left + (right - left) * nodes))
            for shares in np.linalg.solve(np.transpose(bernstein(degree, nodes)), samples):
                model.sufficient.add(non_negative(shares, coefficients))


def solve(model, solver="{default}"):
    """Kelley's cutting planes: solve, add rows where a polynomial is negative, and repeat.

    Where many points are optimal, each round finds one with new dips. So when the optimum stands
    still, sufficient rows are tried: if they cost nothing, their optimum is the model's.
    """

    def run():
        return {call}

    def reaches(bound):
        return math.isclose(pyo.value(model.objective), bound, rel_tol=GAP, abs_tol=1e-11)

    if model.component("added_cuts") is None:
        model.added_cuts = pyo.Constraint(pyo.Any)
    bound = math.inf
    for _ in range(MOST_ROUNDS):
        if (status := run()) != "optimal" or not add_cuts(model):
            return status
        is_still, bound = reaches(bound), pyo.value(model.objective)
        if is_still:
            add_sufficient_rows(model)
            is_exact = run() == "optimal" and reaches(bound)
            model.del_component("sufficient")
            if is_exact:
                return "optimal"
    return "the cutting planes did not settle"
'''

_MAIN = """
def main(solver="{default}"):
    model = build_model({sos1})
    status = solve(model, solver)
    if status == "optimal":
        print("optimum:", pyo.value(model.objective))
    else:
        print("no optimum:", status){caveat}


if __name__ == "__main__":
    main(*sys.argv[1:])
"""


def framed(comments: list[str], body: list[str], needed: Ability) -> str:
    """The script whose `build_model` has that body."""
    has_sets, has_cuts = Ability.SOS1 in needed, Ability.POLYNOMIAL in needed
    is_quadratic = needed & ~Ability.POLYNOMIAL == Ability.QUADRATIC
    default, call = "highs", "solve_with_pyomo(model, solver)"
    if is_quadratic:
        default = "clarabel"
        call = f'solve_with_clarabel(model) if solver == "clarabel" else {call}'
    return "\n".join(
        [
            _DOCSTRING.format(package="clarabel" if is_quadratic else "highspy"),
            *comments,
            "",
            *["import math\nimport operator"] * has_cuts,
            "import sys\n",
            *["import numpy as np"] * has_cuts,
            "import pyomo.environ as pyo\n",
            *["DEEPEST_DIP = 1e-8\nGAP = 5e-7\nMOST_ROUNDS = 200"] * has_cuts,
            *['SOS1_SOLVERS = "scip", "cbc", "gurobi", "cplex"'] * has_sets,
            "HIGHS_OPTIONS = {",
            *(f'    "{option}": {value},' for option, value in HIGHS_OPTIONS.items()),
            f"}}\n\n\ndef build_model({'sos1=False' * has_sets}):",
            *indented(body),
            "",
            *[_SOS1] * has_sets,
            _WITH_PYOMO.format(cbc=_CBC_SOS1 * has_sets),
            *[_WITH_CLARABEL] * is_quadratic,
            (_SOLVE_BY_CUTS if has_cuts else _SOLVE).format(default=default, call=call),
            _MAIN.format(
                default=default,
                caveat=_CAVEAT * has_sets,
                sos1="sos1=solver in SOS1_SOLVERS" * has_sets,
            ),
        ]
    )


def indented(lines: Iterable[str]) -> list[str]:
    return [line and "    " + line.replace("\n", "\n    ") for line in lines]
