"""A spec with rules, beside the same spec with as many plain statements in their place."""

import numpy as np
from harness import options, print_header, print_row, seeds, timed

import prefdsl

CRITERIA, STATEMENTS = 8, 6
WORK = [
    ("cone", "dominance"),
    ("cone", "best"),
    ("robust", "dominance"),
    ("robust", "best"),
    ("rescale", "dominance"),
    ("margin", "rank"),
    ("uta", "rank"),
]


def instance(seed, alternatives):
    """A spec's head, two sets of six lines that a hidden weighted sum meets, and its scores."""
    random = np.random.default_rng(seed)
    values = random.uniform(0, 100, (alternatives, CRITERIA)).round(1)
    weights = np.sort(random.dirichlet(np.full(CRITERIA, 3.0)))[::-1]
    scores, names = values @ weights, [f"c{column}" for column in range(CRITERIA)]
    head = [
        f"criterion {name} increasing {'linear ' * (name in names[-2:])}in 0..100" for name in names
    ]
    head += ["group first = c0, c1", "alternatives {", " ".join(["name", *names])]
    head += [" ".join([f"a{row}", *map(str, cells)]) for row, cells in enumerate(values.tolist())]
    pairs = (random.choice(alternatives, 2, replace=False) for _ in range(2 * STATEMENTS))
    plain = ["prefer a{} > a{}".format(*sorted(pair, key=lambda a: -scores[a])) for pair in pairs]
    share, rate = int(100 * weights[:2].sum()), weights[-2] / weights[-1]
    rules = [
        f"weight first in {share - 5}%..{share + 5}%",
        f"weight c0 >= {int(10 * weights[0] / weights[4]) / 10} * c4",
        "weight c1 > c2",
        "weight c2 > c3",
        "weight c3 > c5",
        f"tradeoff 1 c6 in {0.8 * rate:.2f}..{1.2 * rate:.2f} c7",
    ]
    return [*head, "}", *plain[:STATEMENTS]], rules, plain[STATEMENTS:], scores


def answer(lines, kind, query):
    run = prefdsl.loads("\n".join([*lines, f"model m = {kind}", f"query {query}", ""])).run()
    assert run.exit_status == 0, run.diagnostics
    return run.results[0].answer


def check(found, kind, query, lines, scores):
    """The hidden function is admitted by `cone` and `robust`, and a fit keeps the statements."""
    if query == "rank":
        places = {place.name: place.rank for place in found.ranking}
        stated = (line.split()[1::2] for line in lines if line.startswith("prefer"))
        assert all(places[better] < places[worse] for better, worse in stated)
    elif query == "best":
        assert f"a{scores.argmax()}" in found.possible
    elif kind == "rescale":
        certain = {each for each in answer(lines, "cone", query).relations if each[1] in "<>"}
        assert certain <= set(found.relations)
    else:
        for left, verdict, right in found.relations:
            assert (scores[int(left[1:])] > scores[int(right[1:])]) == verdict.startswith(">")


def main():
    chosen = seeds(options(__doc__).parse_args())
    print_header("model", "query", "alternatives", "rules, s", "statements, s", "ratio")
    for kind, query in WORK:
        head, rules, _, _ = instance(0, 12)
        answer(head + rules, kind, query)  # so that no import is timed
        for alternatives in 12, 100:
            seconds = np.zeros(2)
            for seed in chosen:
                head, *variants, scores = instance(seed, alternatives)
                for index, lines in enumerate(variants):
                    taken, found = timed(answer, head + lines, kind, query)
                    check(found, kind, query, head + lines, scores)
                    seconds[index] += taken / len(chosen)
            print_row(kind, query, alternatives, *seconds.tolist(), seconds[0] / seconds[1])


if __name__ == "__main__":
    main()
