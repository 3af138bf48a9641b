"""Writing a file whole or not at all, and never over an input."""

import errno
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from prefdsl.api.files import PathLike
from prefdsl.ir.diagnostics import Diagnostic, InputError


def write_atomically(path: PathLike, content: str | bytes, *, inputs: Iterable[Path] = ()) -> None:
    """Replace a file in one step, keeping its mode and any link to it. Text is saved as UTF-8."""
    check_output(path, inputs)
    data = content.encode() if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A device or a pipe must not be replaced.
        else:
            _replace(Path(os.path.realpath(target)), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, str(error.strerror)) from None


def check_output(path: PathLike, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is one of the inputs or cannot be written, before any long work."""
    target = Path(path)
    try:
        exists = target.exists()
    except OSError as error:
        raise _unwritable(path, str(error.strerror)) from None
    if exists and any(source.exists() and target.samefile(source) for source in inputs):
        message = f"{path} is an input of this command, and writing to it would destroy it"
        raise InputError(Diagnostic("output-is-input", message, hint="choose another output path"))
    if target.is_dir():
        raise _unwritable(path, "it is a folder")
    if not target.parent.is_dir():
        raise _unwritable(path, f"there is no folder {target.parent}")
    if exists and not os.access(target, os.W_OK):
        raise _unwritable(path, os.strerror(errno.EACCES))


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".prefdsl-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _unwritable(path: PathLike, reason: str) -> InputError:
    hint = "choose a path that you can write to"
    return InputError(Diagnostic("unwritable-output", f"cannot write {path}: {reason}", hint=hint))
