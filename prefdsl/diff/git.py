"""Reading the files of a commit, through the `git` command."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from prefdsl.ir.diagnostics import Diagnostic, InputError

_KINDS = {b"040000": "folder", b"120000": "link", b"160000": "submodule"}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
# In a hook, git sets the first two relative to a folder that may not be ours.
_NOT_PASSED_ON = "GIT_DIR", "GIT_WORK_TREE", "GIT_LFS_SKIP_SMUDGE"


@dataclass(frozen=True)
class Commit:
    folder: Path
    """The top of its repository's working tree."""
    id: str

    @staticmethod
    def named(folder: Path, name: str) -> "Commit":
        """In two steps, since a suffix would become part of a search such as `:/text`."""
        found, failure = name, f"git knows no revision `{name}`"
        for suffix in "", "^{commit}":
            lookup = "rev-parse", "--verify", "--quiet", "--end-of-options", found + suffix
            found = git(folder, *lookup, failure=failure).decode().strip()
        return Commit(folder, found)

    def entry(self, path: Path) -> "Entry | None":
        inner = path.relative_to(self.folder).as_posix()
        lookup = "--literal-pathspecs", "ls-tree", "-z", self.id, "--", inner
        if not (row := git(self.folder, *lookup, failure=f"git cannot read {path}")):
            return None
        mode, _, id_ = row.partition(b"\t")[0].split()
        return Entry(self.folder, path.name, _KINDS.get(mode, "file"), id_.decode())

    def before_renaming(self, file: Path) -> Path | None:
        """The path that git takes for the earlier name of a file of today."""
        lookup = "diff", "--find-renames", "--diff-filter=R", "--name-status", "-z", self.id, "--"
        words = git(self.folder, *lookup, failure="git cannot look for renamed files").split(b"\0")
        old, new = ([self.folder / os.fsdecode(word) for word in words[at::3]] for at in (1, 2))
        return dict(zip(new, old, strict=True)).get(file.resolve())


@dataclass(frozen=True)
class Entry:
    repository: Path
    name: str
    kind: str
    id: str

    def content(self) -> bytes:
        failure = f"git cannot read {self.name}"
        data = git(self.repository, "cat-file", "blob", self.id, failure=failure)
        if not data.startswith(_LFS_POINTER):
            return data
        failure = f"Git LFS cannot fetch the earlier {self.name}"
        data = git(self.repository, "lfs", "smudge", given=data, failure=failure)
        if data.startswith(_LFS_POINTER):
            raise InputError(Diagnostic("git", failure, hint="run `git lfs fetch --all`"))
        return data

    def submodule(self, folder: Path) -> Commit:
        try:
            return Commit.named(folder, self.id)
        except InputError:
            message = f"the submodule {self.name} lacks the commit {self.id[:12]}"
            hint = "run `git submodule update --init`, and `git fetch` within it"
            raise InputError(Diagnostic("git", message, hint=hint)) from None


def git(folder: Path, *arguments: str, failure: str, given: bytes = b"") -> bytes:
    command = ["git", "-C", str(folder), *arguments]
    environment = {key: value for key, value in os.environ.items() if key not in _NOT_PASSED_ON}
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
    except FileNotFoundError:
        message = "--rev needs git, which is not on the path"
        raise InputError(Diagnostic("git", message, hint="install git")) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        hint = f"git says: {said}" if said else "`git log --oneline` lists the revisions"
        raise InputError(Diagnostic("git", failure, hint=hint))
    return done.stdout
