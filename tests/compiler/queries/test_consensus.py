"""`query consensus`, against each person's own answers and a plain LP."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog
from shell_tools import BASE, cli, write

import prefdsl

SIGNS = {">": {1}, ">=": {1, 0}, "~": {0}, "<=": {0, -1}, "<": {-1}}
TWO = BASE.replace("prefer A > B\n", "prefer A > B by ann\nprefer B > A by bo\n")


def committee(seed, people, kind):
    rng = np.random.default_rng(seed)
    values, said = rng.permuted(np.tile(np.arange(6), (3, 1)), axis=1).T, {}
    for person in range(people):
        worth = values @ rng.dirichlet([0.6] * 3)
        pairs = (rng.choice(6, 2, replace=False) for _ in range(3))
        said[f"p{person}"] = [sorted(pair.tolist(), key=lambda a: -worth[a]) for pair in pairs]
    spec = prefdsl.from_arrays(
        dict.fromkeys("xyz", "increasing"),
        values,
        pairs=[pair for own in said.values() for pair in own],
        groups=np.repeat(list(said), 3),
        model=kind,
    )
    return spec, {name: [values[a] - values[b] for a, b in own] for name, own in said.items()}


@pytest.mark.parametrize("kind", ["cone", "robust", "rescale", "margin", "uta", "bayes"])
@pytest.mark.parametrize("seed", [0, 1])
def test_it_is_what_every_person_answers(kind, seed):
    spec, _ = committee(seed, 4, kind)
    found, models = spec.consensus(), [spec.model(group=name) for name in spec.groups]
    own = [{(a, b): SIGNS[v] for a, v, b in model.dominance().relations} for model in models]
    shared = {
        pair: set().union(*(each.get(pair, {1, -1}) for each in own))
        for pair in combinations(spec.alternatives, 2)
    }
    agreed = {pair: signs for pair, signs in shared.items() if not {1, -1} <= signs}
    assert {(a, b): SIGNS[v] for a, v, b in found.relations} == agreed
    bests = [model.best() for model in models]
    assert set(found.possible) == set.intersection(*(set(best.possible) for best in bests))
    for each in found.alternatives:
        if each.first is None:
            assert each.lowest == np.mean([each.name in best.necessary for best in bests])
            assert each.highest == np.mean([each.name in best.possible for best in bests])
        else:
            votes = [(each.name in best.possible) / len(best.possible) for best in bests]
            assert each.first == pytest.approx(np.mean(votes))


@pytest.mark.parametrize(("seed", "people"), [*((seed, 4) for seed in range(6)), (0, 12)])
def test_the_clashes_are_those_of_a_plain_lp(seed, people):
    spec, rows = committee(seed, people, "cone")

    def clash(names):
        stacked = np.vstack([rows[name] for name in names])
        return linprog(np.zeros(3), -stacked, -np.ones(len(stacked))).status == 2

    found = [each.people for each in spec.consensus().clashes]
    assert bool(found) == clash(rows) and all(map(clash, found))
    if people <= 8:
        assert [two for two in found if len(two) == 2] == [*filter(clash, combinations(rows, 2))]


def test_three_can_clash_where_no_two_do():
    text = "".join(f"prefer {a} > {b} by {a}{b}\n" for a, b in ("AB", "BE", "EA"))
    spec = prefdsl.loads(BASE.replace("prefer A > B\n", f"{text}model m = robust"))
    assert [each.people for each in spec.consensus().clashes] == [("AB", "BE", "EA")]
    assert spec.consensus(groups=["AB", "BE"]).clashes == ()


def test_rules_clash_and_so_do_opposite_statements_on_unknown_cells():
    rules = "weight x >= 70% by cy\nweight x <= 20% by di\nmodel m = cone"
    clashes = prefdsl.loads(TWO.replace("8  4", "?  ?") + rules).consensus().clashes
    assert [each.people for each in clashes] == [("ann", "bo"), ("cy", "di")]


def test_it_shows_once_in_every_medium(tmp_path):
    rest = "require y > 0\nmodel m = cone\nquery consensus\nquery best\n"
    crowd = "".join(f"prefer A > C by p{number}\n" for number in range(3))
    path = write(tmp_path / "s.pref", TWO + crowd + rest)
    done = cli("run", path)
    assert done.out.count("The statements of ann and bo clash") == 1
    assert done.out.count("Excluded by `require y > 0`") == 1 and "5 groups: 5 answered" in done.out
    first, *others = cli("run", path, "--json", "--jobs", 2).json["results"]
    assert ("group" in first, first["people"], first["possible"]) == (False, 5, [])
    assert len(others) == 5 and [one["name"] for one in first["excluded"]] == ["E"]
    assert "A,0.2,0.8,False" in cli("run", path, "--csv", "-").out
    assert "ann and bo clash" in prefdsl.load(path).report()[1]
    new = write(tmp_path / "new.pref", path.read_text().replace("B > A by", "A > D by"))
    changes = cli("diff", path, new).out
    assert "ann and bo" in changes and "possibly first" in changes


def test_who_contradicts_themselves_is_left_out_and_named():
    spec = prefdsl.loads(f"{TWO}prefer A > B by bo\nmodel m = cone\nquery consensus")
    run = spec.run()
    found = run.asked[0].answer
    assert (run.exit_status, found.people, found.left_out) == (2, 1, ("bo",))
    assert [each.people for each in found.clashes] == [("bo",)]
    with pytest.raises(prefdsl.InputError, match="cycle"):
        spec.consensus(groups="bo")
