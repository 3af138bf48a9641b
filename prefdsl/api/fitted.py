"""A fitted `uta` model that lives on without its spec."""

from prefdsl.api.arguments import checked
from prefdsl.api.files import PathLike, read_text
from prefdsl.api.scoring import Scorer
from prefdsl.api.writing import write_atomically
from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.families.splines.saved import from_json, to_json
from prefdsl.compiler.queries.marginals import Marginals


@checked()
def load_model(path: PathLike) -> "FittedModel":
    """Read what `Model.save` or `prefdsl save` wrote. It scores tables with no solver."""
    return FittedModel(from_json(read_text(path), str(path)))


class FittedModel(Scorer):
    def __init__(self, function: AdditiveFunction) -> None:
        super().__init__(function.criteria, function.requirements)
        self._fitted = function
        self.classes = function.class_names
        self.weights = function.weights()
        self.thresholds = function.thresholds()

    def to_json(self) -> str:
        return to_json(self._fitted)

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
