"""A fitted `uta` or `bayes` model that lives on without its spec."""

from prefdsl.api.arguments import checked
from prefdsl.api.files import PathLike, read_text
from prefdsl.api.scoring import Scorer
from prefdsl.api.writing import write_atomically
from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.models.bayes.saved import SavedPeople
from prefdsl.compiler.queries.marginals import Marginals
from prefdsl.frontend.names import suggest
from prefdsl.frontend.tables.levels import ordered_finder
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span


@checked()
def load_model(path: PathLike) -> "FittedModel":
    """Read what `Model.save` or `prefdsl save` wrote. It scores tables with no solver."""
    return FittedModel(SavedPeople.from_json(read_text(path), str(path)))


class FittedModel(Scorer):
    """That of a `bayes` model with `groups` scores for a new person, and `of_group` for each."""

    def __init__(self, saved: SavedPeople) -> None:
        self._saved, self._fitted = saved, (function := saved.newcomer)
        super().__init__(function.criteria, function.requirements)
        self.groups = tuple(saved.entries)
        self._is_for_newcomer = bool(self.groups)
        self.classes = function.class_names
        self.weights = function.weights()
        self.thresholds = function.thresholds()

    @checked()
    def of_group(self, group: str | int) -> "FittedModel":
        """The function of one of the people."""
        name = str(group)
        index = (
            self.groups.index(name) if name in self.groups else ordered_finder(self.groups)(name)
        )
        if index is None:
            hint = "save a `bayes` model of a spec with `per` or `by`, and name no group"
            hint = suggest(name, self.groups, "groups") if self.groups else hint
            message, span = f"the saved model has no group `{group}`", Span(self._saved.file)
            raise InputError(Diagnostic("no-such-group", message, span, hint))
        return FittedModel(SavedPeople(self._saved.function_of(self.groups[index]), {}))

    def to_json(self) -> str:
        return self._saved.to_json()

    @checked()
    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_json())

    def __repr__(self) -> str:
        return f"<FittedModel of {', '.join(self.criteria)}>"

    def _function(self) -> AdditiveFunction:
        return self._fitted

    def _marginals(self) -> Marginals:
        return Marginals(self._fitted, self._criteria, self._fitted)

    def _class_names(self) -> tuple[str, ...]:
        return self.classes
