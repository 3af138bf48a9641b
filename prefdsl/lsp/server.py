"""The requests that the language server answers."""

import os
import sys
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from prefdsl.frontend.files import beside
from prefdsl.frontend.formatter import format_text
from prefdsl.frontend.names import read_name, write_name
from prefdsl.frontend.syntax_errors import keywords_among
from prefdsl.ir.diagnostics import InputError, Span
from prefdsl.lsp.cursor import Cursor
from prefdsl.lsp.documents import Documents
from prefdsl.lsp.symbols import Symbol, symbol_at, symbols_at

_MOST_COMPLETIONS = 500

# Whole texts: pygls would apply partial edits by Python's idea of a line, which is not an editor's.
server = LanguageServer("prefdsl", version("prefdsl"), types.TextDocumentSyncKind.Full)
documents = Documents(server)


def serve() -> None:
    """Talk over standard input and output until the editor says to exit."""
    # pygls closes the stream that it writes to, so it gets one of its own.
    server.start_io(stdout=os.fdopen(sys.stdout.fileno(), "wb", closefd=False))


@server.feature(types.INITIALIZED)
def watch_files(params: types.InitializedParams) -> None:
    """Editors report changes to tables and includes only to a server that has asked."""
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        # A table may have any name, so the reports are sifted here.
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        wanted = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([wanted]))


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def watched_files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    if any(documents.depend_on(change.uri) for change in params.changes):
        documents.refresh()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    documents.refresh(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def files_changed(params: Any) -> None:
    documents.refresh()


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    rows = documents.rows(params.text_document.uri)
    text = "\n".join(rows)
    try:
        formatted = format_text(text, params.text_document.uri)
    except InputError:
        return None
    end = documents.range(rows, len(rows) - 1, 0, len(rows[-1])).end
    edit = types.TextEdit(types.Range(types.Position(0, 0), end), formatted)
    return [] if formatted == text else [edit]


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
def completion(params: types.CompletionParams) -> types.CompletionList:
    uri = params.text_document.uri
    cursor, scope = documents.cursor(uri, params.position), documents.checked(uri).scope
    symbols = [Symbol(word, "keyword") for word in keywords_among(cursor.expected)]
    if scope and "NAME" in cursor.expected:
        symbols += symbols_at(cursor, scope)
    is_cut = len(symbols) > _MOST_COMPLETIONS
    if is_cut:
        typed = cursor.word.strip('"').casefold()
        symbols = [s for s in symbols if typed in s.name.casefold()][:_MOST_COMPLETIONS]
    stop = cursor.start + len(cursor.word)
    replaced = documents.range(documents.rows(uri), params.position.line, cursor.start, stop)
    return types.CompletionList(is_cut, [_item(symbol, cursor, replaced) for symbol in symbols])


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    scope = documents.checked(uri).scope
    symbol = scope and symbol_at(documents.cursor(uri, params.position), scope)
    if not symbol:
        return None
    text = f"{symbol.role} {symbol.name}: {symbol.summary}".removesuffix(": ")
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    uri = params.text_document.uri
    cursor, checked = documents.cursor(uri, params.position), documents.checked(uri)
    if cursor.word and cursor.before and cursor.before[-1].type in ("INCLUDE", "_FROM"):
        file = beside(server.workspace.get_text_document(uri).path, read_name(cursor.word))
        return documents.location(Span(file), checked)
    symbol = checked.scope and symbol_at(cursor, checked.scope)
    return documents.location(symbol.span, checked) if symbol and symbol.span else None


def _item(symbol: Symbol, cursor: Cursor, replaced: types.Range) -> types.CompletionItem:
    is_keyword = symbol.role == "keyword"
    text = symbol.name if is_keyword else write_name(symbol.name)
    return types.CompletionItem(
        symbol.name,
        kind=types.CompletionItemKind.Keyword if is_keyword else types.CompletionItemKind.Value,
        detail=f"{symbol.role} {symbol.summary}".rstrip(),
        filter_text=text if cursor.word.startswith('"') else symbol.name,
        text_edit=types.TextEdit(replaced, text),
    )
