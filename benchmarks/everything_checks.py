"""Checks of the answers that everything.py times, by what is known of a simulated tender.

`cone` and `robust` admit the hidden function, so their answers must allow for it. Every model
must respect Pareto dominance, and all but `bayes` the statements.
"""

import numpy as np
from everything_specs import CLASSES, COMMITTEE

SIGNS = {">": {1}, ">=": {1, 0}, "~": {0}, "<=": {0, -1}, "<": {-1}}
NEAR = 1e-6


def row(name):
    return int(name[1:])


class Checks:
    """A method for each query. It takes one result of the JSON, and says whether it is sound."""

    def __init__(self, tender, kind):
        self.tender, self.scores = tender, tender.scores
        self.admits_hidden = kind.startswith(("cone", "robust"))
        self.stated = set() if kind.startswith("bayes") else set(tender.pairs)
        leads = tender.goodness[:, None] - tender.goodness
        self.dominates = (leads > 0).all(axis=2)

    def _verdict(self, left, verdict, right):
        left, right, signs = row(left), row(right), SIGNS.get(verdict, {1, 0, -1})
        if verdict == "unknown":
            return True
        for upper, lower, sign in (left, right, 1), (right, left, -1):
            if ((upper, lower) in self.stated or self.dominates[upper, lower]) and -sign in signs:
                return False
        return not self.admits_hidden or np.sign(self.scores[left] - self.scores[right]) in signs

    def compare(self, found):
        return self._verdict(found["left"], found["verdict"], found["right"])

    def dominance(self, found):
        listed = {frozenset((row(left), row(right))) for left, _, right in found["relations"]}
        has_stated = all(frozenset(pair) in listed for pair in self.stated)
        return has_stated and all(self._verdict(*each) for each in found["relations"])

    def rank(self, found):
        ends = np.zeros((self.tender.count, 2))
        for place in found["ranking"]:
            keys = ("rank", "rank") if "rank" in place else ("best_rank", "worst_rank")
            ends[row(place["name"])] = [place[key] for key in keys]
        hidden = 1 + (self.scores > self.scores[:, None]).sum(axis=1)
        if self.admits_hidden and not ((ends[:, 0] <= hidden) & (hidden <= ends[:, 1])).all():
            return False
        is_bound = any(place.get("unknown") for place in found["ranking"])
        return ends.all() and (is_bound or all((ends[a] < ends[b]).all() for a, b in self.stated))

    def sort(self, found):
        rows = range(self.tender.count) if self.admits_hidden else self.tender.examples
        allowed = {
            row(each["name"]): [
                each.get("class"),
                *each.get("classes", ()),
                *each.get("unknown", ()),
            ]
            for each in found["assignments"]
        }
        hits = [CLASSES[self.tender.classes[at]] in allowed[at] for at in rows]
        return np.mean(hits) >= (1 if self.stated else 0.5)

    def best(self, found):
        possible = set(map(row, found["possible"]))
        beaten = {lower for _, lower in self.stated}
        allowed = possible | set(map(row, found.get("unknown", ())))
        has_hidden = not self.admits_hidden or self.scores.argmax() in allowed
        return bool(allowed) and has_hidden and not possible & beaten

    def chances(self, found):
        first = np.array([each["first"] for each in found["alternatives"]])
        return first.sum() > 0.99 and not any(first[lower] for _, lower in self.stated)

    def fit(self, found):
        if "marginals" in found:
            weights = found["weights"]
            return 0.1 - NEAR <= weights["c0"] <= 0.4 + NEAR and weights["c1"] >= weights["c2"]
        if weights := found.get("weights"):
            return abs(weights["c1"]) >= 2 * abs(weights["c2"]) - NEAR
        return found["unique"] is False

    def tradeoff(self, found):
        """A point of c1 is a quarter of its range, and the price's range is 1,000."""
        hidden = self.tender.weights[1] / 4 / (self.tender.weights[0] / 1000)
        rates = [found[key] for key in ("lowest", "rate", "highest") if found.get(key) is not None]
        if self.admits_hidden and not rates[0] - NEAR <= hidden <= rates[-1] + NEAR:
            return False
        return rates == sorted(rates) and rates[-1] <= 250 * (1 + NEAR)

    def explain(self, found):
        return abs(sum(found["contributions"].values()) - found["score"]) < 1e-3

    def improve(self, found):
        changes = {name: to for name, to in found["changes"].items() if to is not None}
        rises = ((name, float(to) - float(found["values"][name])) for name, to in changes.items())
        return all(rise <= 0 if name == "c0" else rise >= 0 for name, rise in rises)

    def sensitivity(self, found):
        return not set(map(row, found["winners"])) & {lower for _, lower in self.stated} and all(
            (each["lowest"] or 0) <= each["weight"] <= (each["highest"] or 1)
            for each in found["weights"]
        )

    def admits(self, found):
        return not found["admitted"]

    def conflicts(self, found):
        return not found["consistent"] and len(found["drop"]) == 1

    def question(self, found):
        if "left" not in found:
            return bool(found.get("best") or found.get("likeliest"))
        left, right = row(found["left"]), row(found["right"])
        return left != right and not {(left, right), (right, left)} & self.stated

    def accuracy(self, found):
        return found["folds"] > 1 and abs(found["kendall_tau"]) <= 1

    def consensus(self, found):
        """The members share one hidden function, and each knows only some of the statements."""
        if found["people"] != COMMITTEE or (self.admits_hidden and found["clashes"]):
            return False
        return all(self._verdict(*each) for each in found["relations"])

    def expect(self, found):
        return found["passed"] is not False or ">" not in found["text"] or not self.stated
