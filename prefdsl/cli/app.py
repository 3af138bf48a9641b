"""Starting a command, and ending cleanly whatever happens in it."""

import contextlib
import errno
import io
import os
import sys
from pathlib import Path

from prefdsl.cli.output import INTERRUPTED_STATUS, PIPE_CLOSED_STATUS, Output
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.ir.faults import as_pref_error


def dispatch(arguments: list[str]) -> int:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The caller closed it.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.platform == "win32":
        arguments = _with_wildcards_expanded(arguments)
    output = Output(as_json="--json" in arguments)
    try:
        status = _invoke(arguments or ["--help"], output)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, which would fail in the same way.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL):
            return PIPE_CLOSED_STATUS
        message = f"cannot write the output: {error.strerror}"
        output.diagnostics([Diagnostic("unwritable-output", message)])
        return 2
    return status if arguments else 2


def _with_wildcards_expanded(arguments: list[str]) -> list[str]:
    """The shells of Windows leave that to each program. There, brackets are no wildcard."""
    from glob import glob

    patterns = (word.replace("[", "[[]") if {"*", "?"} & set(word) else "" for word in arguments)
    found = (sorted(glob(pattern)) for pattern in patterns)  # noqa: PTH207
    return [each for word, files in zip(arguments, found, strict=True) for each in files or [word]]


def _invoke(arguments: list[str], output: Output) -> int:
    try:
        return _start(arguments, output)
    except KeyboardInterrupt:
        output.fail([Diagnostic("interrupted", "stopped by Ctrl-C")])
        return INTERRUPTED_STATUS
    except Exception as exception:
        if isinstance(exception, OSError) and output.has_begun:
            raise
        failure = as_pref_error(exception)
        output.fail(failure.diagnostics)
        return failure.exit_status


def _start(arguments: list[str], output: Output) -> int:
    # Typer's parser takes longer to load than a small spec takes to check or to run, and the
    # commonest calls need no parser.
    files = [word for word in arguments[1:] if word != "--json"]
    is_plain = bool(files) and not any(word.startswith("-") for word in files)
    if arguments[0] == "check" and is_plain:
        from prefdsl.cli.checking import check_files

        return check_files([Path(file) for file in files], output)
    if arguments[0] == "run" and is_plain and len(files) == 1:
        from prefdsl.cli.run import run_with_defaults

        return run_with_defaults(Path(files[0]), output)
    from prefdsl.cli.commands import parse_and_invoke

    return parse_and_invoke(arguments, output)
