"""A spec as it stood at a git revision, with that revision's tables, includes and links."""

import errno
import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from prefdsl.diff.git import Commit, Entry, git
from prefdsl.frontend.files import read_bounded

_MOST_LINKS = 40
"""As many as Linux follows in one path."""


class Revision:
    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        folder = Path(os.path.realpath(file)).parent
        top = git(folder, "rev-parse", "--show-toplevel", failure=f"{file} is in no git repository")
        self._top = Commit.named(Path(os.fsdecode(top.rstrip(b"\n"))).resolve(), name)
        self.file = file
        """The spec's path in that revision, which differs if it has been renamed since."""
        with suppress(OSError):  # Reading it will report that.
            if self._entry_at(file)[1] is None and (before := self._top.before_renaming(file)):
                self.file = Path(os.path.relpath(before))

    def read(self, path: Path) -> bytes:
        """Files outside the repository have no history, and are read as they are today."""
        place, entry = self._entry_at(path)
        if not place.is_relative_to(self._top.folder):
            return read_bounded(place)
        if entry is None or entry.kind != "file":
            raise OSError(errno.EINVAL, f"it is not in the revision {self.name}")
        return entry.content()

    def _entry_at(self, path: Path) -> tuple[Path, Entry | None]:
        """Follows the path a name at a time, as the system would have on a checkout of then."""
        names, links = deque(path.absolute().parts), 0
        place, entry, commits = Path(), None, [self._top]
        while names:
            name = names.popleft()
            place = place.parent if name == ".." else place / name
            holders = [each for each in commits if each.folder in place.parents]
            entry = holders[-1].entry(place) if holders else None
            target = None
            if entry is None:  # So it is outside the repository, or git does not keep it.
                target = place.readlink() if place.is_symlink() else None
            elif entry.kind == "link":
                target = Path(os.fsdecode(entry.content()))
            elif entry.kind == "submodule" and names:
                commits.append(entry.submodule(place))
            if target is not None:
                if (links := links + 1) > _MOST_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
                place = place.parent
                names.extendleft(reversed(target.parts))
        return place, entry
