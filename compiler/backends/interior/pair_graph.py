"""A subgraph preconditioner for the system of `elimination`, where rows are separate pairs.

The shifts are then the nodes of a graph, and the rows its edges. Factors of a large random graph
fill in completely. Near the optimum, though, few of its rows are tight. So the others are cut: each
holds its shifts separately, and more stiffly. That adds a semidefinite surplus to W⁻¹, for which
conjugate gradients make up.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from prefdsl.compiler.backends.interior.factors import Factors, Force
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats

_TIGHT = 1e-6
"""Eliminating a row with a smaller K would lose too many digits."""
_MOST_UNCUT = 400
"""Up to this many shifts, even full factors are cheap."""
_KEPT = 0.5
"""Rows for each shift. With so few, a graph is nearly a forest and its factors stay sparse."""
_STRONG = 1e4
"""A row stronger than this is kept in any case, as it would slow conjugate gradients down."""


class PairGraph:
    def __init__(self, b: Sparse) -> None:
        self.b = b.for_scipy()
        self.entries = np.diff(self.b.indptr)

    def factor(self, k: Floats, w: Floats) -> Factors:
        """Loose rows go first, which is safe and leaves a system the size of the alternatives."""
        b, turned = self.b, self.b.T
        tight, is_cut = np.flatnonzero(k < _TIGHT), self._weak(k, w)
        inverse = np.where(k < _TIGHT, 0.0, 1 / k)
        whole, cut = b[~is_cut], b[is_cut]
        apart = (self.entries * inverse)[is_cut] @ cut**2
        shifts = whole.T @ sparse.diags_array(inverse[~is_cut]) @ whole
        shifts += sparse.diags_array(1 / w + apart)
        blocks: Any = [[sparse.diags_array(k[tight]), b[tight]], [b[tight].T, -shifts]]
        try:
            system = sparse.block_array(blocks, format="csc")
            factors = splu(system, "MMD_AT_PLUS_A", 1e-3, options={"SymmetricMode": True})
        except RuntimeError as error:
            raise np.linalg.LinAlgError from error

        def solve(right: Floats, force: Force = 0.0) -> tuple[Floats, Floats]:
            pulls = np.asarray(turned @ (right.T * inverse).T) + force
            both = factors.solve(np.concatenate([right[tight], -pulls]))
            f = both[len(tight) :]
            y = ((right - b @ f).T * inverse).T
            y[tight] = both[: len(tight)]
            return y, f

        surplus = None
        if is_cut.any():
            joined = cut.T @ sparse.diags_array(inverse[is_cut]) @ cut
            surplus = (sparse.diags_array(apart) - joined).dot
        return Factors(solve, lambda a: a.T @ solve(a)[0], surplus)

    def _weak(self, k: Floats, w: Floats) -> Bools:
        """The rows that hold their shifts least firmly, beside what holds those anyway."""
        if len(w) <= _MOST_UNCUT:
            return np.zeros(len(k), dtype=bool)
        strength = (self.entries > 1) * np.asarray(abs(self.b) @ w) / k
        is_weak = (strength < _STRONG) & (k >= _TIGHT) & (self.entries > 1)
        is_weak[np.argsort(-strength, kind="stable")[: int(_KEPT * len(w))]] = False
        return np.asarray(is_weak)
