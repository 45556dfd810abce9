"""Follows the imports of an assignment's tests through its files."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Sequence

from . import sources
from .folder import Folder, package_root

MODULE_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+")
SCRIPT_NAME = re.compile(r"(?:^|\s)((?:\.\.?/)*[\w/-]+\.py)(?:\s|$)")
# It cannot be imported in place of a course's package of that name, since few Pythons have it.
PYTHONS_OWN_TESTS = "test"


class Reach:
    def __init__(
        self, folder: Folder, is_installed: Callable[[str], bool], students: Sequence[str] = ()
    ) -> None:
        """The imports of the `students`' files are not followed."""
        self.folder = folder
        self.is_installed = is_installed
        self.trees = {it: sources.parse(folder, it) for it in folder.contents if it.endswith(".py")}
        self.files = {*folder.teachers, *students}
        roots = [package_root(path, folder.teachers) for path in folder.test_files]
        self.roots = list(dict.fromkeys([*roots, ""]))
        if any(path.startswith("src/") for path in [*self.files, *self.solution_paths()]):
            self.roots.append("src/")
        # The tests and the teacher's files that they come to import.
        self.used: set[str] = set()
        # The files that the tests themselves import or name, and those among them that are absent.
        self.direct: dict[str, None] = {}
        self.absent: dict[str, str] = {}
        self.libraries: set[str] = set()
        self.needed_libraries: set[str] = set()
        conftests = [it for it in folder.teachers if os.path.basename(it) == "conftest.py"]
        unread = [*folder.test_files, *conftests]
        while unread:
            path = unread.pop(0)
            if path not in self.used and path not in students:
                self.used.add(path)
                is_test = path in folder.test_files or path in conftests
                unread += self.read(path, is_test)

    def solution_paths(self) -> list[str]:
        return [path.partition("/")[2] for path in self.folder.students]

    def read(self, path: str, is_test: bool) -> list[str]:
        found = []
        for node, must_succeed in sources.imports(self.trees[path]):
            # A helper's function may never be called.
            is_needed = must_succeed and (is_test or node.col_offset == 0)
            for name, parts in self.modules_of(path, node):
                own = self.locate(name, parts)
                found += own
                if not own:
                    self.note_absent(name, is_needed, is_test)
        if is_test:
            found += self.named_in_strings(path)
            self.direct.update(dict.fromkeys(found))
        return [it for it in found if it in self.trees]

    def modules_of(
        self, path: str, node: ast.Import | ast.ImportFrom
    ) -> list[tuple[str, list[str]]]:
        """Each module's absolute name, with the names that are taken from it."""
        if isinstance(node, ast.Import):
            return [(alias.name, []) for alias in node.names]
        package = path.split("/")[: -node.level] if node.level else []
        name = ".".join([*package, *filter(None, [node.module])])
        return [(name, [alias.name for alias in node.names])]

    def locate(self, name: str, parts: Sequence[str] = ()) -> list[str]:
        """The module's file with those of its packages, and of the `parts` that are modules."""
        steps = name.split(".") if name else []
        for root in self.roots:
            places = ["/".join(steps[:end]) for end in range(1, len(steps) + 1)]
            inner = ["/".join([*steps, part]) for part in parts]
            found = [self.file_at(root + place) for place in places + inner]
            if any(found[max(len(places) - 1, 0) :]):
                return list(filter(None, found))
        return []

    def file_at(self, place: str) -> str | None:
        return next(
            (it for it in (f"{place}/__init__.py", f"{place}.py") if it in self.files), None
        )

    def note_absent(self, name: str, is_needed: bool, is_test: bool) -> None:
        top = name.partition(".")[0]
        is_local = any(it.startswith((f"{top}/", f"{top}.py")) for it in self.files)
        if not top:
            return
        if not is_local and top != PYTHONS_OWN_TESTS and self.is_installed(top):
            self.libraries.add(top)
            if is_needed:
                self.needed_libraries.add(top)
        elif is_needed or is_test:
            self.absent.setdefault(
                name.replace(".", "/") + ".py", "needed" if is_needed else "tried"
            )

    def named_in_strings(self, path: str) -> list[str]:
        """Scripts that the tests start, and modules that they import by a text."""
        found = []
        for text in sources.strings(self.trees[path]):
            if script := SCRIPT_NAME.search(text) if len(text) < 80 else None:
                places = [script[1], os.path.join(os.path.dirname(path), script[1])]
                places = [
                    it for it in map(os.path.normpath, places) if not it.startswith((".", "/"))
                ]
                found += [it for it in places if it in self.files][:1]
                if places and self.files.isdisjoint(places) and script[0].strip() == text:
                    self.absent.setdefault(places[0], "named")
            elif MODULE_NAME.fullmatch(text):
                found += self.locate(text)
        return found
