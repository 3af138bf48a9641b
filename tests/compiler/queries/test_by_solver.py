"""A named solver answers each query from the compiled programs, and must agree."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pyomo.environ import SolverFactory
from shell_tools import cli, write
from solver_programs import require_solver

import prefdsl
from prefdsl.compiler.queries.by_solver.checking import check_refusal, checked
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import ConflictError, TimeLimitError, UncertainError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import Best, Place, Relations

KINDS = ["margin", "rescale", "cone", "uta", "robust"]
VARIANTS = [
    "rescale(within = 2)",
    "robust(pieces = 2)",
    "robust(degree = 3)",
    "uta(objective = error, pieces = 2)",
    "uta(objective = single_error)",
    "uta(objective = gap, degree = 3)",
]
QUERIES = {
    "compare": "query compare A, C",
    "expect": "expect A > C",
    "dominance": "query dominance",
    "best": "query best",
    "rank": "query rank",
    "sort": "query sort",
    "fit": "query fit ranges",
    "conflicts": "query conflicts",
}
OFFERS = """\
criterion speed increasing
criterion price decreasing
criterion care increasing
alternatives {
  name  speed  price  care
  A     8      400    3
  B     4      200    4
  C     1      900    1
  D     6      600    5
  E     9      800    2
}
classes poor < good
prefer A > B
prefer B > E
assign C to poor
assign A to good
"""


def spec_of(kind, *lines, head=OFFERS):
    return prefdsl.loads(head + "\n".join([f"model m = {kind}", *lines]))


def random_head(seed):
    """Few distinct values, so that ties abound, with every form of criterion and statement."""
    random = np.random.default_rng(seed)
    values, weights = random.integers(1, 4, (6, 3)), random.integers(1, 4, 3) * [1, 1, -1]
    scores = values @ weights
    lines = [
        "criterion x increasing levels l1 < l2 < l3",
        "criterion y increasing",
        f"criterion z {'free' if seed % 2 else 'decreasing'}",
        "alternatives {\nname x y z",
        *(
            f"{name} l{x} {y}e{seed % 3} {z}"
            for name, (x, y, z) in zip("ABCDEF", values, strict=True)
        ),
        "}\nclasses poor < fair < good",
        f"assign {'ABCDEF'[scores.argmax()]} to good",
        f"assign {'ABCDEF'[scores.argmin()]} to poor",
    ]
    for relation in ">", ">", ">=":
        a, b = sorted(random.choice(6, 2, replace=False), key=lambda row: -scores[row])
        lines.append(
            f"prefer {'ABCDEF'[a]} {relation if scores[a] > scores[b] else '~'} {'ABCDEF'[b]}"
        )
    lead = scores[0] - scores[1] - scores[2] + scores[3]
    lines.append("prefer A - B >= C - D" if lead >= 0 else "prefer C - D > A - B")
    return "\n".join([*lines, ""])


def assert_same_under(solver, spec):
    own, named = spec.run(), spec.run(solver=solver)
    assert own.results and own.settled
    assert named.to_dict() == own.to_dict()


@pytest.fixture
def pyomo_calls(monkeypatch):
    calls, interface = [], type(SolverFactory("highs"))
    solve = interface.solve
    monkeypatch.setattr(interface, "solve", lambda *a, **k: calls.append(1) or solve(*a, **k))
    return calls


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_model_and_query_reaches_pyomo(kind, query, pyomo_calls):
    spec = spec_of(kind, QUERIES[query])
    spec.run()
    assert not pyomo_calls
    assert_same_under("pyomo:highs", spec)
    assert pyomo_calls


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("kind", KINDS + VARIANTS)
def test_ties_raise_no_false_alarm(kind, seed):
    lines = *QUERIES.values(), "query compare A - B, E - F", "expect D in fair..good"
    assert_same_under("highs", spec_of(kind, *lines, head=random_head(seed)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solver", ["scip", "cbc"])
def test_other_solvers_agree(solver, kind):
    require_solver(f"pyomo:{solver}")
    lines = (QUERIES[query] for query in ("compare", "rank"))
    assert_same_under(f"pyomo:{solver}", spec_of(kind, *lines))


@pytest.mark.parametrize("kind", ["margin", "rescale", "cone", "robust"])
def test_contradictions_are_settled_repair_by_repair(kind):
    head = OFFERS + "prefer B > D\nprefer D > B\n"
    assert_same_under("highs", spec_of(f"{kind}(conflicts = drop)", *QUERIES.values(), head=head))


@pytest.mark.parametrize("kind", ["cone", "robust"])
def test_a_difference_in_the_last_digits_is_seen(kind):
    head = "criterion x increasing\ncriterion y increasing\nprefer (1, 0) > (0, 0)\n"
    lines = "expect (0.300000000001, 1) >= (0.3, 1)", "query compare (0.3, 1), (0.300000000001, 1)"
    assert_same_under("highs", spec_of(kind, *lines, head=head))


def test_a_function_beyond_the_first_bounds_is_found():
    """The first two statements make x weigh 100,000, and the third then fails by as much."""
    head = "criterion x increasing\ncriterion y increasing\n"
    head += "prefer (0, 1) > (0, 0)\nprefer (0.00001, 0) > (0, 1)\nprefer (0, 0) > (1, 0)\n"
    spec = spec_of("cone", "query conflicts", head=head)
    assert len(spec.model().conflicts().drop) == 1
    assert_same_under("highs", spec)


def test_a_refusal_that_the_solver_does_not_share_is_caught():
    spec = spec_of("cone", "query best")
    with pytest.raises(UncertainError, match="can all hold: no by prefdsl, yes by highs"):
        check_refusal(spec.model(solver="highs").compiled(), spec.ir.queries[0])
    with pytest.raises(ConflictError):
        spec_of("cone", head=OFFERS + "prefer B > A\n").model(solver="highs").best()


def wrong_rank(answer):
    first, *middle, last = answer.ranking
    if isinstance(first, Place):
        swapped = replace(first, rank=last.rank), replace(last, rank=first.rank)
    else:
        swapped = replace(first, worst_rank=first.worst_rank + 1), last
    return replace(answer, ranking=(*swapped, *middle))


def wrong_fit(answer):
    if answer.ranges:
        ranges = {
            name: (low + 0.1, high)
            for name, (low, high) in answer.ranges.items()
            if low is not None
        }
        return replace(answer, ranges=answer.ranges | ranges)
    return replace(answer, weights={name: 1.05 * value for name, value in answer.weights.items()})


def wrong_sort(answer):
    first, *others = answer.assignments
    field = {"class_": "poor"} if hasattr(first, "class_") else {"classes": ("poor", "good")}
    return replace(answer, assignments=(replace(first, **field), *others))


MISTAKES = {
    "compare": lambda answer: replace(answer, verdict=Verdict.NOT_WORSE),
    "expect": lambda answer: replace(answer, passed=False),
    "dominance": lambda answer: replace(
        answer, relations=Relations(answer.relations.names, answer.relations.matrix.T)
    ),
    "best": lambda answer: replace(answer, possible=(*answer.possible, "C")),
    "rank": wrong_rank,
    "sort": wrong_sort,
    "fit": wrong_fit,
    "conflicts": lambda answer: replace(answer, consistent=False),
}


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("kind", [*KINDS, "uta(objective = gap)"])
def test_a_wrong_answer_is_caught(kind, query):
    spec = spec_of(kind, QUERIES[query])
    (asked,), (right,) = spec.ir.queries, spec.run().results
    model = spec.model(solver="highs").compiled()
    assert checked(model, asked, right.answer) is right.answer
    with pytest.raises(UncertainError, match="prefdsl and highs disagree"):
        checked(model, asked, MISTAKES[query](right.answer))


def test_a_drop_that_is_not_smallest_is_caught():
    spec = spec_of("robust", "query conflicts", head=OFFERS + "prefer B > A\n")
    answer = spec.model().conflicts()
    wrong = replace(answer, drop=answer.conflict)
    with pytest.raises(UncertainError, match="to drop: 2 by prefdsl, 1 by highs"):
        checked(spec.model(solver="highs").compiled(), spec.ir.queries[0], wrong)


def everyone_wins(model, query):
    names = model.spec.alternatives.names
    return Best(possible=names, necessary=(), undominated=names)


def test_a_disagreement_ends_the_run_in_doubt_and_shows_both(tmp_path, monkeypatch):
    faulty = replace(QUERY_KINDS["best"], implementation=f"{__name__}:everyone_wins")
    monkeypatch.setitem(QUERY_KINDS, "best", faulty)
    path = write(tmp_path / "a.pref", f"{OFFERS}model m = cone\nquery best\nquery rank\n")
    both = "whether C can be the best: yes by prefdsl, no by pyomo:highs"
    assert cli("run", path).status == 0
    text, data = (cli("run", path, "--solver", "pyomo:highs", *more) for more in ([], ["--json"]))
    assert (text.status, data.status, data.codes) == (3, 3, ["solver-disagrees"])
    assert both in " ".join(text.err.split()) and both in data.json["diagnostics"][0]["message"]
    assert [result["query"] for result in data.json["results"]] == ["rank"]
    with pytest.raises(UncertainError, match=both):
        prefdsl.load(path).model(solver="pyomo:highs").best()


def test_a_note_names_the_solver_that_stood_in():
    linear, discrete = spec_of("cone"), spec_of("rescale")
    assert linear.model(solver="clarabel").best() == linear.model().best()
    own, named = discrete.model().best(), discrete.model(solver="clarabel").best()
    note = "highs solved the programs that clarabel cannot take."
    assert named == replace(own, notes=(*(own.notes or ()), note))


def test_the_solver_reports_progress_and_keeps_the_time_limit():
    spec, tasks = spec_of("robust", "query rank"), []
    model = spec.model(solver="highs").compiled()

    def progress(task, done, total):
        tasks.append(task)
        if tasks.count("ranks by highs") == 3:
            model.settings.deadline = time.monotonic()

    model.settings.progress = progress
    with pytest.raises(TimeLimitError):
        checked(model, spec.ir.queries[0], spec.model().rank())
    assert tasks[0] == "pairs by highs" and tasks.count("ranks by highs") == 3


@pytest.mark.parametrize("solver", ["pyomo:cbc", "pyomo:glpk"])
def test_a_small_quintic_is_within_the_reach_of_solvers_that_print_few_digits(solver):
    require_solver(solver)
    rows = "name x y\na0 10 46\na1 21 94\na2 85 39\na3 32 77\na4 27 77\na5 4 74"
    spec = prefdsl.loads(
        f"criterion x increasing\ncriterion y increasing\nalternatives {{\n{rows}\n}}\n"
        "prefer a1 > a3 > a4 > a2\nmodel m = uta(degree = 5, objective = error)\nquery fit\n"
    )
    assert spec.run(solver=solver).exit_status == 0


@pytest.mark.parametrize(("solver", "name"), [("pyomo:cbc", "tender"), ("pyomo:glpk", "survey")])
def test_rounded_duals_and_an_aborting_presolver_do_not_stop_an_example(solver, name):
    require_solver(solver)
    spec = prefdsl.load(Path(__file__).parents[3] / "examples" / f"{name}.pref")
    assert spec.run(solver=solver).exit_status == 0
