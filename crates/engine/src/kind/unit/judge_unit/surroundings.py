"""What a test and the code under test share besides their calls: files, and patched libraries."""

from __future__ import annotations

import io
import operator
import os
import sys
import types
from collections.abc import Callable
from typing import Any, Union

MAX_FILE_BYTES = 16 << 20
WRITING = os.O_WRONLY | os.O_RDWR
# For a path: its contents, `True` for a folder, or `None` if it is gone.
Content = Union[bytes, bool, None]

# A test may patch these.
stat, makedirs, remove, abspath = os.stat, os.makedirs, os.remove, os.path.abspath


class WrittenFiles:
    """Watches the paths that this process writes to, so that the other side can have them too."""

    def __init__(self) -> None:
        # What each looked like when the other side last heard of it.
        self.stamps: dict[str, object] = {}
        sys.addaudithook(self.hear)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & WRITING:
            paths = arguments[:1]
        elif event in ("os.mkdir", "os.remove", "os.rename"):
            paths = arguments[: 1 + (event == "os.rename")]
        else:
            return
        for path in (it for it in paths if not isinstance(it, int)):
            self.stamps.setdefault(abspath(os.fsdecode(path)), "unknown")

    def changes(self) -> tuple[tuple[str, Content], ...]:
        changes = []
        for path, known in list(self.stamps.items()):
            stamp = self.stamps[path] = stamp_of(path)
            if stamp != known and not path.startswith("/dev/"):
                changes.append((path, content_of(path)))
            if stamp is None:
                del self.stamps[path]
        return tuple(changes)

    def apply(self, changes: Any, may_change: Callable[[str], bool]) -> None:
        for path, content in changes:
            try:
                if may_change(abspath(path)):
                    put(abspath(path), content)
                    self.stamps[path] = stamp_of(path)
            except OSError:
                # The test then fails, and its pass stays unconfirmed.
                continue


def stamp_of(path: str) -> object:
    try:
        found = stat(path)
    except OSError:
        return None
    return "folder" if found.st_mode & 0o40000 else (found.st_mtime_ns, found.st_size)


def content_of(path: str) -> Content:
    try:
        with io.FileIO(path) as file:
            return file.read(MAX_FILE_BYTES)
    except OSError as error:
        return isinstance(error, IsADirectoryError) or None


def put(path: str, content: Content) -> None:
    if content is None:
        remove(path)
    elif isinstance(content, bytes):
        makedirs(path.rpartition("/")[0], exist_ok=True)
        with io.FileIO(path, "w") as file:
            file.write(content)
    else:
        makedirs(path, exist_ok=True)


ABSENT = object()


class Patches:
    """Watches modules that both sides have, for what a test replaces in them."""

    def __init__(self) -> None:
        # By a module's name: its variables, as they were at first, and as the other side has them.
        self.modules: dict[str, tuple[dict[str, Any], dict[str, Any], dict[str, Any]]] = {}

    def watch(self, name: str, module: types.ModuleType) -> None:
        self.modules[name] = (vars(module), dict(vars(module)), dict(vars(module)))

    def changes(self) -> tuple[tuple[Any, ...], ...]:
        """Each is a module, a name and the new value; or no value, if it is as it was at first."""
        changes: list[tuple[Any, ...]] = []
        for module, (now, first, told) in self.modules.items():
            if len(now) == len(told) and all(map(operator.is_, now.values(), told.values())):
                continue
            for name in [*now, *(it for it in told if it not in now)]:
                value = now.get(name, ABSENT)
                is_plumbing = name.startswith("_") or isinstance(value, types.ModuleType)
                if value is told.get(name, ABSENT) or is_plumbing:
                    continue
                is_undone = value is first.get(name, ABSENT) or value is ABSENT
                changes.append((module, name) if is_undone else (module, name, value))
            told.clear()
            told.update(now)
        return tuple(changes)
