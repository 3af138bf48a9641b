"""Time every query on every model kind, and every command, at a usual size and ten times that.

Each cell is a process of its own. "cli" is the whole command, start-up included. "api" is one
call from spec to JSON data, after a call on a tiny spec has paid for the imports. Memory is the
process's peak. Growth is the larger size's time over the usual size's. Needs Linux or macOS.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from everything_specs import USUAL_ALTERNATIVES, write_groups, write_spec
from harness import options, print_header, print_row, seeds

from prefdsl.ir.catalog import MODEL_KINDS, queries_of

PREFDSL = [sys.executable, "-m", "prefdsl"]
PEERS = (
    "rescale_speed.py",
    "uta_speed.py",
    "robust_speed.py",
    "robust_shapeless.py",
    "rank_speed.py",
)
_REFUSED = {("rescale", "chances")}
"""It needs `within`."""
VARIANTS = ("rescale(within = 3)", "robust(pieces = 4)")
"""Options that take other routes than their kind's defaults."""
TINY = 12
RUN = "prefdsl.load('spec.pref').run()"
UTA = "prefdsl.load('spec.pref').model()"
IN_PROCESS = """
import os, sys, time, prefdsl
for folder in ("tiny", ".."):
    os.chdir(folder)
    start = time.perf_counter()
    result = {call}
    isinstance(result, prefdsl.Run) and result.to_dict()
    seconds = time.perf_counter() - start
print(seconds)
sys.exit(getattr(result, "exit_status", 0))
"""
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
class Job:
    name: str
    command: str | None
    call: str | None = None
    kind: str = "uta"
    query: str = "rank"
    before: str | None = None
    """A command that makes the job's input, and is not timed."""


def jobs():
    for kind in *MODEL_KINDS, *VARIANTS:
        for query in (*queries_of(kind.partition("(")[0]), "expect"):
            if (kind, query) not in _REFUSED:
                yield Job(f"{kind} {query}", "run spec.pref --json", RUN, kind, query)
    yield Job("run, dominance as text", "run spec.pref", f"str({RUN})", "rescale", "dominance")
    yield Job("run --csv", "run spec.pref --csv out.csv", f"{RUN}.to_csv()", "margin", "dominance")
    yield Job("run, per", "run groups.pref --json", "prefdsl.load('groups.pref').run()")
    yield Job("run, per, --jobs 2", "run groups.pref --json --jobs 2")
    yield Job("check", "check spec.pref", "prefdsl.load('spec.pref')")
    yield Job("fmt", "fmt spec.pref")
    yield Job("init", "init table.csv")
    yield Job("diff", "diff other.pref spec.pref")
    yield Job("report", "report spec.pref -o out.html", "prefdsl.load('spec.pref').report()")
    yield Job("ask, 3 answers", "ask spec.pref --count 3", kind="cone")
    yield Job("save", "save spec.pref -o m.json", f"{UTA}.save('m.json')")
    scoring = "prefdsl.load_model('m.json').score('table.csv')"
    yield Job("score", "score m.json table.csv", scoring, before="save spec.pref -o m.json")
    reasons = "prefdsl.load_model('m.json').evaluate('table.csv', explain=True)"
    command = "score m.json table.csv --explain"
    yield Job("score --explain", command, reasons, before="save spec.pref -o m.json")
    yield Job("compile ir", "compile spec.pref --to ir")
    for format_ in ("pyomo", "lp", "mps", "nl", "sdpa"):
        call = f"{UTA}.to_pyomo()" if format_ == "pyomo" else f"{UTA}.export('{format_}')"
        kind = "uta(objective = error, pieces = 3)"
        yield Job(f"compile {format_}", f"compile spec.pref --to {format_}", call, kind)
    yield Job("solvers", "solvers")
    yield Job("lsp", "lsp")


def measure(command, folder, limit):
    """Seconds, peak megabytes and what was printed; or a word for what went wrong."""
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as replies:
        replies.write(b"1\n" * 3)
        replies.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdin=replies, stdout=printed, stderr=subprocess.DEVNULL
        )
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if seconds >= limit:
            return f"over {limit:g} s"
        # A failed expectation and a difference found are results; a traceback exits with 1 too.
        printed.seek(0)
        head = printed.read(100)
        if process.returncode not in (0, 1) or (process.returncode and not head):
            return f"exit {process.returncode}"
        return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), head


def prepare(job, folder, seed, size):
    folder.mkdir(exist_ok=True)
    write_spec(folder, seed, size, job.kind, job.query)
    if "groups.pref" in job.command:
        write_groups(folder, seed, size)
    if job.before:
        subprocess.run([*PREFDSL, *job.before.split()], cwd=folder, check=True)


def cell(job, route, all_seeds, size, limit):
    """The geometric mean of the seconds and the highest peak, or what went wrong."""
    times, peaks = [], []
    for seed in all_seeds:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            prepare(job, folder, seed, size)
            command = [*PREFDSL, *job.command.split()]
            if route == "api":
                prepare(job, folder / "tiny", seed, TINY)
                command = [sys.executable, "-c", IN_PROCESS.format(call=job.call)]
            elif job.command == "lsp":
                command = [sys.executable, "-c", LSP]
            measured = measure(command, folder, limit)
        if isinstance(measured, str):
            return measured
        times.append(float(measured[2]) if route == "api" else measured[0])
        peaks.append(measured[1])
    return statistics.geometric_mean(times), max(peaks)


def time_jobs(chosen, all_seeds, size, limit):
    sizes = (size, 10 * size)
    print(f"\n## Queries and commands, with {sizes[0]} and {sizes[1]} alternatives or people\n")
    print_header("job", "through", "usual, s", "MB", "ten times, s", "MB", "growth")
    faults = 0
    for job in chosen:
        for route in ("cli", "api") if job.call else ("cli",):
            cells = [cell(job, route, all_seeds, each, limit) for each in sizes]
            failed = [isinstance(one, str) for one in cells]
            shown = [
                (one, "") if isinstance(one, str) else (one[0], round(one[1])) for one in cells
            ]
            growth = "" if any(failed) else cells[1][0] / cells[0][0]
            print_row(job.name, route, *shown[0], *shown[1], growth)
            faults += sum(failed)
    return faults


def time_start_up(seed, limit):
    commands = [[sys.executable, "-c", "import numpy, lark"], [*PREFDSL, "check", "spec.pref"]]
    with tempfile.TemporaryDirectory() as folder:
        write_spec(Path(folder), seed, TINY, "uta", "rank")
        rounds = [[measure(command, folder, limit)[0] for command in commands] for _ in range(15)]
    imports, check = map(statistics.median, zip(*rounds, strict=True))
    print("\n## Start-up, as the median of 15\n")
    print_header("import numpy, lark, s", "prefdsl check, s", "ratio", "target")
    print_row(imports, check, check / imports, "at most 2")


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=1)
    parser.add_argument(
        "--only", default="", help="a pattern for jobs, `start-up` and peer scripts"
    )
    parser.add_argument("--size", type=int, default=USUAL_ALTERNATIVES, help="the usual size")
    parser.add_argument("--limit", type=float, default=20, help="seconds for one cell")
    parser.add_argument("--no-peers", action="store_true", help="leave out the peers' scripts")
    arguments = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    wanted = re.compile(arguments.only).search
    all_seeds = seeds(arguments)
    faults = 0
    if chosen := [job for job in jobs() if wanted(job.name)]:
        faults += time_jobs(chosen, all_seeds, arguments.size, arguments.limit)
    if wanted("start-up"):
        time_start_up(all_seeds[0], arguments.limit)
    for script in () if arguments.no_peers else filter(wanted, PEERS):
        print(f"\n## Beside the peers: {script}\n", flush=True)
        command = [sys.executable, Path(__file__).with_name(script), "--runs", str(arguments.runs)]
        faults += bool(subprocess.run([*command, "--seed", str(all_seeds[0])]).returncode)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
