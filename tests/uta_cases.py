"""Random specs for `uta`, and their optimum by a formulation that shares nothing with ours."""

from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial import legendre
from scipy.optimize import linprog

import prefdsl

DIRECTIONS = {1: "increasing", -1: "decreasing", 0: "free"}
BENDS = {"convex": (1,), "concave": (-1,), "linear": (1, -1)}


@dataclass
class Case:
    values: np.ndarray
    directions: list
    links: list = field(default_factory=list)
    """(symbol, points): two points for a comparison and four for an intensity."""
    assigned: list = field(default_factory=list)
    """(point, lowest class, highest class)."""
    peaks: dict = field(default_factory=dict, kw_only=True)
    """For `optimum`: where each free criterion is to be highest and lowest."""
    classes: int = 0
    scale: float = 1.0
    curvatures: dict = field(default_factory=dict)
    rules: list = field(default_factory=list)
    """(line, rows): each row times the weights is at least 0."""
    widths: dict = field(default_factory=dict)
    """By (row, column), how far an interval reaches above its value."""

    def text(self, options="", shuffle=None):
        count, width = self.values.shape
        order = shuffle.permutation if shuffle else np.arange
        columns = order(width)
        lines = [
            f"criterion c{j} {DIRECTIONS[self.directions[j]]}"
            f"{' ' + self.curvatures[j] if j in self.curvatures else ''} in 0..{self.scale!r}"
            for j in columns
        ]
        lines += ["alternatives {", "name " + " ".join(f"c{j}" for j in columns)]
        for row in order(count):
            lines.append(f"a{row} " + " ".join(self._cell(row, j) for j in columns))
        lines.append("}")
        if self.classes:
            lines.append("classes " + " < ".join(f"k{k}" for k in range(self.classes)))
        statements = [f"assign a{a} to k{low}..k{high}" for a, low, high in self.assigned]
        statements += [line for line, _ in self.rules]
        for symbol, points in self.links:
            names, half = [f"a{point}" for point in points], len(points) // 2
            statements.append(
                f"prefer {' - '.join(names[:half])} {symbol} {' - '.join(names[half:])}"
            )
        lines += [statements[index] for index in order(len(statements))]
        return "\n".join([*lines, f"model m = uta({options})" if options else "model m = uta", ""])

    def _cell(self, row, column):
        low, width = float(self.values[row, column]), self.widths.get((row, column))
        ends = [low, low + width] if width else [low]
        return "?" if ends == [0, 1] else "..".join(repr(end * self.scale) for end in ends)

    def model(self, options="", shuffle=None, solver="auto"):
        return prefdsl.loads(self.text(options, shuffle)).model(solver=solver)


def scores(model):
    """In the order of the names, whatever the order of the table."""
    places = sorted(model.rank().ranking, key=lambda place: int(place.name[1:]))
    return np.array([place.score for place in places])


def random_case(rng, count, width, kind, noise, grid=None):
    """`kind` is ranking, pairs, sorting or mixed. With no noise, a quadratic explains it all."""
    values = rng.random((count, width))
    if grid:
        values = np.round(values * grid) / grid
    values[:2] = rng.permuted(np.tile([[0.0], [1.0]], width), axis=0)
    directions = rng.choice([1, -1], width).tolist()
    gains = np.where(np.array(directions) > 0, values, 1 - values)
    bends = rng.uniform(-1, 1, width)
    worth = (gains + bends * gains * (1 - gains)) @ rng.dirichlet(np.ones(width))
    worth = np.round(worth + noise * rng.normal(size=count), 2 if noise and grid else 12)
    case = Case(values, directions)

    def link(a, b):
        a, b = (a, b) if worth[a] >= worth[b] else (b, a)
        return "~" if worth[a] == worth[b] else ">", (a, b)

    order = np.argsort(-worth).tolist()
    if kind in ("ranking", "mixed"):
        ranked = order if kind == "ranking" else order[::2]
        case.links += map(link, ranked, ranked[1:])
    if kind in ("pairs", "mixed"):
        case.links += [link(*rng.choice(count, 2, replace=False)) for _ in range(2 * count)]
    if kind in ("sorting", "mixed"):
        case.classes = 3
        classes = np.searchsorted(np.quantile(worth, [0.3, 0.7]), worth).tolist()
        case.assigned = [(a, k, min(k + (a % 7 == 6), 2)) for a, k in enumerate(classes)]
    if kind == "mixed":
        case.links.append((">=", (order[1], order[-2])))
        case.links.append((">", (order[0], order[-1], order[count // 3], order[count // 2])))
    return case


def optimum(case, objective, pieces=1, degree=1, continuity=None, epsilon=0.001, weight_of=None):
    """Legendre coefficients for each piece, and monotonicity on a fine grid.

    With `weight_of`, the least and greatest weight of that criterion among the optima.
    """
    count, width = case.values.shape
    size = width * pieces * (degree + 1)
    cuts = max(case.classes - 1, 0)
    unit = np.eye(size + cuts + 2 * count + 1)
    thresholds, up, down, gap = np.split(unit[size:], [cuts, cuts + count, cuts + 2 * count])

    def at(j, piece, t, derivative=0):
        basis = legendre.legder(np.eye(degree + 1), derivative)
        first = (j * pieces + piece) * (degree + 1)
        return legendre.legval(2 * np.asarray(t) - 1, basis).T @ unit[first : first + degree + 1]

    def marginal(j, x):
        piece = min(int(x * pieces), pieces - 1)
        return at(j, piece, x * pieces - piece)

    def cell(row, j):
        low, width = case.values[row, j], case.widths.get((row, j))
        if not width:
            return marginal(j, low)
        areas = np.zeros(len(unit))
        for piece in range(pieces):
            ends = np.clip(np.array([low, low + width]) * pieces - piece, 0, 1)
            first = (j * pieces + piece) * (degree + 1)
            integrals = legendre.legval(2 * ends - 1, legendre.legint(np.eye(degree + 1)))
            areas[first : first + degree + 1] = np.diff(integrals)[:, 0] / 2
        return areas / pieces / width

    above, equal, weights = [], [], []
    for j, direction in enumerate(case.directions):
        best, worst = (direction > 0, direction < 0) if direction else case.peaks[j]
        equal.append((marginal(j, float(worst)), 0))
        weights.append(marginal(j, float(best)))
        for piece in range(pieces):
            grid = np.linspace(0, 1, 2 if degree < 3 else 700)
            if direction:
                above += [(direction * row, 0) for row in at(j, piece, grid, 1)]
            else:
                heights = at(j, piece, np.linspace(0, 1, 2 if degree < 2 else 200))
                above += [(row, 0) for row in (*heights, *(weights[-1] - heights))]
            for sign in BENDS.get(case.curvatures.get(j), ()):
                grid = np.linspace(0, 1, 2 if degree < 4 else 300)
                above += [(sign * row, 0) for row in at(j, piece, grid, 2)] if degree > 1 else []
                if piece:
                    above.append((sign * (at(j, piece, 0.0, 1) - at(j, piece - 1, 1.0, 1)), 0))
            for order in range(degree if continuity is None else continuity + 1) if piece else ():
                equal.append((at(j, piece, 0.0, order) - at(j, piece - 1, 1.0, order), 0))
    equal.append((sum(weights), 1))
    above += [(row @ np.array(weights), 0) for _, rows in case.rules for row in rows]
    worth = np.array([sum(cell(row, j) for j in range(width)) for row in range(count)])
    is_gap = objective == "gap"
    up, down = up * (not is_gap), down * (not is_gap)
    moved = worth + up - down * (objective == "error")

    def strict(row):
        above.append((row - gap[0], 0) if is_gap else (row, epsilon))

    for symbol, points in case.links:
        row = np.array([1, -1, -1, 1][: len(points)]) @ moved[list(points)]
        strict(row) if symbol == ">" else (equal if symbol == "~" else above).append((row, 0))
    for a, low, high in case.assigned:
        if low:
            above.append((worth[a] + up[a] - thresholds[low - 1], 0))
        if high < cuts:
            strict(thresholds[high] - worth[a] + down[a])
    above += [(row, 0) for row in np.diff(thresholds, axis=0)]

    def least(cost):
        bounds = [(None, None)] * (size + cuts) + [(0, None)] * (2 * count) + [(None, 2)]
        (rows, lows), (same, levels) = zip(*above, strict=True), zip(*equal, strict=True)
        return linprog(cost, -np.array(rows), -np.array(lows), same, levels, bounds).fun

    cost = -gap[0] if is_gap else up.sum(axis=0) + down.sum(axis=0)
    best = least(cost)
    if weight_of is not None:
        above.append((-cost, -best - 1e-10))
        return least(weights[weight_of]), -least(-weights[weight_of])
    return best if best is None or not is_gap else -best
