"""The working folder: the teacher's files and a student's, and how Python finds modules in it."""

from __future__ import annotations

import importlib.machinery
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

ARCHIVE = ".judge-files"


class Refusal(Exception):
    """The teacher's files have a fault, or something that is not understood."""


class NotInstalled(Exception):
    """The tests need something that this Python lacks."""


class Folder:
    """Its paths are relative to `root`."""

    def __init__(self, head: dict[str, Any], contents: dict[str, bytes]) -> None:
        self.root = os.getcwd()
        self.contents = contents
        self.teachers: list[str] = [path for path, _, _ in head["teachers"]]
        self.students: list[str] = [path for path, _, _ in head["students"]]
        self.framework: str = head["framework"]
        self.test_files: list[str] = head["test_files"]
        # What students are to hand in, where `students` is what this one has.
        self.student_files: list[str] = head["student_files"]
        self.withheld: list[str] = head["withheld"]
        self.setup: dict[str, Any] = json.loads(head["setup"] or "{}")

    @classmethod
    def unpack(cls) -> Folder:
        with open(ARCHIVE, "rb") as archive:
            head = json.loads(archive.readline())
            files = head["teachers"] + head["students"]
            contents = {path: archive.read(size) for path, size, _ in files}
        os.remove(ARCHIVE)
        for path, _, is_executable in files:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            mode = 0o755 if is_executable else 0o644
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
                file.write(contents[path])
        return cls(head, contents)

    def full(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def within(self, full: object) -> str | None:
        """The relative path of a file in the folder."""
        if not isinstance(full, str) or full.startswith("<"):
            return None
        full = os.path.abspath(full)
        return full[len(self.root) + 1 :] if full.startswith(self.root + "/") else None

    def roots(self) -> list[str]:
        """The folders on the module path."""
        roots: list[str] = self.setup["roots"]
        return roots

    def module_names(self, paths: Iterable[str]) -> set[str]:
        """The names by which these files can be imported."""
        names = (module_name(root, path) for root in self.roots() for path in paths)
        return {name for name in names if name}

    def put_on_path(self) -> None:
        """Call it once the framework and its plug-ins are loaded, so that no file stands in for them."""
        own = self.module_names([*self.teachers, *self.student_files])
        tops = {name.partition(".")[0] for name in own}
        for name in [it for it in sys.modules if it.partition(".")[0] in tops]:
            if name.partition(".")[0] not in self.setup["libraries"]:
                del sys.modules[name]
        sys.path[:0] = map(self.full, self.roots())
        sys.meta_path.insert(0, StudentModules(self))


class StudentModules:
    """Finds the students' modules in the folder alone, even if a library has the same name."""

    def __init__(self, folder: Folder) -> None:
        self.names = folder.module_names(folder.student_files)
        self.roots = [folder.full(root) for root in folder.roots()]

    def find_spec(self, name: str, path: Any = None, target: object = None) -> Any:
        if name not in self.names:
            return None
        if found := importlib.machinery.PathFinder.find_spec(name, path or self.roots):
            return found
        file = name.replace(".", "/") + ".py"
        raise ModuleNotFoundError(f"{file} was not handed in", name=name)


def module_name(root: str, path: str) -> str | None:
    """`root` is empty, or ends in a slash."""
    if not path.startswith(root) or not path.endswith(".py"):
        return None
    return path[len(root) : -len(".py")].replace("/", ".").removesuffix(".__init__")


def package_root(path: str, files: Iterable[str]) -> str:
    """The innermost folder around the file that is no package, as both frameworks find it."""
    folder = os.path.dirname(path)
    while folder and f"{folder}/__init__.py" in files:
        folder = os.path.dirname(folder)
    return folder + "/" if folder else ""
