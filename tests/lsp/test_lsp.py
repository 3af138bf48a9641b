"""The language server as an editor meets it: a process, and JSON-RPC on its standard streams."""

import itertools
import json
import subprocess
import sys

import pytest

SPEC = """\
criterion price decreasing in 50..250
alternatives {
  name       price
  "😀 Inn"   95
  Plaza      180
}
classes bad < good
model smooth = uta(pieces = 2)
prefer "😀 Inn" > Plaza
query rank using smooth
"""


class Editor:
    def __init__(self, process):
        self.process, self.numbers, self.diagnostics = process, itertools.count(), {}
        self.registered = []

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send(method, params, id=(number := next(self.numbers)))
        while True:
            lines = iter(lambda: self.process.stdout.readline().strip(), b"")
            headers = dict(line.split(b": ") for line in lines)
            message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if message.get("method") == "client/registerCapability":
                self.registered += message["params"]["registrations"]
                continue
            if message.get("id") == number:
                return message["result"]
            assert message["method"] == "textDocument/publishDiagnostics", message
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]

    def at(self, request, uri, line=0, character=0):
        place = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
        return self.ask(f"textDocument/{request}", place)

    def open(self, path, text):
        document = {"uri": path.as_uri(), "languageId": "pref", "version": 1, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})
        return path.as_uri()

    def change(self, uri, text):
        document = {"uri": uri, "version": 2}
        self.send(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
        )

    def problems(self, uri, open_uri=None):
        self.at("hover", open_uri or uri)  # Its answer comes after the diagnostics.
        return self.diagnostics[uri]


@pytest.fixture(scope="module")
def editor():
    command = [sys.executable, "-m", "prefdsl", "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        editor = Editor(process)
        able = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
        editor.ask("initialize", {"processId": None, "rootUri": None, "capabilities": able})
        editor.send("initialized", {})
        yield editor
        editor.ask("shutdown", None)
        editor.send("exit", None)
        assert process.wait(30) == 0


def test_diagnostics_follow_the_typing_in_utf16_columns(editor, tmp_path):
    uri = editor.open(tmp_path / "my é.pref", SPEC.replace("> Plaza", "> Plazza"))
    (problem,) = editor.problems(uri)
    assert problem["code"] == "unknown-alternative" and "`Plaza`" in problem["message"]
    assert problem["range"] == {
        "start": {"line": 8, "character": 18},
        "end": {"line": 8, "character": 24},
    }
    editor.change(uri, SPEC)
    assert editor.problems(uri) == []


def test_an_included_file_is_checked_unsaved_and_as_a_part_of_its_spec(editor, tmp_path):
    main = editor.open(tmp_path / "main.pref", SPEC + 'include "part.pref"')
    part = editor.open(tmp_path / "part.pref", "assign Plaza to god")
    assert [problem["code"] for problem in editor.problems(part)] == ["unknown-class"]
    assert editor.at("definition", part, 0, 9)["uri"] == main
    assert editor.at("definition", main, 10, 12)["uri"] == part


def test_a_tables_errors_are_shown_in_the_table(editor, tmp_path):
    (tmp_path / "t.csv").write_text("name,x\nA,\n")
    uri = editor.open(tmp_path / "s.pref", 'criterion x free\nalternatives from "t.csv"')
    table = (tmp_path / "t.csv").as_uri()
    assert editor.problems(table, uri)[0]["range"]["start"] == {"line": 1, "character": 2}
    editor.send("textDocument/didClose", {"textDocument": {"uri": uri}})
    assert editor.problems(table, editor.open(tmp_path / "other.pref", SPEC)) == []


@pytest.mark.parametrize(
    ("typed", "offered", "absent"),
    [
        ("pre", "prefer", "Plaza"),
        ("criterion x ", "decreasing", "price"),
        ("prefer Plaza > ", '"😀 Inn"', "smooth"),
        ("prefer lowest ", "price", "Plaza"),
        ("assign Plaza to ", "good", "Plaza"),
        ("model m = ", "rescale", "rank"),
        ("model m = rescale(\n  wi", "within", "pieces"),
        ("model m = uta(price.", "knots", "objective"),
        ("model m = uta(objective = ", "gap", "drop"),
        ("query ", "dominance", "uta"),
        ("query fit ", "ranges", "Plaza"),
        ("query fit using s", "smooth", "ranges"),
    ],
)
def test_completion(editor, tmp_path, typed, offered, absent):
    rows = (SPEC + typed).split("\n")
    uri = editor.open(tmp_path / "s.pref", SPEC + typed)
    items = editor.at("completion", uri, len(rows) - 1, len(rows[-1]))["items"]
    texts = [item["textEdit"]["newText"] for item in items]
    assert offered in texts and absent not in texts


@pytest.mark.parametrize(
    ("line", "character", "text", "declared"),
    [
        (8, 20, "alternative Plaza: price = 180", 4),
        (8, 9, "alternative 😀 Inn: price = 95", 3),
        (2, 15, "criterion price: decreasing, 50..250", 0),
        (9, 19, "model smooth: uta, one fitted additive function", 7),
    ],
)
def test_hover_and_definition(editor, tmp_path, line, character, text, declared):
    uri = editor.open(tmp_path / "s.pref", SPEC)
    assert editor.at("hover", uri, line, character)["contents"]["value"] == text
    assert editor.at("definition", uri, line, character)["range"]["start"]["line"] == declared


def test_formatting(editor, tmp_path):
    uri = editor.open(tmp_path / "s.pref", "criterion  x free\nprefer(1)>(2)")
    request = {"textDocument": {"uri": uri}, "options": {"tabSize": 4, "insertSpaces": True}}
    (edit,) = editor.ask("textDocument/formatting", request)
    assert edit["newText"] == "criterion x free\nprefer (1) > (2)\n"
    assert edit["range"]["end"] == {"line": 1, "character": 13}
    editor.change(uri, "prefer >")
    assert editor.ask("textDocument/formatting", request) is None


def test_a_table_that_is_made_or_mended_outside_the_editor_loses_its_error(editor, tmp_path):
    table = tmp_path / "t.csv"
    uri = editor.open(tmp_path / "watched.pref", 'criterion x free\nalternatives from "t.csv"\n')
    assert [problem["code"] for problem in editor.problems(uri)] == ["unreadable-file"]
    (watching,) = editor.registered
    assert watching["registerOptions"] == {"watchers": [{"globPattern": "**/*"}]}
    for cell, problems in ("oops", 1), ("2", 0):
        table.write_text(f"name,x\na,1\nb,{cell}\n")
        editor.send(watching["method"], {"changes": [{"uri": table.as_uri(), "type": 2}]})
        assert len(editor.problems(table.as_uri(), uri)) == problems
    assert not editor.problems(uri)
