"""Why every rescale-optimal function puts one side first."""

import numpy as np

from prefdsl.compiler.models.linear.constraints import Constraints, System
from prefdsl.compiler.numerics.exact.numbers import signs_of
from prefdsl.compiler.numerics.exact.polyhedron import Feasible
from prefdsl.compiler.numerics.exact.region import Region
from prefdsl.ir.arrays import Objects
from prefdsl.results.comparison import Reason


def reasons(constraints: Constraints, system: System, leads: Objects) -> list[Reason]:
    """For differences that every rescale-optimal function makes positive."""
    signs = signs_of(leads)
    is_pareto = ((signs == 0) | (signs == constraints.features.signs)).all(axis=1)
    found = dict.fromkeys(np.flatnonzero(is_pareto).tolist(), Reason("pareto"))
    left = np.flatnonzero(~is_pareto)
    while len(left):
        region = Region(system.polyhedron)
        reversals = system.polyhedron.alike(-leads[left])
        probes = region.probe(reversals)
        examples = []
        for index, lead in enumerate(left.tolist()):
            rows = np.flatnonzero(probes.reasons[index])
            if not probes.refuted[index]:
                outcome = region.within(reversals.take([index])).find()
                if isinstance(outcome, Feasible):
                    found[lead] = Reason("margin")
                    examples.append(outcome.point.floats())
                    continue
                rows = outcome.rows[outcome.rows < len(system.polyhedron)]
            found[lead] = Reason("statements", constraints.quotes(system, rows))
        wider = constraints.widened(system, np.array(examples))
        if wider is None:
            break
        system, left = wider, left[[found[lead].kind == "margin" for lead in left.tolist()]]
    return [found[lead] for lead in range(len(leads))]
