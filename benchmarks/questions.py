"""Questions needed until the answers settle the winner: `question`, beside random pairs.

A simulated person answers from a random value function of the model's own family, and the winner
that is announced must be theirs. The random rule picks among the pairs whose verdict is `?`.
"""

import sys

import numpy as np
from harness import options, print_header, print_row, seeds
from robust_data import alternatives, spec_text, true_values

import prefdsl

MODELS = {"cone": 1, "rescale": 1, "robust(pieces = 2)": 2, "robust(pieces = 4)": 4}


def chosen(model, generator):
    question = model.question()
    return int(question.left[1:]), int(question.right[1:])


def at_random(model, generator):
    relations = model.dominance().relations
    decided = {(int(left[1:]), int(right[1:])) for left, _, right in relations}
    while True:
        pair = tuple(np.sort(generator.choice(len(relations.names), 2, replace=False)).tolist())
        if pair not in decided:
            return pair


def sitting(table, values, kind, rule, generator):
    """The number of questions, and whether the winner is the person's best."""
    answers = []
    if kind == "rescale" and rule is at_random:
        kind = "cone"  # Its open pairs are those that may still decide the winner.
    while True:
        model = prefdsl.loads(spec_text(table, kind, *answers)).model("m")
        if winners := model.question().best:
            return len(answers), all(values[int(name[1:])] == values.max() for name in winners)
        better, worse = sorted(rule(model, generator), key=lambda row: -values[row])
        relation = "~" if values[better] == values[worse] else ">"
        answers.append(f"prefer a{better} {relation} a{worse}")


def main():
    parser = options(__doc__)
    parser.add_argument("--alternatives", type=int, default=100)
    parser.add_argument("--criteria", type=int, default=5)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    arguments = parser.parse_args()
    instances = seeds(arguments)
    titles = "`question`, mean", "random pairs, mean", "ratio", "wrong winners"
    print_header("model", "people", *titles)
    wrong = 0
    for kind in arguments.models:
        sittings = []
        for seed in instances:
            generator = np.random.default_rng(seed)
            table = alternatives(generator, arguments.alternatives, arguments.criteria)
            values = true_values(generator, table, MODELS[kind])
            sittings.append(
                [sitting(table, values, kind, r, generator) for r in (chosen, at_random)]
            )
        counts, is_right = np.moveaxis(np.array(sittings), 2, 0)
        own, random = counts.mean(axis=0).tolist()
        print_row(kind, len(sittings), own, random, own / random, int((1 - is_right).sum()))
        wrong += (1 - is_right).sum()
    sys.exit(int(wrong > 0))


if __name__ == "__main__":
    main()
