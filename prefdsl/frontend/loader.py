"""Checks a spec. Bad input gives diagnostics, never an exception."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.spec import check_spec
from prefdsl.frontend.files import Files, Reader, check_size, read_bounded
from prefdsl.frontend.includes import Includes
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.spec import Spec


class Checked(NamedTuple):
    spec: Spec | None
    """None if any diagnostic is an error."""
    diagnostics: tuple[Diagnostic, ...]
    sources: dict[str, str]
    """The text of each file that was read. Lines end in `\\n`, and in nothing else."""
    scope: Scope | None = None
    """The names that were declared, errors or not: for an editor."""


def check_file(
    path: str | os.PathLike[str],
    *,
    tables: Mapping[str, object] | None = None,
    read: Reader = read_bounded,
) -> Checked:
    file = os.fspath(path)
    try:
        text = Files(read).text(file, limits.SPEC_BYTES, Span(file))
        checked = check_text(text, file, tables=tables, read=read)
    except InputError as error:
        checked = Checked(None, error.diagnostics, {})
    codes = {diagnostic.code for diagnostic in checked.diagnostics}
    if file.lower().endswith((".csv", ".tsv", ".xlsx")) and codes & {"no-criteria", "not-text"}:
        message, hint = "this is a table, and a spec is wanted", "`prefdsl init TABLE` prints one"
        return Checked(None, (Diagnostic("no-criteria", message, Span(file), hint),), {})
    return checked


def check_text(
    text: str,
    file: str,
    *,
    tables: Mapping[str, object] | None = None,
    read: Reader = read_bounded,
) -> Checked:
    """`tables` stands in for files, by their names as the spec writes them."""
    try:
        check_size(len(text), limits.SPEC_BYTES, file, Span(file))
    except InputError as error:
        return Checked(None, error.diagnostics, {})
    files = Files(read)
    scope = Scope(files, tables or {})
    includes = Includes(files, scope.log)
    includes.add(files.keep(file, text), file)
    spec = check_spec(scope, includes.lines, file)
    return Checked(spec, scope.log.in_order(list(files.sources)), files.sources, scope)
