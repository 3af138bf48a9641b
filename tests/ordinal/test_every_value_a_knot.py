"""Shapeless `robust` with enough values for gaps between the statements' knots."""

import os
import random
from itertools import combinations

import numpy as np
import ordinal_oracle
import pytest
from ordinal_oracle import Case

import prefdsl
from prefdsl.compiler.ordinal import system
from prefdsl.compiler.ordinal.step_program import Proposal, StepProgram
from prefdsl.compiler.ordinal.steps import whole_multiple

SEEDS = range(int(os.environ.get("ORDINAL_SEEDS", "4")))
TOP = 40
QUERIES = "query dominance\nquery best\nquery sort"


@pytest.fixture(autouse=True)
def wide_range(monkeypatch):
    monkeypatch.setattr(ordinal_oracle, "TOP", TOP)
    monkeypatch.setattr(system, "_NARROW", 0)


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


def answers(case):
    return prefdsl.loads(case.text(QUERIES)).run().to_dict()["results"]


@pytest.mark.parametrize("seed", SEEDS)
def test_against_a_program_for_each_question(seed):
    case, everyone = hidden_case(seed, 14), range(14)
    dominance, best, sort = answers(case)
    pairs = [[f"a{a}", case.verdict(a, b), f"a{b}"] for a, b in combinations(everyone, 2)]
    assert dominance["relations"] == [pair for pair in pairs if pair[1] != "?"]
    beaten = {pair[2 if pair[1] == ">" else 0] for pair in pairs if pair[1] in ("<", ">")}
    assert best["undominated"] == [f"a{a}" for a in everyone if f"a{a}" not in beaten]
    assert best["possible"] == [
        f"a{a}" for a in everyone if case.holds(*((">=", a, b) for b in everyone))
    ]
    assert [row["classes"] for row in sort["assignments"]] == [case.classes(a) for a in everyone]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_dense_route_agrees(seed, monkeypatch):
    case = hidden_case(100 + seed, 36)
    guided = answers(case)
    monkeypatch.setattr(system, "_NARROW", 10**9)
    assert answers(case) == guided


@pytest.mark.parametrize("seed", SEEDS)
def test_wrong_proposals_change_no_answer(seed, monkeypatch):
    case, rng = hidden_case(200 + seed, 14), np.random.default_rng(seed)
    honest = answers(case)

    def propose(_, features, own, rows, kept, conditions, bounds):
        if rng.random() < 0.5:
            return Proposal(multipliers=1.0 * rng.integers(0, 3, kept.sum() + len(conditions)))
        return Proposal(steps=rng.normal(size=features.width) * (rng.random(features.width) < 0.1))

    monkeypatch.setattr(StepProgram, "propose", propose)
    assert answers(case) == honest


def test_rounded_fractions_are_recovered():
    assert whole_multiple(np.array([1 / 3, 2 / 7 + 1e-12, 1])).tolist() == [7, 6, 21]
