"""What the tests of the commands and the API share."""

import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path

from prefdsl.cli import main

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "prefdsl"]

# A > B says that x weighs more than y. So A > D, C is last, and E against A is open.
BASE = """\
criterion x increasing in 0..10
criterion y increasing in 0..10
alternatives {
  name  x  y
  A     8  4
  B     4  8
  C     1  1
  D     6  6
  E     9  0
}
prefer A > B
"""
FIRST_FREE_LINE = BASE.count("\n") + 1


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=_refuse)

    @property
    def codes(self):
        return [diagnostic["code"] for diagnostic in self.json["diagnostics"]]


def _refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def cli(*arguments):
    """Run a command in this process."""
    out, err = (TextIOWrapper(BytesIO(), "utf-8", newline="") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Done(status, *(stream.detach().getvalue().decode() for stream in (out, err)))


def python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True)
    return Done(done.returncode, done.stdout.decode(), done.stderr.decode())


def write(path, text):
    path.write_bytes(text.encode())
    return path
