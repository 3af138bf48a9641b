"""What a command reads and writes. It never writes over what it read."""

from pathlib import Path

from prefdsl.api.files import Reader
from prefdsl.api.spec import Spec
from prefdsl.api.writing import check_output, write_atomically
from prefdsl.cli.output import Output
from prefdsl.frontend.loader import check_file
from prefdsl.ir.diagnostics import Diagnostic, InputError

STANDARD_OUTPUT = Path("-")


class Workspace:
    def __init__(self, output: Output, *inputs: Path) -> None:
        self.output = output
        self._reader = Reader(*inputs)

    def load(self, path: Path) -> Spec:
        checked = check_file(path, read=self._reader)
        self.output.sources.update(checked.sources)
        return Spec(checked)

    def check_target(self, target: Path | None) -> None:
        if target == STANDARD_OUTPUT and self.output.as_json:
            message = "standard output cannot hold both the JSON and the CSV"
            raise InputError(Diagnostic("usage", message, hint="give --csv a file's name"))
        if target is not None and target != STANDARD_OUTPUT:
            check_output(target, self._reader.paths)
            if target.suffix.lower() in (".pref", ".xlsx") and target.exists():
                message = f"writing to {target} would destroy a spec or a workbook"
                hint = "choose another output path"
                raise InputError(Diagnostic("unwritable-output", message, hint=hint))

    def write(self, target: Path | None, text: str, encoding: str = "utf-8") -> None:
        if target is None or target == STANDARD_OUTPUT:
            self.output.stream([text])
        else:
            write_atomically(target, text.encode(encoding), inputs=self._reader.paths)

    def write_csv(self, target: Path, text: str) -> None:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        self.write(target, text, "utf-8-sig")


def sole_model(spec: Spec, kinds: tuple[str, ...]) -> str | None:
    """The model that needs no naming, as the only one that can do a command's job."""
    names = [model.name for model in spec.ir.models if model.kind in kinds]
    return names[0] if len(names) == 1 else None
