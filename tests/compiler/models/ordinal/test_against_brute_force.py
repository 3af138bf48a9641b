"""Small degenerate cases, held against the oracle. ORDINAL_SEEDS=N runs N of each."""

import os
import random
from itertools import combinations

import pytest
import tuned
from ordinal_oracle import DIRECTIONS, random_case

SEEDS = range(int(os.environ.get("ORDINAL_SEEDS", "12")))


AS_IF_LARGE = {"dense_columns": 0, "dense_rows": 0, "few_points": 0}


@pytest.fixture(params=[{}, AS_IF_LARGE], ids=["small", "large"])
def results(request):
    """Each case also takes the routes that are meant for large specs."""

    def of(case, queries, **options):
        run = tuned.loaded(case.text(queries, **options), **request.param).run().to_dict()
        assert not [found for found in run["diagnostics"] if found["severity"] == "error"]
        return run["results"]

    return of


def scales(case, seed):
    rng = random.Random(seed)
    return [rng.randint(-6, 6) for _ in case.signs]


def stated(case, quotes):
    return [case.statements[quote["line"] - 1] for quote in quotes]


@pytest.mark.parametrize("seed", SEEDS)
def test_dominance_and_best(seed, results):
    case = random_case(seed, points=10, statements=5)
    dominance, best = results(case, "query dominance\nquery best", scales=scales(case, seed))
    pairs = {(a, b): case.verdict(a, b) for a, b in combinations(range(10), 2)}
    assert dominance["relations"] == [
        [f"a{a}", verdict, f"a{b}"] for (a, b), verdict in pairs.items() if verdict != "?"
    ]
    mirror = str.maketrans("<>", "><")
    pairs |= {(b, a): verdict.translate(mirror) for (a, b), verdict in pairs.items()}
    rows = {a: [pairs[a, b] for b in range(10) if b != a] for a in range(10)}
    assert best["necessary"] == [f"a{a}" for a in rows if set(rows[a]) <= {">", ">=", "~"}]
    assert best["undominated"] == [f"a{a}" for a in rows if "<" not in rows[a]]
    assert best["possible"] == [
        f"a{a}" for a in rows if case.holds(*((">=", a, b) for b in rows if b != a))
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_ranks_and_classes(seed, results):
    case = random_case(1_000_000 + seed, points=5, statements=5)
    rank, sort = results(case, "query rank\nquery sort", scales=scales(case, seed))
    found = {row["name"]: (row["best_rank"], row["worst_rank"]) for row in rank["ranking"]}
    assert found == {f"a{a}": case.rank_range(a) for a in range(5)}
    assert [row["classes"] for row in sort["assignments"]] == [case.classes(a) for a in range(5)]


@pytest.mark.parametrize("seed", SEEDS)
def test_comparisons_and_their_evidence(seed, results):
    case = random_case(2_000_000 + seed, statements=6)
    asked = [*combinations(range(4), 2), (0, 1, 2, 3), (4, 0, 1, 2)]
    lines = [case.line((",", *operands)).replace("prefer", "query compare") for operands in asked]
    for operands, result in zip(asked, results(case, "\n".join(lines)), strict=True):
        verdict = result["verdict"]
        assert verdict == case.verdict(*operands)
        sides = [(w["difference"] > 0) - (w["difference"] < 0) for w in result.get("witnesses", [])]
        assert sides == {"?": [1, -1], ">=": [1, 0], "<=": [0, -1]}.get(verdict, [])
        if verdict == "?":
            continue
        every, reason = case.statements, stated(case, result["reason"].get("statements", []))
        case.statements = reason
        assert case.verdict(*operands) in (verdict, verdict.strip("="))
        for spared in range(len(reason)):
            case.statements = reason[:spared] + reason[spared + 1 :]
            assert case.verdict(*operands) != verdict
        case.statements = every


@pytest.mark.parametrize("seed", SEEDS)
def test_conflicts_are_minimal_and_drops_smallest(seed, results):
    case = random_case(3_000_000 + seed, statements=7, consistent=False)
    (result,) = results(case, "query conflicts", scales=scales(case, seed))
    assert result["consistent"] == case.holds()
    if result["consistent"]:
        return
    drops = case.smallest_drops()
    assert tuple(quote["line"] - 1 for quote in result["drop"]) in drops
    assert result["drop_is_smallest"]
    assert result["drop_has_rivals"] == (len(drops) > 1)

    conflict = stated(case, result["conflict"])
    quoted = {quote["text"] for quote in result["directions"]}
    signs = [s * (f"criterion c{j} {DIRECTIONS[s]}" in quoted) for j, s in enumerate(case.signs)]
    assert not case.holds(statements=conflict, signs=signs)
    # A cycle needs no direction, so it is minimal among the statements on alternatives alone.
    if result["cause"] != "cycle":
        for spared in range(len(conflict)):
            assert case.holds(statements=conflict[:spared] + conflict[spared + 1 :])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_order_changes_a_choice(seed, results):
    case = random_case(4_000_000 + seed, points=8, statements=8, consistent=False)

    def choices(shuffle):
        queries = "query conflicts\nquery question\nquery compare a0, a1"
        conflicts, question, comparison = results(case, queries, conflicts="drop", shuffle=shuffle)
        texts = [sorted(quote["text"] for quote in conflicts[key]) for key in ("conflict", "drop")]
        return texts, question.get("left"), question.get("right"), comparison["verdict"]

    assert choices(None) == choices(random.Random(seed))
