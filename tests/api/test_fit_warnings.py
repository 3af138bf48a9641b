"""A fit's warnings reach the user by every way of using it."""

import pytest
from shell_tools import cli, write

import prefdsl

SPEC = """criterion x increasing
criterion y increasing
classes no < yes
assign (1, 2), (2, 1) to yes
assign (5, 6), (6, 4), (7, 7) to no
model m = uta
"""
CODE = "against-direction"


def test_in_python():
    spec = prefdsl.loads(SPEC)
    (warning, *_) = (each for each in spec.model().warnings if each.code == CODE)
    assert warning.message in str(spec.model().fit())
    assert warning.message in spec.report()[1]
    assert prefdsl.loads(SPEC.replace("uta", "cone")).model().warnings == ()


@pytest.mark.parametrize("command", ["save a.pref", "score a.pref new.csv"])
def test_on_the_command_line(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.pref", SPEC)
    write(tmp_path / "new.csv", "x,y\n3,3\n")
    assert CODE in cli(*command.split()).err
