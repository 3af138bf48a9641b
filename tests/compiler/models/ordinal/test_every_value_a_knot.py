"""Shapeless `robust` with enough values for gaps between the statements' knots."""

import os
import random
from itertools import combinations, count

import numpy as np
import ordinal_oracle
import pytest
import tuned
from ordinal_oracle import Case

from prefdsl.compiler.families.steps import whole_multiple
from prefdsl.compiler.models.feasibility.step_program import Proposal, StepProgram
from prefdsl.compiler.numerics import sparse_simplex as simplex
from prefdsl.compiler.settings import Settings

SEEDS = range(int(os.environ.get("ORDINAL_SEEDS", "4")))
TOP = 40
QUERIES = "query dominance\nquery best\nquery sort"
IN_PARTS = {"step_rows_at_once": 0, "pairs_at_once": 50, "points_at_once": 5}


@pytest.fixture(autouse=True)
def wide_range(monkeypatch):
    monkeypatch.setattr(ordinal_oracle, "TOP", TOP)


def hidden_case(seed, points):
    """A coarse hidden function, so that there are ties. Half of the points are never mentioned."""
    rng = random.Random(seed)
    signs = [rng.choice([1, 1, -1, -1, 0]), *(rng.choice([1, -1]) for _ in range(2))]
    table = [[rng.randint(0, TOP) for _ in signs] for _ in range(points)]
    values = [sum((s or 1) * (x // 10) for s, x in zip(signs, row, strict=True)) for row in table]
    case = Case("any", signs, table)
    for _ in range(points // 2):
        a, b = sorted(rng.sample(range(points // 2), 2), key=lambda row: -values[row])
        relation = rng.choice([">" if values[a] > values[b] else "~"] * 3 + [">="])
        case.statements.append((relation, a, b))
    for row in range(4):
        class_ = sum(values[row] >= cut for cut in np.quantile(values, [0.3, 0.7]))
        case.statements.append(("in", row, int(class_), int(class_)))
    return case


def answers(case, more="", **tuning):
    return tuned.results(case.text(f"{QUERIES}\n{more}"), dense_columns=0, **tuning)


@pytest.mark.parametrize("tuning", [{}, IN_PARTS], ids=["whole", "in parts"])
@pytest.mark.parametrize("seed", SEEDS)
def test_against_a_program_for_each_question(seed, tuning):
    case, everyone = hidden_case(seed, 14), range(14)
    dominance, best, sort = answers(case, **tuning)
    pairs = [[f"a{a}", case.verdict(a, b), f"a{b}"] for a, b in combinations(everyone, 2)]
    assert dominance["relations"] == [pair for pair in pairs if pair[1] != "?"]
    beaten = {pair[2 if pair[1] == ">" else 0] for pair in pairs if pair[1] in ("<", ">")}
    assert best["undominated"] == [f"a{a}" for a in everyone if f"a{a}" not in beaten]
    assert best["possible"] == [
        f"a{a}" for a in everyone if case.holds(*((">=", a, b) for b in everyone))
    ]
    assert best["necessary"] == [
        f"a{a}" for a in everyone if not any(case.holds((">", b, a)) for b in everyone)
    ]
    assert [row["classes"] for row in sort["assignments"]] == [case.classes(a) for a in everyone]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_general_searches_agree(seed):
    case = hidden_case(100 + seed, 30)
    text = case.text(f"{QUERIES}\nquery rank")
    by_find = tuned.results(text, quick_routes=False, dense_columns=10**9)
    assert answers(case, "query rank") == by_find


@pytest.mark.parametrize("seed", SEEDS)
def test_wrong_proposals_change_no_answer(seed, monkeypatch):
    case, rng = hidden_case(200 + seed, 14), np.random.default_rng(seed)
    honest = answers(case, "query rank")

    def sparse(*shape):
        return 1.0 * rng.integers(-1, 4, shape) * (rng.random(shape) < 0.2)

    def propose(_, features, knots, rows, conditions, bounds):
        if rng.random() < 0.5:
            return Proposal(multipliers=np.abs(sparse(len(bounds))))
        return Proposal(steps=sparse(features.width))

    def solve(_, columns, last_rows, bounds):
        return simplex.Proposals(sparse(*last_rows.shape), sparse(*bounds.shape))

    monkeypatch.setattr(StepProgram, "propose", propose)
    monkeypatch.setattr(simplex.SparseSimplex, "solve", solve)
    assert answers(case, "query rank") == honest


def test_a_time_limit_gives_no_wrong_answer(monkeypatch):
    case = hidden_case(7, 30)
    whole = answers(case)
    verdicts = {(a, b): verdict for a, verdict, b in whole[0]["relations"]}
    unknowns = 0
    for calls in (2, 5, 20, 40, 80):
        for query, expected in zip(QUERIES.splitlines(), whole, strict=True):
            model = tuned.loaded(case.text(query), dense_columns=0)
            model.model("m").conflicts()
            ticks = count(calls, -1)
            with monkeypatch.context() as patch:
                patch.setattr(Settings, "seconds_left", lambda _, ticks=ticks: next(ticks))
                (found,) = model.run().to_dict()["results"]
            unknowns += "unknown" in str(found)
            for a, verdict, b in found.get("relations", []):
                assert verdict in ("unknown", verdicts.get((a, b)))
            for key in {"possible", "necessary", "undominated"} & set(found):
                assert set(found[key]) ^ set(expected[key]) <= set(found.get("unknown", []))
            for row, true in zip(
                *(x.get("assignments", []) for x in (found, expected)), strict=True
            ):
                assert set(row["classes"]) ^ set(true["classes"]) <= set(row.get("unknown", []))
    assert unknowns


def test_ctrl_c_while_a_question_is_added_spoils_no_later_one(monkeypatch):
    case = hidden_case(7, 14)
    model = tuned.loaded(case.text(), dense_columns=0).model("m")
    model.compare("a0", "a1")

    def interrupt(*_):
        raise KeyboardInterrupt

    for a, b in combinations(range(10, 14), 2):
        with monkeypatch.context() as patch:
            patch.setattr(StepProgram, "_add_rows", interrupt)
            with pytest.raises(KeyboardInterrupt):
                model.compare(f"a{a}", f"a{b}")
        assert model.compare(f"a{a}", f"a{b}").verdict == case.verdict(a, b)


def test_rounded_fractions_are_recovered():
    assert whole_multiple(np.array([1 / 3, 2 / 7 + 1e-12, 1])).tolist() == [7, 6, 21]
