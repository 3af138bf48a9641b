"""Disjunctive branch and cut, for a rescale-optimal point that meets some conditions.

It is exact, and uses no big-M. A node is a polyhedron: the statements, the conditions, and some
facts (a row is tight, a weight has a sign). Its point of least size is rescale-optimal, or else
a disjunction gives facts to branch on. Probing every open fact first keeps those branches few.

Weights are written w / t with t ≥ 1, so that a strict row can ask for any positive margin.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.rescale.disjunctions import Branches, Disjunctions
from prefdsl.compiler.models.rescale.enclosure import KantorovichCuts
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.numerics.exact.numbers import Vector, integers, with_zero_column
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Infeasible, Polyhedron
from prefdsl.compiler.numerics.exact.region import Region
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_MARGIN_BITS = 6  # a strict row aims for about 1/64 of its largest term


@dataclass(frozen=True, eq=False)
class _Node:
    parent: Region
    statements: Ints
    """The polyhedron's rows that the parent still holds."""
    more: Polyhedron
    known: Bools
    open_: Bools


class DisjunctiveSearch:
    def __init__(self, polyhedron: Polyhedron, unscaled: Vector, within: Fraction | None) -> None:
        self._cuts = None if within is None else KantorovichCuts(unscaled, within)
        self._disjunctions = Disjunctions(polyhedron, within)
        self._height, width = polyhedron.rows.shape
        units = polyhedron.balanced[2]
        size = np.exp2(np.frexp(np.abs(unscaled.floats() / units).max())[1])
        self._units = np.append(units * size, 1)
        self._signs = np.append(polyhedron.signs, 1)

        rows = polyhedron.homogeneous
        axes = integers(np.eye(width + 1, dtype=np.int64))
        self._root = Region(
            self._weak(rows) + Polyhedron(axes[-1:], integers([1]), self._signs, self._units)
        )
        self._facts = self._weak(np.vstack([-rows, axes[:-1], -axes[:-1]]))
        self._denials = self._rows(np.vstack([-axes[:-1], axes[:-1]]), np.ones(2 * width, bool))
        listed = set(map(tuple, rows.tolist()))
        is_tie = [tuple(row) in listed for row in (-rows).tolist()]
        self._known = np.concatenate([is_tie, polyhedron.signs > 0, polyhedron.signs < 0])

    def steps(self, conditions: Inequalities) -> Iterator[Vector | Bools | None]:
        """None between nodes, then a point or the conditions that rule every point out."""
        asked = self._rows(
            np.column_stack([conditions.rows, -conditions.bounds]), conditions.strict
        )
        in_core = np.zeros(len(asked), dtype=bool)
        if self._cuts:
            asked += self._weak(self._cuts.first_cut[None])
        stack = [_Node(self._root, np.arange(self._height), asked, self._known, ~self._known)]
        while stack:
            node = stack.pop()
            if node.parent is not self._root:
                yield None
            region = node.parent.within(node.more)
            # The statements are followed by t ≥ 1, and then by the conditions.
            asked_rows = len(node.statements) + 1 + np.arange(len(in_core))
            outcome = region.find()
            if isinstance(outcome, Infeasible):
                in_core |= np.isin(asked_rows, outcome.rows)
                continue
            point = Vector(outcome.point.numerators[:-1], outcome.point.numerators[-1])
            if self._cuts and (cut := self._cuts.cut_off(point)) is not None:
                stack.append(replace(node, parent=region, more=self._weak(cut[None])))
                continue
            closed, prices, reasons = self._probe(region, outcome.point, node.open_)
            in_core |= reasons[asked_rows]
            open_ = node.open_ & ~closed
            held = _held(region, outcome, node.statements, open_)
            branches = self._disjunctions.branches(point, node.known | held, open_ & ~held, prices)
            if branches is None:
                yield point.reduced()
                return
            if len(branches.facts) or branches.rest is not None:
                idle = closed[node.statements]
                region = region.without(np.pad(idle, (0, len(region.polyhedron) - len(idle))))
                below = replace(node, parent=region, statements=node.statements[~idle], open_=open_)
                stack.extend(self._children(below, branches, prices))
        yield in_core

    def _children(self, node: _Node, branches: Branches, prices: Floats) -> Iterator[_Node]:
        """The dearest fact hides the most to search, so it gets the most others denied."""
        denied, open_ = self._denials.take(slice(0)), node.open_
        for fact in branches.facts[np.argsort(prices[branches.facts], kind="stable")].tolist():
            known, open_ = node.known.copy(), open_.copy()
            known[fact], open_[fact] = True, False
            yield replace(node, more=denied + self._facts.take([fact]), known=known, open_=open_)
            if fact >= self._height:
                denied += self._denials.take([fact - self._height])
        if branches.rest is not None:
            cuts = self._weak(with_zero_column(branches.rest))
            yield replace(node, more=denied + cuts, open_=open_)

    def _probe(self, region: Region, point: Vector, open_: Bools) -> tuple[Bools, Floats, Bools]:
        """The facts that cannot hold, a price for branching on each other, and the rows used."""
        rows, _, units = self._facts.balanced
        place = point.floats() / units
        size = np.abs(place).sum()
        trials = np.flatnonzero(open_ & (rows @ place < -1e-12 * size))
        probes = region.probe(self._facts.take(trials))
        closed, prices = np.zeros_like(open_), np.ones(len(open_))
        closed[trials] = probes.refuted
        # A fact that only far points meet leaves little to search.
        prices[trials] = (size / np.fmax(probes.sizes, size)) ** 3
        return closed, prices, np.asarray(probes.reasons.any(axis=0))

    def _weak(self, rows: Objects) -> Polyhedron:
        return Polyhedron(rows, integers([0] * len(rows)), self._signs, self._units)

    def _rows(self, rows: Objects, strict: Bools) -> Polyhedron:
        rows, bounds = rows.copy(), integers([0] * len(rows))
        powers = [round(math.log2(unit)) for unit in self._units]
        for index in np.flatnonzero(strict):
            terms = zip(rows[index], powers, strict=True)
            largest = max((cell.bit_length() + power for cell, power in terms if cell), default=0)
            rows[index] <<= max(_MARGIN_BITS - largest, 0)
            bounds[index] = 1 << max(largest - _MARGIN_BITS, 0)
        return Polyhedron(rows, bounds, self._signs, self._units)


def _held(region: Region, at: Feasible, statements: Ints, open_: Bools) -> Bools:
    """Open rows that the direction must respect, and not branch on.

    Where more rows meet than fix the point, branching on them would try their every subset.
    """
    held = np.zeros_like(open_)
    held[statements] = region.polyhedron.slacks(at.point)[0][: len(statements)] == 0
    held &= open_
    fixing = statements[at.rows[at.rows < len(statements)]]
    return held if held.sum() > held[fixing].sum() else np.zeros_like(held)
