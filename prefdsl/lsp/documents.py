"""The open specs as last checked, and places in them as the protocol counts them."""

import os
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from prefdsl.api.rule_check import with_rules_checked
from prefdsl.frontend.files import plain_lines, read_bounded
from prefdsl.frontend.loader import Checked, check_text
from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.lsp.cursor import Cursor, cursor_at


class Documents:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._checked: dict[str, Checked] = {}
        self._published: set[str] = set()
        self._wanted: set[Path] = set()
        """Every file that a spec has tried to read, and the folders and links on the way."""

    def refresh(self, changed_uri: str | None = None) -> None:
        """Check again the specs that read the changed file, or all, and publish what is found."""
        changed = changed_uri and os.path.realpath(_file(changed_uri))
        texts = {_file(uri): document.source for uri, document in self._open().items()}

        unsaved = {os.path.realpath(file): text for file, text in texts.items()}

        def read(path: Path) -> bytes:
            for each in Path(os.path.normpath(path)), Path(os.path.realpath(path)):
                self._wanted.update([each, *each.parents])
            text = unsaved.get(os.path.realpath(path))
            return read_bounded(path) if text is None else text.encode(errors="replace")

        earlier, self._checked = self._checked, {}
        for file, text in texts.items():
            is_fresh = changed and file in earlier and changed not in _read_by(file, earlier)
            self._checked[file] = (
                earlier[file] if is_fresh else with_rules_checked(check_text(text, file, read=read))
            )
        self._publish()

    def depend_on(self, uri: str) -> bool:
        return Path(_file(uri)) in self._wanted

    def checked(self, uri: str) -> Checked:
        return self._checked[self._root(_file(uri))]

    def rows(self, uri: str) -> list[str]:
        return plain_lines(self._server.workspace.get_text_document(uri).source).split("\n")

    def cursor(self, uri: str, position: types.Position) -> Cursor:
        rows = self.rows(uri)
        place = self._server.workspace.position_codec.position_from_client_units(rows, position)
        return cursor_at(rows, place.line, place.character)

    def range(self, rows: list[str], row: int, start: int, stop: int) -> types.Range:
        text = rows[row] if row < len(rows) else ""
        units = self._server.workspace.position_codec.client_num_units
        return types.Range(*(types.Position(row, units(text[:end])) for end in (start, stop)))

    def location(self, span: Span, checked: Checked) -> types.Location:
        rows = checked.sources.get(span.file, "").split("\n", span.line)
        start = max(span.column - 1, 0)
        stop = start + span.length if span.length else 1_000_000
        return types.Location(
            self._uri(span.file), self.range(rows, max(span.line - 1, 0), start, stop)
        )

    def _open(self) -> dict[str, TextDocument]:
        return {doc.uri: doc for doc in self._server.workspace.text_documents.values()}

    def _uri(self, file: str) -> str:
        real = os.path.realpath(file)
        known = (uri for uri in self._open() if os.path.realpath(_file(uri)) == real)
        return next(known, None) or uris.from_fs_path(real if ".." in file else file) or file

    def _root(self, file: str) -> str:
        """An included file makes sense only as a part of the open spec that reads the most."""
        real = os.path.realpath(file)
        readers = [root for root in self._checked if real in _read_by(root, self._checked)]
        return max(readers, key=lambda root: (len(self._checked[root].sources), root))

    def _publish(self) -> None:
        found: dict[str, list[types.Diagnostic]] = {
            uri: [] for uri in (*self._published, *self._open())
        }
        for file in set(map(self._root, self._checked)):
            checked = self._checked[file]
            for diagnostic in checked.diagnostics:
                place = self.location(diagnostic.span or Span(file), checked)
                converted = self._converted(diagnostic, place, checked)
                if converted not in found.setdefault(place.uri, []):
                    found[place.uri].append(converted)
        self._published = {uri for uri, diagnostics in found.items() if diagnostics}
        for uri, diagnostics in found.items():
            parameters = types.PublishDiagnosticsParams(uri, diagnostics)
            self._server.text_document_publish_diagnostics(parameters)

    def _converted(
        self, diagnostic: Diagnostic, place: types.Location, checked: Checked
    ) -> types.Diagnostic:
        return types.Diagnostic(
            place.range,
            f"{diagnostic.message}\n{diagnostic.hint}".rstrip(),
            severity=types.DiagnosticSeverity[diagnostic.severity.title()],
            code=diagnostic.code,
            source="prefdsl",
            related_information=[
                types.DiagnosticRelatedInformation(
                    self.location(label.span, checked), label.message
                )
                for label in diagnostic.labels
            ],
        )


def _read_by(root: str, checked: dict[str, Checked]) -> set[str]:
    return set(map(os.path.realpath, (root, *checked[root].sources)))


def _file(uri: str) -> str:
    return os.path.normpath(uris.to_fs_path(uri) or uri)
