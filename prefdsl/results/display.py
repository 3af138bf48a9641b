"""How a result shows itself in a console or a notebook, and leaves as a table."""

import pkgutil
from typing import Any


class Displayable:
    """Renderers are named and not imported: they build on the results, and load on first use."""

    def to_columns(self) -> dict[str, list[Any]]:
        """The result as one table, which `pandas.DataFrame` and `polars.DataFrame` both take."""
        columns: dict[str, list[Any]] = _render("columns:table_of", self)
        return columns

    def to_csv(self) -> str:
        """The table of `to_columns` as CSV text that is safe to open in a spreadsheet."""
        return str(_render("csv:csv_text", self.to_columns()))

    def __str__(self) -> str:
        return str(_render("text:plain_text", _render("run:blocks_of", self)))

    def _repr_html_(self) -> str:
        return str(_render("html:notebook_html", _render("run:blocks_of", self)))


def _render(renderer: str, subject: object) -> Any:
    return pkgutil.resolve_name(f"prefdsl.render.{renderer}")(subject)
