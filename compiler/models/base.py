"""What every model kind offers to the queries."""

import pkgutil
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.compiler.statements.order import with_canonical_order, with_category_places
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import Fit
from prefdsl.results.order import Grounds


class Model(ABC):
    """A model of one group's statements. Making one is cheap; work is done once, on first need."""

    rests_on: Grounds = "statements"
    pickled: ClassVar[tuple[str, ...]] = ()
    """The cached work that a pickled copy keeps. It does the rest again, as that holds solvers."""

    def __init__(self, spec: Spec, declaration: ModelDeclaration, settings: Settings) -> None:
        self.spec = spec
        self.declaration = declaration
        self.settings = settings

    @abstractmethod
    def fit(self, *, ranges: bool) -> Fit:
        """What was learnt; `ranges` asks for weight ranges even where they are costly."""

    @abstractmethod
    def conflicts(self) -> Conflicts:
        """The statements that contradict each other under this kind of function."""

    def annotate(self, answer: Answer) -> Answer:
        """Add what every answer of this model must carry: statements dropped, defaults chosen."""
        return answer

    def of_group(self, group: int) -> "Model":
        """A pooled kind is compiled once, with all groups, and gives here the model of one.

        That model shares these `settings`, and is as cheap to make as any.
        """
        raise NotImplementedError

    def __getstate__(self) -> dict[str, object]:
        return {
            name: value
            for name, value in vars(self).items()
            if name in self.pickled or not hasattr(type(self), name)
        }

    def could_give(self, answer: Answer) -> bool:
        return answer._origin in (None, self.fingerprint)

    @cached_property
    def memo(self) -> dict[str, Any]:
        """Work that one query leaves for the next.

        Weak references would do, but Python drops a Ctrl-C that comes during their callbacks.
        """
        return {}

    @cached_property
    def fingerprint(self) -> int:
        """Of its name and data, so that it is the same in another process."""
        points, statements = self.spec.points, self.spec.statements
        found = zlib.crc32(ascii((self.declaration.name, self.declaration.kind)).encode())
        for array in points.values, statements.points, statements.relation, statements.classes:
            found = zlib.crc32(array.tobytes(), found)
        return found


def compile_model(spec: Spec, declaration: ModelDeclaration, settings: Settings) -> Model:
    kind = MODEL_KINDS[declaration.kind]
    is_union = declaration.conflicts == "drop" and not kind.single_function
    make: Callable[[Spec, ModelDeclaration, Settings], Model] = pkgutil.resolve_name(
        "prefdsl.compiler.models.repaired:RepairedSet" if is_union else kind.implementation
    )
    spec = with_category_places(spec, declaration.shapes)
    spec = lowered(spec, kindest=kind.unknown_cells == "kindest", linear=kind.linear)
    return make(with_canonical_order(spec, declaration.shapes), declaration, settings)
