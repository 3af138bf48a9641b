"""A population as JSON: a new person's function as `uta` saves one, and then each known person.

They all have the same pieces, so a person is only the coefficients and the thresholds.
"""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from prefdsl.compiler.families.splines import saved
from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.families.splines.saved_fields import Malformed, field_of, read_saved
from prefdsl.compiler.models.base import Model
from prefdsl.ir.diagnostics import Span

if TYPE_CHECKING:
    from prefdsl.compiler.models.bayes.model import BayesModel


@dataclass(frozen=True, eq=False)
class SavedPeople:
    newcomer: AdditiveFunction
    entries: dict[str, Any]
    """By each person's name. One is checked when it is used, as there may be many."""
    file: str = ""

    @staticmethod
    def of(function: AdditiveFunction, model: Model) -> "SavedPeople":
        """Only a pooled model has groups, and so entries."""
        entries, names = {}, model.spec.groups
        for group, name in enumerate(names):
            model.settings.step("saving", group, len(names))
            entries[name] = _entry(cast("BayesModel", model.of_group(group)).function)
        return SavedPeople(function, entries)

    @staticmethod
    def from_json(text: str | bytes, file: str) -> "SavedPeople":
        """A single function has no entries. Raises InputError for a malformed file."""

        def read(data: Any, span: Span) -> SavedPeople:
            newcomer = saved.from_data(data, span)
            return SavedPeople(
                newcomer, field_of(data, "people", dict) if "people" in data else {}, file
            )

        return read_saved(text, file, read)

    def to_json(self) -> str:
        text = saved.to_json(self.newcomer)
        if not self.entries:
            return text
        lines = (
            json.dumps({name: one}, ensure_ascii=False)[1:-1] for name, one in self.entries.items()
        )
        people = ",\n    ".join(lines)
        return f'{text.rstrip()[:-1].rstrip()},\n  "people": {{\n    {people}\n  }}\n}}\n'

    def function_of(self, name: str) -> AdditiveFunction:
        def read(entry: Any, span: Span) -> AdditiveFunction:
            data = json.loads(saved.to_json(self.newcomer))
            pieces = [piece for criterion in data["criteria"] for piece in criterion["marginal"]]
            if len(own := field_of(entry, "coefficients", list)) != len(pieces):
                raise Malformed(f"{name} must have coefficients for each of {len(pieces)} pieces")
            for piece, coefficients in zip(pieces, own, strict=True):
                piece["coefficients"] = coefficients
            return saved.from_data(data | {"thresholds": field_of(entry, "thresholds", list)}, span)

        return read_saved(json.dumps(self.entries[name]), self.file, read)


def _entry(function: AdditiveFunction) -> dict[str, Any]:
    pieces = (piece for marginal in function.marginals for piece in marginal)
    return {"coefficients": [piece.coefficients for piece in pieces], "thresholds": function.cuts}
