"""An xlsx file as an archive of XML. What its reader cannot be asked is judged here."""

import io
import re
import zipfile
from collections.abc import Callable
from typing import IO

from prefdsl.frontend.files import check_size
from prefdsl.frontend.tables.layout import too_many_cells
from prefdsl.frontend.tables.table import UNCALCULATED
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import InputError, Span

_PACKING = 5
"""XML takes several times the bytes of the same table in CSV."""
_CHUNK = 1 << 23
_COLUMN = re.compile(rb' r="([A-Z]{1,3})[0-9]++"[^<>/]*+>')
_LAST_ROW = re.compile(rb'^.* r="[A-Z]{1,3}([0-9]{1,9})"[^<>/]*+>', re.DOTALL)
_WHOLE_ROWS = re.compile(rb".*</((?:\w+:)?)row>", re.DOTALL)
_NO_VALUE = rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?</(?:\w+:)?c>"
_FORMULA_ALONE = re.compile(rb"f>" + _NO_VALUE)
_UNCALCULATED_CELL = re.compile(
    rb'<((?:\w+:)?)c( r="\w+")?(?![^<>]*t="str"[^<>]*><[^<>]*>(?:[^<]*</[^<>]*>)?<[\w:]*v)'
    rb"[^<>/]*><\1f[^<>]*(?:/>|>[^<]*</\1f>)" + _NO_VALUE
)
"""A formula that gave the empty text is not one: it has the type `str` and a value."""
_MARKED_CELL = rb'<\1c\2 t="str"><\1v>%s</\1v></\1c>' % UNCALCULATED.encode()


def readable(data: bytes, file: str, named_at: Span) -> bytes:
    """The workbook, if it is not too large, with a mark for each formula that has no result.

    The reader would take such a formula for an empty cell. And it fills the whole rectangle up to
    the farthest cell, however few cells there are.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(size, _PACKING * limits.TABLE_BYTES, file, named_at)
        marked = set()
        for member in filter(_is_sheet, archive.infolist()):
            width = height = 0
            with archive.open(member) as xml:
                while chunk := xml.read(_CHUNK):
                    width = max([width, *map(_column_number, set(_COLUMN.findall(chunk)))])
                    height = max([height, *map(int, _LAST_ROW.findall(chunk))])
                    if width * height > limits.TABLE_CELLS:
                        raise InputError(too_many_cells(named_at))
                    if _FORMULA_ALONE.search(chunk):
                        marked.add(member)
        if not marked:
            return data
        return _copy(archive, marked, lambda xml: _UNCALCULATED_CELL.sub(_MARKED_CELL, xml.read()))


def first_rows(data: bytes) -> bytes | None:
    """A workbook with only the top of each long sheet; None if no sheet is long."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        long = {member for member in members if _is_sheet(member) and member.file_size > _CHUNK}
        rest = sum(member.file_size for member in members if member not in long)
        return _copy(archive, long, _top) if long and rest <= limits.TABLE_BYTES else None


def _top(sheet: IO[bytes]) -> bytes:
    xml = sheet.read(_CHUNK)
    rows = _WHOLE_ROWS.match(xml)
    return rows[0] + b"</%ssheetData></%sworksheet>" % (rows[1], rows[1]) if rows else xml


def _copy(
    archive: zipfile.ZipFile, changed: set[zipfile.ZipInfo], change: Callable[[IO[bytes]], bytes]
) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as copy:
        for member in archive.infolist():
            with archive.open(member) as xml:
                copy.writestr(member.filename, change(xml) if member in changed else xml.read())
    return data.getvalue()


def _is_sheet(member: zipfile.ZipInfo) -> bool:
    return "worksheets/" in member.filename


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
