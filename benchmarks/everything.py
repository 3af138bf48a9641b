"""Time every query on every model kind, and every command, at a usual size and ten times that.

The spec is a simulated tender with rules; ten times the size is ten times the alternatives, or
people. "Python" is one call from the file to JSON data, with the imports done. "CLI" is a process,
start-up included. Each answer is checked, and the two must agree. A query that is not settled at
the time limit says so. One that takes long is not run again as a process. Needs Linux or macOS.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

from everything_checks import Checks
from everything_commands import COMMANDS, LSP, spec
from everything_specs import Tender, write_groups
from harness import options, print_header, print_row, seeds, timed

from prefdsl.ir.catalog import MODEL_KINDS, queries_of

PREFDSL = [sys.executable, "-m", "prefdsl"]
PEERS = (
    "rescale_speed.py",
    "uta_speed.py",
    "robust_speed.py",
    "robust_shapeless.py",
    "rank_speed.py",
    "drop_speed.py",
)
VARIANTS = ("rescale(within = 3)", "robust(pieces = 4)")
"""Options that take other routes than their kind's defaults."""
REFUSED = {("rescale", "chances")}
"""It needs `within`."""
TINY, PATIENCE = 10, 60
RERUN_SHARE = 0.25
"""Past this share of the limit, start-up is the small part of a command."""
WRONG = "WRONG"


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: int
    status: int
    printed: str


@cache
def launcher():
    """A child's peak memory starts at its parent's, so the parent is forked while it is small."""
    return ProcessPoolExecutor(1)


def launch(command):
    return launcher().submit(run_in, Path.cwd(), command).result()


def run_in(folder, command):
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile() as replies:
        replies.write(b"1\n" * 3)
        replies.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdin=replies, stdout=printed, stderr=subprocess.DEVNULL
        )
        timer = threading.Timer(PATIENCE, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        peak = usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
        return Process(seconds, peak, process.returncode, printed.read())


@contextmanager
def folder_with(tender, kind, query):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        tender.write(Path(), kind, query)
        yield


def time_query(tender, kind, query, limit):
    """The seconds through Python and the CLI, or words for what went wrong."""

    def answered():
        run = spec().run(time_limit=limit)
        return run.exit_status, run.to_dict()

    with folder_with(tender, kind, query):
        seconds, (status, found) = timed(answered)
        if status == 3:
            return f"over {limit:g}" if seconds > limit / 2 else "unsettled", ""
        check = getattr(Checks(tender, kind), query)
        if status > 1 or not all(map(check, found["results"])):
            return WRONG, ""
        if seconds > limit * RERUN_SHARE:
            return seconds, ""
        done = launch([*PREFDSL, "run", "spec.pref", "--json"])
        agrees = done.status == status and json.loads(done.printed) == json.loads(json.dumps(found))
        return seconds, done.seconds if agrees else WRONG


def prepare(command, tender):
    if "groups.pref" in command.line:
        write_groups(Path(), tender.seed, tender.count)
    if command.line.startswith("score"):
        spec().model().save("m.json")


def time_command(tender, command):
    with folder_with(tender, command.kind, command.query):
        prepare(command, tender)
        words = command.line.split()
        done = launch([sys.executable, "-c", LSP] if words == ["lsp"] else [*PREFDSL, *words])
        # A difference found is a result.
        is_sound = done.status == (words[0] == "diff")
        if is_sound:
            output = Path(command.output).read_text() if command.output else done.printed
            is_sound = re.search(command.shows.format(last=tender.count - 1), output)
        if not is_sound:
            return "", WRONG, ""
        return timed(command.call)[0] if command.call else "", done.seconds, done.megabytes


def mean_cells(measure, tenders, *job):
    """Geometric means over the tenders; or the first word, if one of them gave a word."""
    columns = zip(*(measure(tender, *job) for tender in tenders), strict=True)
    return [
        max(words) if (words := [c for c in cells if isinstance(c, str)]) else _mean(cells)
        for cells in columns
    ]


def _mean(cells):
    return max(cells) if isinstance(cells[0], int) else statistics.geometric_mean(cells)


def time_queries(wanted, sizes, limit):
    jobs = [
        (kind, query)
        for kind in (*MODEL_KINDS, *VARIANTS)
        for query in (*queries_of(kind.partition("(")[0]), "expect")
        if (kind, query) not in REFUSED and wanted(f"{kind} {query}")
    ]
    if jobs:
        print("\n## Queries, in seconds\n")
        print_header("model", "query", "Python", "CLI", "ten times: Python", "CLI")
    for kind, query in jobs:
        with folder_with(replace(sizes[0][0], count=TINY), kind, query):
            spec().run(time_limit=limit / 10)
        cells = [
            c for tenders in sizes for c in mean_cells(time_query, tenders, kind, query, limit)
        ]
        print_row(f"`{kind}`", f"`{query}`", *cells)
        yield from cells


def time_commands(wanted, sizes):
    if commands := [command for command in COMMANDS if wanted(command.line)]:
        print("\n## Commands, in seconds and megabytes\n")
        print_header("command", "model", "Python", "CLI", "MB", "ten times: Python", "CLI", "MB")
    for command in commands:
        if command.call:
            with folder_with(tiny := replace(sizes[0][0], count=TINY), command.kind, command.query):
                prepare(command, tiny)
                command.call()
        cells = [cell for tenders in sizes for cell in mean_cells(time_command, tenders, command)]
        print_row(f"`{command.line}`", f"`{command.kind.partition('(')[0]}`", *cells)
        yield from cells


def time_start_up(tender):
    commands = [[sys.executable, "-c", "import numpy, lark"], [*PREFDSL, "check", "spec.pref"]]
    with folder_with(tender, "uta", "rank"):
        rounds = [[launch(command).seconds for command in commands] for _ in range(9)]
    imports, check = map(statistics.median, zip(*rounds, strict=True))
    print("\n## Start-up, as the median of 9\n")
    print_header("import numpy, lark, s", "prefdsl check, s", "ratio", "target")
    print_row(imports, check, check / imports, "at most 2")


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=1)
    parser.add_argument("--only", default="", help="a pattern for rows, `start-up` and peers")
    parser.add_argument("--size", type=int, default=30, help="the usual number of alternatives")
    parser.add_argument("--criteria", type=int, default=12, help="8 or more")
    parser.add_argument("--levels", type=int, default=2, help="criteria declared as `levels`")
    parser.add_argument("--statements", type=int, default=12)
    parser.add_argument("--limit", type=float, default=2, help="seconds for one query")
    parser.add_argument("--peers", action="store_true", help="then run the peers' scripts")
    arguments = parser.parse_args()
    launch([sys.executable, "-c", ""])
    wanted, chosen = re.compile(arguments.only).search, seeds(arguments)
    shape = arguments.criteria, arguments.statements, arguments.levels
    sizes = [[Tender(seed, n * arguments.size, *shape) for seed in chosen] for n in (1, 10)]
    print(f"{arguments.size} alternatives, {shape[0]} criteria, {shape[1]} statements and rules")
    cells = [*time_queries(wanted, sizes, arguments.limit), *time_commands(wanted, sizes)]
    faults = cells.count(WRONG)
    if wanted("start-up"):
        time_start_up(sizes[0][0])
    for script in filter(wanted, PEERS) if arguments.peers else ():
        print(f"\n## Beside the peers: {script}\n", flush=True)
        command = [sys.executable, Path(__file__).with_name(script), "--runs", str(arguments.runs)]
        faults += bool(subprocess.run([*command, "--seed", str(chosen[0])]).returncode)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
