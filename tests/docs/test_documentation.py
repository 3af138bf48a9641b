"""The examples, and the code in README.md and docs/, really run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shell_tools import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.pref"))


def blocks(page, language):
    pattern = rf"^```{language}\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The docs may name the examples' files, with or without their folder."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_passes_its_own_tests_and_is_formatted(path):
    done = cli("run", path, "--json")
    assert (done.status, done.codes) == (0, [])
    assert any(result.get("passed") for result in done.json["results"])
    assert cli("fmt", "--check", path).status == 0


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{page.name}-{index}")
        for page in PAGES
        for index, text in enumerate(blocks(page, "pref"), 1)
    ],
)
def test_a_spec_in_the_docs_runs(folder, text):
    done = cli("run", write(folder / "block.pref", text))
    assert done.status == 0, done.out + done.err


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_of_a_page_runs_from_top_to_bottom(folder, page):
    names = {}
    for text in blocks(page, "python"):
        exec(compile(text, page.name, "exec"), names)


def shell(script, folder):
    identity = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", "test"), ("EMAIL", "test@example.org"))
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | identity | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )


@pytest.mark.skipif(os.name != "posix", reason="needs bash")
def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    page = ROOT / "docs/tutorial.md"
    done = shell("\n".join(blocks(page, "sh")), tmp_path)
    assert done.returncode == 0, done.stderr
    assert unprinted(blocks(page, "text"), done.stdout + done.stderr) <= {"..."}


@pytest.mark.skipif(os.name != "posix", reason="needs bash")
def test_the_pre_commit_hook_guards_what_is_staged(tmp_path):
    shutil.copy(ROOT / "examples/laptop.pref", tmp_path / "my laptop.pref")
    write(tmp_path / "hook", blocks(ROOT / "docs/git.md", "sh")[0])
    setup = "git init; install hook .git/hooks/pre-commit; git add *.pref; git commit -m First"
    assert shell(setup, tmp_path).returncode == 0
    # The fault is staged, while the file on disk is sound again.
    edit = "cp *.pref sound; echo 'expect Elm > Birch using sure' >> *.pref; git add *.pref"
    done = shell(f"{edit}; cp sound *.pref; git commit -m Second", tmp_path)
    assert (done.returncode, "FAILED" in done.stderr) == (1, True)


def test_the_readme_shows_what_its_first_example_prints(folder):
    (spec,), (shown,) = (blocks(ROOT / "README.md", language) for language in ("pref", "text"))
    printed = cli("run", write(Path("flat.pref"), spec)).out
    assert unprinted([shown], printed) <= {"..."}


def unprinted(texts, printed):
    """Chances are sampled, so on another machine they may round to a neighbouring figure."""

    def is_shown_as(quoted, line):
        ours, theirs = (re.split(r"(\d+)%", " ".join(each.split())) for each in (quoted, line))
        pairs = zip(ours[1::2], theirs[1::2], strict=False)
        return ours[::2] == theirs[::2] and all(abs(int(a) - int(b)) <= 2 for a, b in pairs)

    quoted, lines = (line for text in texts for line in text.splitlines()), printed.splitlines()
    return {each.strip() for each in quoted if not any(is_shown_as(each, line) for line in lines)}
