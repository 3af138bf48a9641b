"""An xlsx file as an archive of XML. Its reader takes a sheet whole, so size is judged here."""

import io
import re
import zipfile

from prefdsl.frontend.files import check_size
from prefdsl.frontend.tables.layout import too_many_cells
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import InputError, Span

_PACKING = 5
"""XML takes several times the bytes of the same table in CSV."""
_CHUNK = 1 << 23
_COLUMN = re.compile(rb' r="([A-Z]{1,3})[0-9]++"[^<>/]*+>')
_LAST_ROW = re.compile(rb'^.* r="[A-Z]{1,3}([0-9]{1,9})"[^<>/]*+>', re.DOTALL)
_WHOLE_ROWS = re.compile(rb".*</((?:\w+:)?)row>", re.DOTALL)


def check_extent(data: bytes, file: str, named_at: Span) -> None:
    """The reader fills the whole rectangle up to the farthest cell, however few cells there are."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(size, _PACKING * limits.TABLE_BYTES, file, named_at)
        for member in filter(_is_sheet, archive.infolist()):
            width = height = 0
            with archive.open(member) as xml:
                while chunk := xml.read(_CHUNK):
                    width = max([width, *map(_column_number, set(_COLUMN.findall(chunk)))])
                    height = max([height, *map(int, _LAST_ROW.findall(chunk))])
                    if width * height > limits.TABLE_CELLS:
                        raise InputError(too_many_cells(named_at))


def first_rows(data: bytes) -> bytes | None:
    """A workbook with only the top of each long sheet; None if no sheet is long."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        long = [member for member in members if _is_sheet(member) and member.file_size > _CHUNK]
        rest = sum(member.file_size for member in members if member not in long)
        if not long or rest > limits.TABLE_BYTES:
            return None
        with zipfile.ZipFile(shortened := io.BytesIO(), "w") as copy:
            for member in members:
                with archive.open(member) as stream:
                    xml = stream.read(_CHUNK if member in long else -1)
                if member in long and (rows := _WHOLE_ROWS.match(xml)):
                    xml = rows[0] + b"</%ssheetData></%sworksheet>" % (rows[1], rows[1])
                copy.writestr(member.filename, xml)
    return shortened.getvalue()


def _is_sheet(member: zipfile.ZipInfo) -> bool:
    return "worksheets/" in member.filename


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
