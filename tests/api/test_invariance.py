"""Nothing irrelevant changes an answer, in any model kind or query. INVARIANCE_SEEDS=N runs N."""

import os
import random
import re
from dataclasses import dataclass, replace
from functools import cache

import pytest

import prefdsl
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, queries_of

SEEDS = range(int(os.environ.get("INVARIANCE_SEEDS", "4")))
MODELS = {
    "margin(conflicts = drop)": False,
    "rescale(conflicts = drop)": True,
    "rescale(within = 3, conflicts = drop)": False,
    "cone(conflicts = drop)": True,
    "robust(conflicts = drop)": True,
    "robust(pieces = 2, knots = quantile, conflicts = drop)": True,
    "uta": True,
    "uta(pieces = 2, objective = error)": True,
    "uta(pieces = 2, degree = 2, objective = gap)": True,
    "bayes": True,
}
"""Each with whether it is free of units."""
IN_UNITS = {"witnesses", "weights", "ranges", "scaling", "marginals", "why_not", "admitted"}
ONE_OF_SEVERAL = {"conflict", "directions", "cause", "explanation", "reason", "shares"}
"""Of equally good proofs or functions, units may sway which one a search meets first."""
NAME = re.compile(r"\b[capk]\d+\b")
"""Of a criterion, an alternative, a person or a class."""


@dataclass(frozen=True)
class Case:
    model: str
    directions: tuple
    table: tuple
    """Scores from 1 to 5, and then the stars."""
    statements: tuple
    choices: tuple
    """A person, and the values that they chose and rejected."""
    units: tuple = (1, 1, 1)
    further_queries: tuple = ()

    def queries(self):
        kind = self.model.partition("(")[0]
        operands = {"none": [""], "pair": ["a0, a1", "a2, a5", "a0 - a1, a2 - a3"]}
        operands |= {"weights": ["(1, 1, 1)"], "alternative": ["a2"], "criteria": ["c0, c1"]}
        return [
            f"query {name} {each}"
            for name, query in QUERY_KINDS.items()
            # Each fold of `bayes` samples anew, which takes long and tests nothing further.
            if name in queries_of(kind) and (name, kind) != ("accuracy", "bayes")
            if name != "chances" or kind != "rescale" or "within" in self.model
            for each in operands[query.operands]
        ] + ["query fit ranges", "expect a1 > a2", "expect a3 in k1", "expect a1 in top 3"]

    def cells(self, values):
        return [f"{value * unit:.12g}" for value, unit in zip(values, self.units, strict=True)]

    def answers(self, names=None, shuffle=list):
        """For each query of the first person, its answer or its error, in the first names."""
        names = names or {}
        rows = [
            f"a{i} {' '.join(self.cells(row[:3]))} {row[3]}" for i, row in enumerate(self.table)
        ]
        lines = [
            *(f"criterion c{j} {direction}" for j, direction in enumerate(self.directions)),
            *("alternatives {", "name c0 c1 c2 stars", *shuffle(rows), "}", "classes k0 < k1"),
            *shuffle(self.statements),
            *['prefer won > lost from "choices" per who'] * bool(self.choices),
            f"model m = {self.model}",
            *self.further_queries,
            *self.queries(),
        ]
        header = ["who", *(f"{side}_{names.get(c, c)}" for side in ("won", "lost") for c in C)]
        choices = [
            [names.get(who, who), *self.cells(won), *self.cells(lost)]
            for who, won, lost in shuffle(self.choices)
        ]
        tables = {"choices": dict(zip(header, zip(*choices, strict=True), strict=False))}
        text = "\n".join(lines)
        spec = prefdsl.loads(renamed(text, names), tables=tables if choices else None)
        own = [r for r in spec.run().asked if r.group in (None, names.get("p0", "p0"))]
        back = {new: old for old, new in names.items()}
        results = own[len(self.further_queries) :]
        return dict(zip(self.queries(), (tidy(r.to_dict(), back) for r in results), strict=True))


C = ("c0", "c1", "c2")


def renamed(text, names):
    return NAME.sub(lambda match: names.get(match[0], match[0]), text)


def tidy(data, names):
    """Without lines, and with lists that follow the table's order put in one of their own."""
    if isinstance(data, dict):
        given, data = data, {renamed(key, names): tidy(item, names) for key, item in data.items()}
        for key in ("line", "file"):
            data.pop(key, None)
        if "missed_by" in data:
            data["missed_by"].sort()
        if "wins" in data:
            order = [renamed(each["name"], names) for each in given["alternatives"]]
            rows = zip(order, data["wins"], strict=True)
            data["wins"] = {name: dict(zip(order, row, strict=True)) for name, row in rows}
        if "relations" in data:
            mirror = str.maketrans("<>", "><")
            both = [[b, verdict.translate(mirror), a] for a, verdict, b in data["relations"]]
            data["relations"] = sorted(data["relations"] + both)
        return data
    if isinstance(data, list):
        items = [tidy(item, names) for item in data]
        if all(isinstance(item, dict) for item in items):
            return sorted(items, key=lambda item: item.get("name") or item.get("text") or "")
        is_names = all(isinstance(item, str) and NAME.fullmatch(item) for item in items)
        return sorted(items) if is_names else items
    return renamed(data, names) if isinstance(data, str) else data


def assert_same(left, right, skip=(), at=""):
    if isinstance(left, dict) and isinstance(right, dict):
        for key in {*left, *right} - {*skip}:
            assert_same(left.get(key), right.get(key), skip, f"{at}: {key}")
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for one, other in zip(left, right, strict=True):
            assert_same(one, other, skip, at)
    else:
        expected = pytest.approx(right, abs=1e-5) if isinstance(right, float) else right
        assert left == expected, at


@cache
def first_case(seed, model):
    """Star ratings, loose pairs or people's choices; now and then with a contradiction."""
    rng = random.Random(seed)
    directions = (
        *rng.choices(["increasing", "decreasing"], k=2),
        rng.choice(["increasing", "free"]),
    )
    weights = [rng.uniform(0.5, 2) * (-1 if each == "decreasing" else 1) for each in directions]

    def worth(row):
        return sum(w * x for w, x in zip(weights, row, strict=True)) + rng.gauss(0, 0.7)

    def profiles(count, top=5):
        every = [(x, y, z) for x in range(1, top + 1) for y in range(1, 6) for z in range(1, 6)]
        return rng.sample(every, count)

    rows = sorted(profiles(7), key=worth)
    table = [(*row, place // 2) for place, row in enumerate(rows)]
    rng.shuffle(table)
    pairs = [sorted(rng.sample(range(7), 2), key=lambda i: -worth(table[i][:3])) for _ in range(4)]
    ends = sorted(range(7), key=lambda i: table[i][3])
    statements = [f"assign a{ends[0]} to k0", f"assign a{ends[-1]} to k1"]
    choices = [("p0", *sorted(profiles(2, 7), key=worth, reverse=True)) for _ in range(3)]
    statements += [["prefer highest stars"], [f"prefer a{a} > a{b}" for a, b in pairs], []][
        seed % 3
    ]
    case = Case(model, directions, tuple(table), tuple(statements), (*choices,) * (seed % 3 == 2))
    return case, case.answers(), rng


@pytest.fixture(params=[(seed, model) for seed in SEEDS for model in MODELS], ids=str)
def drawn(request):
    case, answers, _ = first_case(*request.param)
    return case, answers, random.Random(str(request.param))


def test_every_kind_is_covered():
    assert {model.partition("(")[0] for model in MODELS} == set(MODEL_KINDS)


def test_names_decide_nothing(drawn):
    case, answers, rng = drawn
    names = {"p0": "p9", "k0": "k8", "k1": "k7"}
    for letter, count in ("c", 3), ("a", 7):
        numbers = sorted(rng.sample(range(10, 99), count), reverse=True)
        names |= {f"{letter}{i}": f"{letter}{number}" for i, number in enumerate(numbers)}
    assert_same(case.answers(names), answers)


def test_the_order_of_rows_and_lines_decides_nothing(drawn):
    case, answers, rng = drawn
    assert_same(case.answers(shuffle=lambda rows: rng.sample(list(rows), len(rows))), answers)


def test_other_queries_and_people_decide_nothing(drawn):
    case, answers, _ = drawn
    further = ("query compare (90, 3, -40), (2, 70, 1)", "query dominance", "expect a4 >= a6")
    others = (("p1", (60, 1, 1), (1, 1, -50)),) * bool(case.choices)
    if MODEL_KINDS[case.model.partition("(")[0]].pooled:
        others = ()  # it learns from them on purpose
    wider = replace(case, further_queries=further, choices=case.choices + others)
    assert_same(wider.answers(), answers, {"query consensus "} if others else ())


def test_units_decide_nothing_where_the_model_is_free_of_them(drawn):
    case, answers, rng = drawn
    if not MODELS[case.model]:
        return
    changed = replace(case, units=tuple(rng.sample([1e-4, 0.3, 7, 2500], 3))).answers()
    is_linear = MODEL_KINDS[case.model.partition("(")[0]].linear
    skip = IN_UNITS | ONE_OF_SEVERAL if is_linear else {"marginals"}
    skip |= {"values", "against_values", "changes", "query tradeoff c0, c1"}
    # A profile is quoted by its values.
    assert_same(changed, answers, skip | ({"text", "explanation"} if case.choices else set()))
