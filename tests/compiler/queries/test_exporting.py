"""A query is written as the program that answers it, or refused."""

import pyomo.environ as pyo
import pytest
from shell_tools import BASE, FIRST_FREE_LINE, cli, write

import prefdsl
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.queries.by_solver.exporting import program_of

MANY_PROGRAMS = [
    "query rank",
    "query best",
    "query dominance",
    "query sort",
    "query fit",
    "expect A in good",
]
CLASSES = "classes poor < good\nassign C to poor\nassign B to good\n"


def solved(text):
    """The spec's model, and the solution of its first query's program by variable."""
    spec = prefdsl.loads(text)
    model = spec.model()
    program = program_of(model.compiled(), spec.ir.queries[0])
    solution = solve(program, model.compiled().settings)
    values = iter(solution.values)
    blocks = {b.name: {label: next(values) for label in b.labels()} for b in program.variables}
    return model, solution.objective, blocks


@pytest.mark.parametrize("line", MANY_PROGRAMS)
@pytest.mark.parametrize("kind", ["cone", "rescale", "robust"])
def test_a_line_of_many_programs_is_refused_with_those_that_compile(tmp_path, kind, line):
    lines = [line, "query compare A, E", "query best", "expect A > D", "query conflicts"]
    path = write(tmp_path / "a.pref", BASE + "\n".join([*lines, f"model m = {kind}", CLASSES]))
    done = cli("compile", path, "--query", FIRST_FREE_LINE, "--to", "lp")
    able = [FIRST_FREE_LINE + offset for offset in (1, 3, 4)]
    assert (done.status, done.out) == (2, "")
    assert "the lines that compile are {}, {} and {}".format(*able) in " ".join(done.err.split())
    for number in able:
        assert cli("compile", path, "--query", number, "--to", "lp").status == 0


@pytest.mark.parametrize("kind", ["margin", "uta", "uta(objective = error, pieces = 2)"])
def test_the_ranking_of_one_function_is_written_with_its_scores(kind):
    model, _, blocks = solved(f"{BASE}model m = {kind}\nquery rank")
    total = 1 if kind == "margin" else sum(blocks["increment"].values())
    found = {name: score / total for name, score in blocks["score"].items()}
    assert found == pytest.approx({p.name: p.score for p in model.rank().ranking}, abs=1e-4)


@pytest.mark.parametrize("kind", ["margin", "rescale", "cone", "uta", "robust"])
def test_conflicts_are_written_as_the_fewest_statements_to_drop(kind):
    said = "prefer B > A\nprefer B > A\nprefer C > D\n"
    _, fewest, blocks = solved(f"{BASE}{said}model m = {kind}\nquery conflicts")
    assert fewest == pytest.approx(2)
    assert {text for text, flag in blocks["broken"].items() if flag} == {"A > B", "C > D"}


@pytest.mark.parametrize("power", [-12, 0, 12])
def test_a_comparison_has_the_same_optimum_at_any_units(power):
    """With x and y as the weights, 3x - y ≥ 1 and y - x ≥ 1 make 2x + y at least 4."""
    text = f"""
        criterion x increasing
        criterion y increasing
        prefer (3e{power}, 0) > (0, 1)
        prefer (0, 1) > (1e{power}, 0)
        model m = cone
    """
    concrete = prefdsl.loads(text).model().to_pyomo((float(f"2e{power}"), 1), (0, 0))
    pyo.SolverFactory("highs").solve(concrete)
    assert pyo.value(concrete.objective) == pytest.approx(4)


def test_the_zero_function_is_left_out_beside_a_free_criterion():
    text = "criterion x free\nprefer (2) >= (1)\nmodel m = cone\nquery compare (2), (1)"
    model, least, _ = solved(text)
    assert model.compare([2], [1]).verdict == ">" and least > 0


def test_the_only_repair_is_written():
    text = f"{BASE}prefer C > D\nmodel m = cone(conflicts = drop)\nquery compare D, C"
    assert solved(text)[1] > 0
