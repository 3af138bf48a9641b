"""The commands that everything.py times, each with its Python call and a check of its output."""

from collections.abc import Callable
from dataclasses import dataclass

import prefdsl

# The language server's job: start, open a file, and publish its diagnostics.
LSP = """
import json, pathlib, subprocess, sys
command = [sys.executable, "-m", "prefdsl", "lsp"]
server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\\r\\n\\r\\n%s" % (len(body), body))
    server.stdin.flush()
def wait_for(word):
    while word not in (chunk := server.stdout.read1()):
        assert chunk
    print(chunk)
path = pathlib.Path("spec.pref").resolve()
send(id=1, method="initialize", params={"capabilities": {}})
wait_for(b"capabilities")
document = {"uri": path.as_uri(), "languageId": "pref", "version": 1, "text": path.read_text()}
send(method="textDocument/didOpen", params={"textDocument": document})
wait_for(b"publishDiagnostics")
send(id=2, method="shutdown")
send(method="exit")
server.communicate()
"""


@dataclass(frozen=True)
class Command:
    line: str
    shows: str
    """A pattern that its output must hold, with {last} for the last alternative's number."""
    call: Callable[[], object] | None = None
    kind: str = "uta"
    query: str = "rank"
    output: str | None = None
    """The file that it writes, if it does not print."""


def spec():
    return prefdsl.load("spec.pref")


def exported(format_):
    def call():
        return spec().model().to_pyomo() if format_ == "pyomo" else spec().model().export(format_)

    shows = {"pyomo": "ConcreteModel", "lp": "(?i)bounds", "mps": "ENDATA", "nl": "^g"}
    kind = "uta(objective = error, pieces = 3)"
    return Command(f"compile spec.pref --to {format_}", shows.get(format_, r"\d"), call, kind)


def scored(**options):
    return prefdsl.load_model("m.json").evaluate("table.csv", **options)


def survey():
    return prefdsl.load("groups.pref").run().to_dict()


COMMANDS = [
    Command("check spec.pref", "is fine", spec),
    Command("run spec.pref", "dominance", lambda: str(spec().run()), "cone", "dominance"),
    Command("run spec.pref --csv o.csv", "a{last}", lambda: spec().run().to_csv(), output="o.csv"),
    Command("run groups.pref --json", '"group": ?"{last}"', survey),
    Command("run groups.pref --json --jobs 2", '"group": ?"{last}"'),
    Command("fmt spec.pref", "criterion c0  ", output="spec.pref"),
    Command("init table.csv", "criterion c7"),
    Command("diff other.pref spec.pref", r"\+ .*a\d+ > a\d+"),
    *(
        Command(
            "report spec.pref -o o.html", "<svg", lambda: spec().report(), kind, "best", "o.html"
        )
        for kind in ("uta", "robust")
    ),
    Command("ask spec.pref --count 3", r"answers? saved", kind="cone"),
    Command(
        "save spec.pref -o m.json", "c7", lambda: spec().model().save("m.json"), output="m.json"
    ),
    Command("score m.json table.csv", "a{last}", scored),
    Command("score m.json table.csv --explain", "a{last}", lambda: scored(explain=True)),
    Command("compile spec.pref --to ir", "a{last}"),
    *map(exported, ("pyomo", "lp", "mps", "nl", "sdpa")),
    Command("solvers", "highs"),
    Command("lsp", "publishDiagnostics"),
]
