"""Broken installs, and what Windows does differently."""

import errno
import os
import subprocess
import sys

import pytest
from shell_tools import BASE, COMMAND, cli, write


@pytest.mark.parametrize("fault", ["import no_such_part", "raise AttributeError('too old')"])
def test_a_pyomo_that_fails_to_import_is_named(tmp_path, fault):
    (tmp_path / "pyomo").mkdir()
    write(tmp_path / "pyomo/__init__.py", fault)
    spec = write(tmp_path / "spec.pref", f"{BASE}model m = margin\nquery rank\n")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True)
        return done.returncode, b"force-reinstall pyomo" in done.stdout + done.stderr

    assert run("run", spec, "--solver", "pyomo:highs") == (2, True)
    assert run("compile", spec, "--to", "nl") == (2, True)
    assert run("solvers") == (0, True)


def test_wildcards_are_expanded_on_windows(tmp_path, monkeypatch):
    (folder := tmp_path / "bids [2]").mkdir()
    files = [write(folder / name, "criterion   x free\n") for name in ("a.pref", "b.pref")]
    assert cli("fmt", folder / "*.pref").status == 2
    monkeypatch.setattr(sys, "platform", "win32")
    assert cli("fmt", folder / "*.pref").status == 0
    assert [file.read_text() for file in files] == ["criterion x free\n"] * 2


def test_a_closed_pipe_ends_quietly_on_windows(tmp_path, monkeypatch):
    def closed(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    spec = write(tmp_path / "spec.pref", BASE)
    assert cli("check", spec, "--json").status == 0
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr("prefdsl.cli.output._write_all", closed)
    assert cli("check", spec, "--json").status == 141
