"""Answers needed to find the winner, and how often it is right if one of them is a slip.

Each simulated person has a random value function of the model's own family. `query question` takes
every answer as it comes, and so do random picks among the pairs whose verdict is `?`. `ask` checks
them, and runs here as it does at a terminal. A person sits once without a slip, and once with one
at a reply drawn evenly from that sitting's, checks included. The ratio is that of the second
sitting's replies to the questions that `query question` needs with no slip.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import options, print_header, print_row, seeds
from robust_data import alternatives, spec_text, true_marginals
from sittings import SimulatedPerson

import prefdsl
from prefdsl.cli.sitting.sitting import Sitting, Wishes

MODELS = {
    "cone": 1,
    "rescale": 1,
    "robust(pieces = 2)": 2,
    "robust(pieces = 4)": 4,
    "robust": 4,
    "uta": 3,
    "bayes": 3,
}
WAYS = {
    "ask": Wishes(),
    "weights": Wishes(weights=True),
    "made-up": Wishes(made_up=True),
    "both": Wishes(weights=True, made_up=True),
}


def chosen(model, question, generator):
    return int(question.left[1:]), int(question.right[1:])


def at_random(model, question, generator):
    relations = model.dominance().relations
    decided = {(int(left[1:]), int(right[1:])) for left, _, right in relations}
    while True:
        pair = tuple(np.sort(generator.choice(len(relations.names), 2, replace=False)).tolist())
        if pair not in decided:
            return pair


def unchecked(table, values, kind, rule, generator, slip=None):
    """The number of questions, the winners, and no checks."""
    answers = []
    if kind == "rescale" and rule is at_random:
        kind = "cone"  # Its open pairs are those that may still decide the winner.
    while True:
        model = prefdsl.loads(spec_text(table, kind, *answers)).model("m")
        if (question := model.question()).goal != "best":
            return len(answers), question.best or question.likeliest, 0
        pair = sorted(rule(model, question, generator), key=lambda row: -values[row])
        better, worse = pair[::-1] if len(answers) == slip else pair
        relation = "~" if values[better] == values[worse] else ">"
        answers.append(f"prefer a{better} {relation} a{worse}")


def at_the_terminal(table, marginals, kind, wishes, slip=None):
    """The number of replies, the winners, and how many of the replies were to checks."""
    person = SimulatedPerson(marginals, slip)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.pref")
        path.write_text(spec_text(table, kind))
        Sitting(path, wishes, person).run()
    return person.replies, person.named, person.checks


def one_person(seed, kind, way, arguments):
    generator = np.random.default_rng(seed)
    table = alternatives(generator, arguments.alternatives, arguments.criteria)
    marginals = true_marginals(generator, arguments.criteria, MODELS[kind])
    values = sum(marginal(column) for marginal, column in zip(marginals, table.T, strict=True))
    moment = generator.random()
    if way in WAYS:
        sit = partial(at_the_terminal, table, marginals, kind, WAYS[way])
    else:
        sit = partial(unchecked, table, values, kind, RULES[way], generator)

    def is_right(names):
        return bool(names) and all(values[int(name[1:])] == values.max() for name in names)

    start = time.process_time()
    count, winners, checks = sit()
    seconds = (time.process_time() - start) / (count + 1)
    slipped, others, _ = sit(int(moment * count))
    return count, checks, is_right(winners), slipped, is_right(others), seconds


RULES = {"question": chosen, "random": at_random}


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=30)
    parser.add_argument("--alternatives", type=int, default=100)
    parser.add_argument("--criteria", type=int, default=5)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["cone"])
    parser.add_argument("--ways", nargs="+", choices=[*WAYS, "random"], default=["ask", "weights"])
    arguments = parser.parse_args()
    instances, is_wrong = seeds(arguments), False
    clean, slipped = ("answers", "checks", "right"), ("answers, one slip", "right, one slip")
    print_header("model", "way", "people", *clean, *slipped, "ratio", "seconds a question")
    for kind in arguments.models:
        for way in ["question", *arguments.ways]:
            people = [one_person(seed, kind, way, arguments) for seed in instances]
            count, checks, right, slipped, still_right, seconds = np.mean(people, axis=0).tolist()
            if way == "question":
                plain = count
            figures = count, checks, f"{right:.0%}", slipped, f"{still_right:.0%}"
            print_row(kind, way, len(people), *figures, slipped / plain, seconds)
            # With no slip, a set of functions that holds the person's proves their winner.
            is_wrong |= right < 1 and kind != "bayes"
    sys.exit(int(is_wrong))


if __name__ == "__main__":
    main()
