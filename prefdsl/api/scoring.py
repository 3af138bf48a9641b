"""Applying one value function to alternatives that it has never seen."""

import warnings
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from prefdsl.api.arguments import checked
from prefdsl.frontend.points import Entries, entries_of
from prefdsl.frontend.tables.clauses import layout_of_options
from prefdsl.ir.arrays import Floats
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote
from prefdsl.ir.wording import listed
from prefdsl.results.base import Excluded, values_outside
from prefdsl.results.posterior import NEW_PERSON
from prefdsl.results.scores import Score, Scores

if TYPE_CHECKING:
    from prefdsl.compiler.queries.marginals import Marginals, ValueFunction

SCORING_KINDS = tuple(name for name, kind in MODEL_KINDS.items() if kind.single_function)
SAVED_KINDS = "uta", "bayes"


class Scorer(ABC):
    """A table is a path, an array in criterion order, a mapping of columns, or a data frame."""

    def __init__(self, criteria: tuple[Criterion, ...], requirements: tuple[Quote, ...]) -> None:
        self._criteria, self._requirements = criteria, requirements
        self._is_for_newcomer = False
        self.criteria = tuple(criterion.name for criterion in criteria)

    @abstractmethod
    def _function(self) -> "ValueFunction": ...

    @abstractmethod
    def _marginals(self) -> "Marginals": ...

    def _refuse_unknown_cells(self) -> None:
        """If this function has no reading for them."""
        return

    @abstractmethod
    def _class_names(self) -> tuple[str, ...]:
        """Empty if the function does not sort."""

    def score(self, table: Any) -> Floats:
        """The score of each row; NaN if it fails a `require`."""
        function, (points, failed) = self._function(), self._rows(table)
        scores = function.scores(points)
        scores[failed] = np.nan
        return scores

    def classify(self, table: Any) -> list[str | None]:
        """The class of each row; None if it fails a `require`."""
        function, names = self._function(), self._class_names()
        if not names:
            hint = "declare `classes`, and `assign` some examples to them"
            raise InputError(Diagnostic("no-classes", "the model learnt no classes", hint=hint))
        points, failed = self._rows(table)
        classes = np.array(names, dtype=object)[function.classes(points)]
        classes[failed] = None
        return list(classes)

    @checked()
    def evaluate(
        self,
        table: Any,
        *,
        sheet: str | None = None,
        decimal: Literal["comma", "point"] | None = None,
        named_by: str | None = None,
        encoding: str | None = None,
        header_row: int | None = None,
        no_header: bool = False,
        skip_rows: str | None = None,
        transposed: bool = False,
        missing: Literal["unknown"] | None = None,
        sources: dict[str, str] | None = None,
        explain: bool = False,
    ) -> Scores:
        """Each row's name, score, rank and, if the model sorts, class; and the values past a range.

        Rows that fail a `require` are listed as excluded. `sheet` to `missing` are the clauses of a
        spec, as in `skip_rows="2, 7..9"`. A file's text is put into `sources`, for quoting the line
        of an error. With `explain`, each row has its contributions, its main reasons and the
        changes that would lift it a class.
        """
        function, class_names = self._function(), self._class_names()
        layout = layout_of_options(
            sheet, decimal, encoding, header_row, no_header, skip_rows, transposed, missing
        )
        doubts: list[Diagnostic] = []
        points, (failed, bounds) = self._entries(
            table, sources=sources, named_by=named_by, layout=layout, warn=doubts.append
        )
        names = points.names
        if failed:
            kept = np.delete(np.arange(len(names)), [each.alternative for each in failed])
            points = points.take(kept, tuple(names[row] for row in kept.tolist()))
        whose = [NEW_PERSON] * self._is_for_newcomer
        notes = (*whose, *(str(InputError(doubt)) for doubt in doubts)) or None
        columns = [points.names, function.scores(points).tolist(), function.ranks(points).tolist()]
        if class_names:
            columns.append([class_names[index] for index in function.classes(points).tolist()])
        thresholds = function.thresholds() if class_names else None
        outside = values_outside(self._criteria, points)
        scores = Scores(
            scores=tuple(map(Score, *columns)),
            thresholds=thresholds,
            outside=outside,
            notes=notes,
            excluded=tuple(
                Excluded(names[e.alternative], e.span.file, e.span.line, e.text, e.because)
                for e in failed
            )
            or None,
        )
        if not explain:
            return scores
        from prefdsl.compiler.queries.scoring import explained  # slow to import

        return explained(scores, self._marginals(), points, class_names, bounds)

    def _rows(self, table: Any) -> tuple[Points, list[int]]:
        """With those that fail. An array of values has no other column that a `require` names."""
        untested: list[str] = []
        points, (failed, _) = self._entries(table, untested=untested)
        if untested:
            conditions = listed([f"`require {text}`" for text in untested])
            warnings.warn(f"the table has no column to test {conditions} on", stacklevel=3)
        return points, [each.alternative for each in failed]

    def _entries(self, table: Any, **clauses: Any) -> Entries:
        points, required = entries_of(table, self._criteria, self._requirements, **clauses)
        if points.upper is not None:
            self._refuse_unknown_cells()
        return Entries(points.within(self._criteria), required)
