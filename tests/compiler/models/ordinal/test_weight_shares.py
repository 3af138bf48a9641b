"""Weight ranges under `robust`, held against a mixed-integer program that picks the peaks."""

import os

import numpy as np
import pytest
import tuned
from ordinal_oracle import random_case
from scipy.optimize import Bounds, LinearConstraint, milp

import prefdsl

SEEDS = range(int(os.environ.get("ORDINAL_SEEDS", "6")))


def with_a_free_criterion(seed):
    cases = (random_case(1000 * seed + k, points=8, statements=24) for k in range(1000))
    return next(case for case in cases if case.kind in ("any", "pieces") and 0 in case.signs)


def true_ranges(case):
    """The variables: steps, thresholds, then each criterion's peak, trough and their flags."""
    sizes = [len(case.marginal(j, 0)) for j in range(len(case.signs))]
    first = sum(sizes) + 2
    unit = np.eye(first + sum(2 * size + 4 for size in sizes))
    stated = [row for statement in case.statements for row, _ in case.rows_of(statement)]
    rows = [np.array(row, float) @ unit[:first] for row in stated]
    rows.append(unit[first - 1] - unit[first - 2])
    rest, spans, ones, flags = iter(unit[first:]), [], [], 0 * unit[0]
    for j, (size, sign) in enumerate(zip(sizes, case.signs, strict=True)):
        steps = unit[sum(sizes[:j]) :][:size] * np.array(case.marginal(j, 4))[:, None]
        rows += list(sign * steps)
        levels = np.vstack([0 * unit[0], steps.cumsum(axis=0)])
        spans.append(0)
        for side in (1, -1):
            end, chosen = next(rest), np.array([next(rest) for _ in levels])
            gaps = side * (end - levels)
            rows += [*gaps, *(chosen.sum(axis=0) - chosen - gaps)]
            ones.append(chosen.sum(axis=0))
            flags, spans[-1] = flags + ones[-1], spans[-1] + side * end
    constraints = [LinearConstraint(rows, 0), LinearConstraint([*ones, sum(spans)], 1, 1)]
    bounds = Bounds(np.where(flags, 0, -9), np.where(flags, 1, 9))

    def least(cost):
        options = {"mip_rel_gap": 0, "presolve": False}
        return milp(
            cost, integrality=flags, bounds=bounds, constraints=constraints, options=options
        ).fun

    return np.array([(least(span), -least(-span)) for span in spans])


@pytest.mark.parametrize("seed", SEEDS)
def test_ranges_with_free_criteria(seed):
    case = with_a_free_criterion(seed)
    expected = true_ranges(case)
    for most in (10**6, 1):
        fit = tuned.loaded(case.text(), peak_choices=most).model("m").fit()
        for name, (low, high) in zip(fit.weights, expected, strict=True):
            found = fit.ranges[name]
            assert found[0] - 1e-6 <= fit.weights[name] <= found[1] + 1e-6
            assert found[0] - 1e-5 <= low <= high + 1e-5 <= found[1] + 2e-5
            if most > 1 or name not in fit.notes[-1]:
                assert found == pytest.approx((low, high), abs=1e-5)


def test_a_range_of_one_value_is_not_said_to_be_loose():
    fit = prefdsl.loads("criterion x free in 0..4\nmodel m = robust(degree = 2)").model().fit()
    assert fit.ranges == {"x": (1, 1)}
    assert len(fit.notes) == 1
