"""A spec as it stood at a git revision, with that revision's tables and includes."""

import errno
import os
import subprocess
from pathlib import Path

from prefdsl.frontend.files import read_bounded
from prefdsl.ir.diagnostics import Diagnostic, InputError


class Revision:
    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        self._folder = Path(os.path.realpath(file)).parent
        top = self._git("rev-parse", "--show-toplevel", failure=f"{file} is in no git repository")
        self._folder = Path(os.fsdecode(top.rstrip(b"\n"))).resolve()
        lookup = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        self._commit = self._git(*lookup, failure=f"git knows no revision `{name}`").strip()

    def read(self, path: Path) -> bytes:
        """Files outside the repository have no history, and are read as they are today."""
        place = path.parent.resolve() / path.name
        if not place.is_relative_to(self._folder):
            return read_bounded(path)
        request = b"%s:%s\n" % (
            self._commit,
            os.fsencode(place.relative_to(self._folder).as_posix()),
        )
        options = "--batch=%(objecttype)", "--follow-symlinks"
        reply = self._git("cat-file", *options, given=request, failure=f"git cannot read {path}")
        kind, _, content = reply.partition(b"\n")
        if kind.startswith(b"symlink "):  # It leads out of the repository.
            return read_bounded(path)
        if kind != b"blob":
            raise OSError(errno.EINVAL, f"it is not in the revision {self.name}")
        return content.removesuffix(b"\n")

    def _git(self, *arguments: str, failure: str, given: bytes = b"") -> bytes:
        command = ["git", "-C", str(self._folder), *arguments]
        # In a hook, git sets these relative to a folder that may not be ours.
        local = ("GIT_DIR", "GIT_WORK_TREE")
        environment = {key: value for key, value in os.environ.items() if key not in local}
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
