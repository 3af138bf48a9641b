"""Questions needed until some alternative is necessarily best: `question`, beside random pairs.

A simulated person answers from a random value function of the model's own family.
The random rule picks among the pairs whose verdict is `?`.
"""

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


def questions_needed(table, values, kind, rule, generator):
    answers = []
    while True:
        # `rescale` has nothing to say before the first answer.
        current = "cone" if kind == "rescale" and not answers else kind
        model = prefdsl.loads(spec_text(table, current, *answers)).model("m")
        if model.best().necessary:
            return len(answers)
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
    print_header("model", "people", "`question`, mean", "random pairs, mean", "ratio")
    for kind in arguments.models:
        counts = []
        for seed in instances:
            generator = np.random.default_rng(seed)
            table = alternatives(generator, arguments.alternatives, arguments.criteria)
            values = true_values(generator, table, MODELS[kind])
            rules = chosen, at_random
            counts.append([questions_needed(table, values, kind, r, generator) for r in rules])
        own, random = np.mean(counts, axis=0).tolist()
        print_row(kind, len(counts), own, random, own / random)


if __name__ == "__main__":
    main()
