"""The statements as cases of the likelihood, in an order that follows from their content alone."""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.models.bayes.likelihood import Cases, Likelihood
from prefdsl.compiler.models.bayes.prior import on_grid
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import chained, judged_points, without_rules
from prefdsl.compiler.numerics.hamiltonian import Singles, singles
from prefdsl.compiler.statements.chains import Chains
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.colours import Colours, hashed
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation, Statements


@dataclass(frozen=True, eq=False)
class Evidence:
    choices: Cases
    """A pair, an intensity, or a class at one end is a choice between two."""
    ranges: Cases
    rankings: Cases

    @staticmethod
    def of(space: Space, generators: Floats) -> "Evidence":
        """Over the link's parameters. Each case's owner is the group of its statements."""
        spec, size = without_rules(space.training.spec), space.basis.size
        values, steps = space.features @ generators[:size], np.cumsum(generators[size:], axis=0)
        # From the mean point, as values from the first category would round by the list's order.
        centre = values.sum(axis=0) / max(len(values), 1)
        features, cuts = (singles(on_grid(each - centre)) for each in (values, steps))
        # A row without a threshold has the index -1, which finds the zeros.
        cuts = np.pad(cuts, ((0, 1), (0, 0)))
        spec, point, owner = _with_own_points(spec)
        choices, ranges, chains = _sorted_out(spec, owner)

        def cases(rows: Conditions, case: Ints) -> Cases:
            """Each row's value is by how much it fails."""
            rows, owners = replace(rows, signs=rows.signs.astype(np.int8)), owner[rows.points[:, 0]]
            leads = replace(rows, points=point[rows.points]).over(features)
            return _cases(rows.signs[:, :1] * cuts[rows.threshold] - leads, case, owners)

        ranked = features[point[chains.point]], chains.chain, owner[chains.point], chains.level
        return Evidence(cases(*choices), cases(*ranges), _cases(*ranked))

    def colours(self, people: int) -> Colours:
        """They are equal for people who say the same."""
        colours = np.zeros(people + 1, dtype=np.uint64)
        for kind, cases in enumerate(vars(self).values()):
            np.add.at(colours, cases.owners, hashed(kind, cases.colours))
        return colours[:-1]

    def likelihood(self, numbers: Ints, people: int) -> Likelihood:
        """With a new number for each owner, and last for NONE. Those below NONE are left out."""
        kinds = self.choices, self.ranges, self.rankings
        choices, ranges, rankings = (cases.owned_by(numbers) for cases in kinds)
        return Likelihood(choices, ranges, rankings, people)


def _with_own_points(spec: Spec) -> tuple[Spec, Ints, Ints]:
    """With each person's points apart; and of each of those, its judged point and its person."""
    statements, (source, number) = spec.statements, judged_points(spec)
    is_used, count = statements.points != NONE, max(len(source), 1)
    keys = number[statements.points] + count * (statements.group[:, None] - NONE)
    points = np.full(keys.shape, NONE)
    distinct, points[is_used] = np.unique(keys[is_used], return_inverse=True)
    own = replace(spec, statements=replace(statements, points=points))
    return own, distinct % count, distinct // count + NONE


def _sorted_out(
    spec: Spec, owner: Ints
) -> tuple[tuple[Conditions, Ints], tuple[Conditions, Ints], Chains]:
    """The rows of choices and of classes between two thresholds, with their cases; and rankings."""
    statements, rows = spec.statements, statement_rows(spec)
    is_tie = (statements.relation == Relation.TIE) & (statements.form != Form.ASSIGNMENT)
    stated = Conditions(**vars(rows), tie=is_tie[rows.statement])
    task = (np.full(len(statements), NONE) if statements.task is None else statements.task)[
        rows.statement
    ]
    is_range = stated.assigns & (np.bincount(rows.statement)[rows.statement] > 1)
    loose = (task == NONE) & ~is_range & (~stated.tie | (stated.signs[:, 0] > 0))
    chains, single = _rankings(stated.take(loose), statements, owner)

    # A tie is both strict statements. A ranking of two is quicker as a choice.
    sizes = np.bincount(chains.chain)[chains.chain]
    single += _part(chains, sizes == 2).links()
    ties = single.take(single.tie)
    single += replace(ties, signs=-ties.signs)
    cases = np.append(np.arange(len(single)), len(single) + task[task != NONE])
    choices = single + stated.take(task != NONE), cases
    return choices, (stated.take(is_range), rows.statement[is_range]), _part(chains, sizes > 2)


def _part(chains: Chains, is_kept: Bools) -> Chains:
    return Chains(*(column[is_kept] for column in vars(chains).values()))


def _rankings(stated: Conditions, statements: Statements, owner: Ints) -> tuple[Chains, Conditions]:
    """And the other rows. One person's cycle must not break up the rankings of another."""
    chains, others, depth = chained(stated, statements)
    owners = owner[stated.points[:, 0]]
    if depth is not None or owners.min() == owners.max():
        return chains, others
    order = np.argsort(owners)
    parts = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
    found = [chained(stated.take(part), statements) for part in parts]
    columns = zip(*(vars(rows).values() for _, rows, _ in found), strict=True)
    return Chains.joined([own for own, *_ in found]), Conditions(*map(np.concatenate, columns))


def _cases(rows: Singles, case: Ints, owners: Ints, levels: Ints | None = None) -> Cases:
    """Each argument has an entry for each row."""
    colours = hashed(rows.view(np.uint32) @ hashed(np.arange(rows.shape[1])))
    if levels is not None:
        levels = levels - levels[np.searchsorted(case, case)]
        colours = hashed(colours, levels)
    order = np.lexsort((colours, case) if levels is None else (colours, levels, case))
    starts = np.flatnonzero(np.diff(case[order], prepend=NONE))
    sizes, colours = np.diff(starts, append=len(order)), np.add.reduceat(colours[order], starts)
    levels = None if levels is None else levels[order]
    return Cases(rows[order], sizes, owners[order[starts]], colours, levels)
