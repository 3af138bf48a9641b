"""The report's section on what the spec gave."""

import numpy as np

from prefdsl.ir.criteria import Criterion
from prefdsl.ir.spec import Spec
from prefdsl.render.blocks import Cell, Table
from prefdsl.render.quotes import quote_table, rule_quotes
from prefdsl.report.markup import MOST_ROWS, Markup

_MOST_OPEN = 60
"""A longer table would fill the printed report."""


def add_inputs(page: Markup, spec: Spec) -> None:
    page.raw('<section id="inputs">')
    page.heading(2, "What was given")
    page.heading(3, "Criteria")
    criteria: list[tuple[Cell, ...]] = [(c.name, c.nature, _extent(c)) for c in spec.criteria]
    extent = "range over all people" if spec.groups else "range"
    page.blocks([Table(("criterion", "direction", extent), criteria)])
    if groups := spec.criterion_groups:
        page.blocks([Table(("group", "members"), [(g.name, ", ".join(g.members)) for g in groups])])
    if names := spec.points.names:
        rows = [
            (name, *(spec.points.cell(row, *each) for each in enumerate(spec.criteria)))
            for row, name in enumerate(names[:MOST_ROWS])
        ]
        page.heading(3, "Alternatives", _first_of(len(names)))
        _add_table(page, Table(("name", *(each.name for each in spec.criteria)), rows))
    if rules := sorted(
        dict.fromkeys(rule_quotes(spec)), key=lambda quote: (quote.file, quote.line)
    ):
        page.heading(3, "Rules", _first_of(len(rules)))
        page.blocks([quote_table(rules[:MOST_ROWS])])
    if count := len(spec.statements):
        page.heading(3, "Statements", _first_of(count))
        _add_table(page, quote_table(spec.quotes(np.arange(min(count, MOST_ROWS)))))
    page.raw("</section>")


def _add_table(page: Markup, table: Table) -> None:
    if len(table.rows) <= _MOST_OPEN:
        page.blocks([table])
    else:
        page.folded([table], f"{len(table.rows):,} rows")


def _extent(criterion: Criterion) -> str:
    if criterion.levels:
        return (" < " if criterion.is_ordered else ", ").join(criterion.levels)
    typed = criterion.as_typed
    return f"{typed.show(typed.low)} to {typed.show(typed.high)} {typed.unit}"


def _first_of(count: int) -> str:
    return f"the first {MOST_ROWS:,} of {count:,}" if count > MOST_ROWS else ""
