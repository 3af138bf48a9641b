"""`diff --rev` in repositories with links, submodules, Git LFS and renamed files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shell_tools import ROOT, cli, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs bash and links")

SPEC = 'criterion x increasing\nalternatives from "{}"\nmodel m = cone\nquery best\n'
OLD, NEW = "name,x\na,1\nb,2\n", "name,x\na,3\nb,2\n"
CHANGE = "value a, x: was 1; now 3"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    settings = '[user]\nname = test\nemail = test@example.org\n[protocol "file"]\nallow = always\n'
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path / "config", settings)))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for folder in "work", "work/old", "work/new":
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    write(Path("old/t.csv"), OLD)
    write(Path("new/t.csv"), NEW)
    shell("git init --initial-branch main")


def shell(script):
    subprocess.run(["bash", "-euc", script], check=True, capture_output=True)


def commit(table, before=":", message="First"):
    write(Path("spec.pref"), SPEC.format(table))
    shell(f"{before}; git add -A; git commit -m {message}")


def diff(*revisions, file="spec.pref"):
    return cli("diff", *(f"--rev={revision}" for revision in revisions or ["HEAD"]), file)


@pytest.mark.parametrize("table", ["data/t.csv", "inner/../t.csv", "{}/data/t.csv"])
def test_a_link_leads_where_it_led_then(table):
    links = "ln -sfn {0} data; ln -sfn {0}/deep inner"
    folders = "mkdir old/deep new/deep; touch old/deep/keep new/deep/keep"
    commit(table.format(Path.cwd()), f"{folders}; {links.format('old')}")
    assert diff().status == 0
    shell(links.format("new"))
    assert CHANGE in diff().out


def test_a_link_out_of_the_repository_is_read_as_it_is_today():
    commit("data/t.csv", "cp -r old ../away; ln -s ../away data")
    shell("cp new/t.csv ../away")
    assert diff().status == 0


def test_links_in_a_circle_are_a_clear_error():
    commit("data/t.csv", "ln -s data data")
    shell("ln -sfn new data")
    assert (diff().status, "symbolic links" in diff().err) == (2, True)


def test_a_submodule_is_read_at_its_commit_of_then():
    source = "cp -r old ../source; (cd ../source; git init; git add .; git commit -m First)"
    commit("data/t.csv", f"{source}; git submodule add ../source data")
    shell("cp new/t.csv data; cd data; git commit -am Second")
    assert CHANGE in diff().out
    shell("rm data/.git")
    assert "git submodule update" in diff().err


def test_a_table_in_git_lfs_is_fetched():
    if not (shutil.which("git-lfs") or os.environ.get("PREFDSL_REQUIRE_SOLVERS")):
        pytest.skip("needs Git LFS")
    commit("t.csv", "git lfs install --local; git lfs track t.csv; cp old/t.csv .")
    assert diff().status == 0
    shell("git show HEAD:t.csv | grep oid; cp new/t.csv .")
    assert CHANGE in diff().out


def test_two_revisions_are_compared_and_may_be_found_by_their_messages():
    commit("t.csv", "cp old/t.csv .")
    commit("t.csv", "cp new/t.csv .", "Second")
    shell("echo broken > spec.pref")
    assert CHANGE in diff(":/First", ":/Second").out
    assert diff("HEAD", "HEAD").status == 0
    assert "one or two" in diff("HEAD", "HEAD", "HEAD").err


def test_a_renamed_spec_is_compared_with_its_earlier_self():
    commit("t.csv", "cp old/t.csv .")
    shell("git mv spec.pref new/better.pref")
    assert CHANGE in diff(file="new/better.pref").out


@pytest.mark.parametrize(
    ("base", "change", "passes"),
    [
        (":", "cp spec.pref added.pref", True),
        (":", "git mv spec.pref renamed.pref", True),
        ("cp spec.pref ../sound; echo broken >> spec.pref", "cp ../sound spec.pref", True),
        (":", "echo 'expect a > b' >> spec.pref", False),
        (":", "echo broken >> spec.pref", False),
    ],
)
def test_the_documented_job_fails_only_a_pull_request_that_breaks_a_model(base, change, passes):
    page = (ROOT / "docs/git.md").read_text(encoding="utf-8")
    scripts = re.findall(r"run: \|\n((?: {10}.*\n)+)", page)
    commit("old/t.csv", base)
    shell(f"git update-ref refs/remotes/origin/main HEAD; {change}; git add -A; git commit -m Next")
    environment = os.environ | {"GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": "../summary"}
    # This is how GitHub runs a step under `shell: bash`.
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
    steps = [subprocess.run([*command, s], env=environment, capture_output=True) for s in scripts]
    assert [step.returncode == 0 for step in steps] == [True, passes]
    assert ".pref" in Path("../summary").read_text()
