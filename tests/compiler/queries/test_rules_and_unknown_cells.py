"""Rules, `on` and unknown cells under `cone` and `robust`, against plain linear programs."""

import random
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.optimize import linprog

import prefdsl

TOP, CRITERIA = 4, 3
GROUPS = {"c0": [0], "c1": [1], "c2": [2], "both": [0, 1]}


class Case:
    """Marginals are steps at 0..4; under `cone` each criterion's steps are equal."""

    def __init__(self, seed, kind, unknown=0.0, rules=2, statements=2):
        rng = self.rng = random.Random(seed)
        self.kind, self.signs = kind, [rng.choice([1, -1]) for _ in range(CRITERIA)]
        self.cells = [[self._cell(unknown) for _ in range(CRITERIA)] for _ in range(5)]
        self.lines, self.rules, self.stated, self.links = [], [], [], []
        for _ in range(rules):
            self._rule()
        for _ in range(statements):
            self._statement()

    def _cell(self, unknown):
        ends = sorted(self.rng.randint(0, TOP) for _ in range(2))
        return tuple(ends) if self.rng.random() < unknown else (ends[self.rng.randrange(2)],) * 2

    def _rule(self):
        left, right = self.rng.sample(["c0", "c1", "c2"] if self.rules else ["both", "c2"], 2)
        if self.rng.random() < 0.5:
            low = self.rng.randint(5, 40)
            self.lines.append(f"weight {left} in {low}.5%..{low + 35}%")
            total = self.weight(range(CRITERIA))
            self.rules.append((self.weight(GROUPS[left]) - (low + 0.5) / 100 * total, 0))
            self.rules.append(((low + 35) / 100 * total - self.weight(GROUPS[left]), 0))
        else:
            symbol, factor = self.rng.choice([">", ">="]), self.rng.choice([0.5, 1, 1.5])
            self.lines.append(f"weight {left} {symbol} {factor} * {right}")
            row = self.weight(GROUPS[left]) - factor * self.weight(GROUPS[right])
            self.rules.append((row, symbol == ">"))

    def _statement(self):
        (a, b), symbol = self.rng.sample(range(5), 2), self.rng.choice([">", ">", ">=", "~"])
        on = self.rng.choice([None, None, None, "both"])
        self.lines.append(f"prefer a{a} {symbol} a{b}" + f" on {on}" * bool(on))
        sides = [(a, b, symbol == ">")] + [(b, a, False)] * (symbol == "~")
        self.stated.append([(self.lead(x, y, on), strict) for x, y, strict in sides])
        self.links += [] if on else sides

    def weight(self, criteria):
        return self.value([TOP * (j in criteria) for j in range(CRITERIA)])

    def value(self, merits):
        if self.kind == "cone":
            return np.array(merits, dtype=float)
        return (np.array(merits)[:, None] > np.arange(TOP)).ravel().astype(float)

    def lead(self, a, b, on=None):
        """a at its best over b at its worst."""
        kept = np.isin(range(CRITERIA), GROUPS[on] if on else range(CRITERIA))
        best, worst = np.array(self.cells[a])[:, 1], np.array(self.cells[b])[:, 0]
        return self.value(best * kept) - self.value(worst * kept)

    def feasible(self, *more, stated=None):
        stated = self.stated if stated is None else stated
        rows = [*self.rules, *(row for rows in stated for row in rows), *more]
        rows.append((self.weight(range(CRITERIA)), 1))
        matrix, bounds = (np.array(each, dtype=float) for each in zip(*rows, strict=True))
        result = linprog(np.zeros(matrix.shape[1]), -matrix, -bounds)
        assert result.status in (0, 2)
        return result.status == 0

    def surely(self):
        """[a, b] is 1 if a is never below b, and 2 if it is always above."""
        table = np.eye(5, dtype=int)
        for a, b in permutations(range(5), 2):
            table[a, b] = sum(not self.feasible((self.lead(b, a), strict)) for strict in (0, 1))
        for a, b, strict in self.links:
            table[a, b] = max(table[a, b], 1 + strict)
        for k, a, b in np.ndindex(5, 5, 5):
            if table[a, k] and table[k, b]:
                table[a, b] = max(table[a, b], table[a, k], table[k, b])
        return table

    def text(self, options="", more=""):
        def cell(ends, sign):
            low, high = ends if sign > 0 else (TOP - ends[1], TOP - ends[0])
            return low if low == high else "?" if high - low == TOP else f"{low}..{high}"

        words = {1: "increasing", -1: "decreasing"}
        lines = [f"criterion c{j} {words[s]} in 0..{TOP}" for j, s in enumerate(self.signs)]
        lines += ["group both = c0, c1", "alternatives {", "name c0 c1 c2"]
        for a, cells in enumerate(self.cells):
            lines.append(f"a{a} " + " ".join(map(str, map(cell, cells, self.signs))))
        return "\n".join([*lines, "}", *self.lines, f"model m = {self.kind}{options}", more, ""])


def verdict(table, a, b):
    symbols = {(2, 0): ">", (1, 0): ">=", (1, 1): "~", (0, 1): "<=", (0, 2): "<", (0, 0): "?"}
    return symbols[table[a, b], table[b, a]]


def extreme_rank(case, table, a, *, best):
    rivals = [b for b in range(5) if not table[a, b] and table[b, a] < 2]
    rows = [(case.lead(a, b), 0) if best else (case.lead(b, a), 1) for b in rivals]
    most = next(
        size
        for size in range(len(rows), -1, -1)
        if any(case.feasible(*some) for some in combinations(rows, size))
    )
    return 1 + (table[:, a] == 2).sum() + (len(rows) - most if best else most)


@pytest.mark.parametrize("unknown", [0, 0.3])
@pytest.mark.parametrize("kind", ["cone", "robust"])
@pytest.mark.parametrize("seed", range(12))
def test_every_query_agrees_with_plain_programs(seed, kind, unknown):
    case = Case(seed, kind, unknown)
    table = case.surely() if case.feasible() else None
    if table is None or (table.diagonal() == 2).any():
        with pytest.raises(prefdsl.InputError, match=r"rule|statement"):
            prefdsl.loads(case.text()).model().dominance()
        return
    model, pairs = prefdsl.loads(case.text()).model(), list(combinations(range(5), 2))
    expected = [(f"a{a}", verdict(table, a, b), f"a{b}") for a, b in pairs]
    assert list(model.dominance().relations) == [each for each in expected if each[1] != "?"]
    assert [(a, model.compare(a, b).verdict, b) for a, _, b in expected] == expected

    best = model.best()
    unbeaten = [a for a in range(5) if not (table[:, a] == 2).any()]
    on_top = [a for a in unbeaten if case.feasible(*((case.lead(a, b), 0) for b in range(5)))]
    assert best.undominated == tuple(f"a{a}" for a in unbeaten)
    assert best.possible == tuple(f"a{a}" for a in on_top)
    assert best.necessary == tuple(f"a{a}" for a in range(5) if table[a].all())

    ranks = {place.name: (place.best_rank, place.worst_rank) for place in model.rank().ranking}
    for a in range(5):
        assert ranks[f"a{a}"] == tuple(extreme_rank(case, table, a, best=e) for e in (True, False))


@pytest.mark.parametrize("kind", ["cone", "robust"])
@pytest.mark.parametrize("seed", range(12))
def test_the_fewest_statements_are_dropped_and_never_a_rule(seed, kind):
    case = Case(seed, kind, rules=1, statements=5)
    fewest = next(
        5 - size
        for size in range(5, -1, -1)
        if any(case.feasible(stated=some) for some in combinations(case.stated, size))
    )
    spec = prefdsl.loads(case.text("(conflicts = drop)", "query conflicts\nquery best"))
    conflicts, best = (result.answer for result in spec.run(solver="highs").results)
    assert len(conflicts.drop) == fewest
    assert not any("weight" in quote.text for quote in (*conflicts.drop, *(best.dropped or ())))


@pytest.mark.parametrize("unknown", [0, 0.3])
@pytest.mark.parametrize("kind", ["cone", "robust"])
def test_a_named_solver_agrees(kind, unknown):
    case = next(c for seed in range(20) if (c := Case(seed, kind, unknown)).feasible())
    queries = ["dominance", "best", "rank on both", "compare a0, a1", "compare a0 - a1, a2 - a1"]
    spec = prefdsl.loads(case.text(more="\n".join(f"query {query}" for query in queries)))
    assert spec.run(solver="highs").exit_status == 0


BIDS = """
criterion price decreasing in 0..10
criterion speed increasing in 0..10
criterion care increasing in 0..10
alternatives {
  name price speed care
  A 4 5 {}
  B 5 6 {}
  C 3 2 7
}
"""


def bids(*lines, cells=(5, 5)):
    return prefdsl.loads(BIDS.replace("{}", "%s") % cells + "\n".join(lines) + "\n")


def test_a_conflict_quotes_the_rule_and_no_spare_statement():
    spec = bids("weight price >= speed", "prefer A > C", "prefer B > A", "model m = cone")
    found = spec.model().conflicts()
    assert found.cause == "rules"
    assert [quote.text for quote in found.conflict] == ["weight price >= speed", "B > A"]
    assert [quote.text for quote in found.drop] == ["B > A"]


@pytest.mark.parametrize("kind", ["cone", "robust(conflicts = drop)", "uta", "margin", "rescale"])
@pytest.mark.parametrize(
    "rules",
    [
        ["weight price > speed", "weight speed > care", "weight care >= price"],
        ["weight price = 2 * speed", "weight price = 3 * speed"],
        ["tradeoff 1 speed = 2 price", "tradeoff 1 speed in 3..4 price"],
        ["weight price = 20%", "weight price >= speed", "weight price >= care"],
    ],
)
def test_contradictory_rules_are_refused_at_their_lines(kind, rules):
    with pytest.raises(prefdsl.InputError) as caught:
        bids(*rules, "prefer A > C", f"model m = {kind}").model().best()
    labels = caught.value.diagnostics[0].labels
    assert [label.message for label in labels] == rules


@pytest.mark.parametrize("kind", ["margin", "rescale", "cone"])
def test_stated_weights_alone_give_the_order_of_the_weighted_sum(kind):
    rules = "weight price = 50%", "weight speed = 30%", "weight care = 20%"
    relations = bids(*rules, f"model m = {kind}").model().dominance().relations
    # A scores 0.55, B 0.53 and C 0.55.
    assert list(relations) == [("A", ">", "B"), ("A", "~", "C"), ("B", "<", "C")]


def test_a_stated_pair_keeps_its_verdict_and_chains_go_through_unknown_cells():
    model = bids("prefer A > B > C", "model m = robust", cells=(5, "?")).model()
    assert model.compare("B", "A").verdict == "<"
    through = model.compare("A", "C")
    assert through.verdict == ">"
    assert [quote.text for quote in through.reason.statements] == ["A > B", "B > C"]
    assert model.question().best == ("A",)


def test_a_cycle_through_unknown_cells_is_refused():
    spec = bids("prefer A > B", "prefer B > A", "model m = cone", cells=("?", "?"))
    with pytest.raises(prefdsl.ConflictError, match="A > B; B > A"):
        spec.model().best()


def test_a_stated_class_holds_whatever_the_unknown_cell():
    lines = "classes no < yes", "assign C to no", "model m = robust"
    classes = {
        stated: [
            row.classes for row in bids(*lines, stated, cells=(5, "?")).model().sort().assignments
        ]
        for stated in ("", "assign B to yes")
    }
    assert classes[""] == [("no", "yes"), ("no", "yes"), ("no",)]
    assert classes["assign B to yes"] == [("no", "yes"), ("yes",), ("no",)]


@pytest.mark.parametrize("seed", range(8))
def test_maximum_margin_keeps_the_rules_and_lies_within_rescale_and_cone(seed):
    case = next(c for more in range(0, 900, 30) if (c := Case(seed + more, "cone")).feasible())
    models = "model one = margin\nmodel some = rescale\n"
    spec = prefdsl.loads(case.text(more=models + "query dominance using some\nquery fit using one"))
    weights = np.abs(list(spec.model("one").fit().weights.values()))
    assert all(row @ weights >= 1e-6 * strict - 1e-9 for row, strict in case.rules)
    wide, middle, narrow = (
        set(spec.model(name).dominance().relations) for name in ("m", "some", "one")
    )
    assert {each for each in wide if each[1] in ("<", ">")} <= middle
    assert {each for each in middle if each[1] in ("<", ">")} <= narrow
    assert spec.run(solver="highs").exit_status == 0


@pytest.mark.parametrize("stated", ["yes", "maybe"])
def test_a_class_that_a_repair_drops_binds_nothing_there(stated):
    lines = "classes no < maybe < yes", "assign (4, 6, 10) to no", f"assign B to {stated}"
    model = bids(*lines, "model m = cone(conflicts = drop)", cells=(5, "?")).model()
    assert {"no", stated} <= set(model.sort().assignments[1].classes)
