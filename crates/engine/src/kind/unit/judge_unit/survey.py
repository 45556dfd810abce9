"""Reads an assignment's files, and runs none: which are the students', and what the tests need."""

from __future__ import annotations

import ast
import fnmatch
import hashlib
import importlib.util
import os
import re
import sys
from typing import Any

from . import gradescope, sources
from .folder import Folder, NotInstalled, Refusal, module_name, package_root
from .owners import Owners
from .reach import Reach

# In the order in which pytest looks, each with the sign that it is meant for pytest.
INI_FILES = {
    "pytest.toml": b"",
    "pytest.ini": b"",
    ".pytest.ini": b"",
    "pyproject.toml": b"[tool.pytest",
    "tox.ini": b"[pytest]",
    "setup.cfg": b"[tool:pytest]",
}
START_HOOKS = re.compile(rb"pytest_(sessionstart|plugins|cmdline|load_initial|addoption|addhooks)")
ANSWER_WORDS = re.compile(r"(^|_)(ref|reference|solution|oracle)s?(_|\d|$)|^(expected|answers?)$")


def is_only_for_pytest(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") and not node.bases
    return isinstance(node, ast.FunctionDef) and node.name.startswith("test")


def needs_pytest(folder: Folder, reach: Reach) -> bool:
    trees = [reach.trees[path] for path in folder.test_files]
    names = {name.partition(".")[0] for tree in trees for name in sources.imported_names(tree)}
    if "pytest" in names or any(is_only_for_pytest(it) for tree in trees for it in tree.body):
        return True
    has_conftest = any(os.path.basename(path) == "conftest.py" for path in folder.teachers)
    return has_conftest or not {"unittest", "doctest"} & reach.libraries


def discovered(folder: Folder, start: str, pattern: str) -> list[str]:
    """The files of tests that `unittest`'s `discover` would load."""
    top = "" if os.path.normpath(start) == "." else os.path.normpath(start) + "/"
    found = []
    for path in folder.teachers:
        is_reached = path.startswith(top) and len(package_root(path, folder.teachers)) <= len(top)
        if is_reached and path.endswith(".py") and fnmatch.fnmatch(os.path.basename(path), pattern):
            found.append(path)
    return found or folder.test_files


def collected(folder: Folder) -> list[str]:
    """The files of tests that a bare `pytest` would collect, or else those that look like tests."""
    name, patterns, places = ini_name(folder), ["test_*.py", "*_test.py"], ["."]
    text = folder.contents[name].decode(errors="replace") if name else ""
    for key, values in re.findall(r"(?m)^(python_files|testpaths) *=(.*(?:\n[ \t].*)*)", text):
        words = re.findall(r"[^\s,\"'\[\]]+", values)
        patterns, places = (words, places) if key == "python_files" else (patterns, words)
    found = []
    for path in (it for it in folder.teachers if it.endswith(".py")):
        is_within = any(
            it == "." or f"{path}/".startswith(os.path.normpath(it) + "/") for it in places
        )
        if is_within and any(fnmatch.fnmatch(os.path.basename(path), it) for it in patterns):
            found.append(path)
    return found or folder.test_files


def withheld(folder: Folder, reach: Reach, owners: Owners) -> list[str]:
    """The tests, and the modules from which a submission could take its answers."""
    paths = []
    for path in (it for it in reach.trees if it in folder.teachers):
        stem = os.path.basename(path).removesuffix(".py")
        defined = {name for name, _ in sources.definitions(reach.trees[path]) if "." not in name}
        has_answers = any(map(ANSWER_WORDS.search, [stem, *defined])) or defined & owners.names_used
        is_test = path in folder.test_files or stem == "conftest"
        if is_test or has_answers and path not in owners.helpers_of_students:
            paths.append(path)
    return paths


def ini_name(folder: Folder) -> str | None:
    own = (it for it in INI_FILES if it in folder.teachers and INI_FILES[it] in folder.contents[it])
    return next(own, None)


def settings_file(folder: Folder) -> str | None:
    """The file of pytest's settings, if it has any that a run must read."""
    name = ini_name(folder)
    keys = set(re.findall(rb"(?m)^(\w+) *=", folder.contents[name])) if name else set()
    return None if keys <= {b"markers", b"testpaths"} else name


def import_lines(folder: Folder, reach: Reach) -> list[tuple[str, int]]:
    """Where the tests take names from a module, outside any `try`."""
    lines = []
    for path in folder.test_files:
        for node in reach.trees[path].body:
            if isinstance(node, ast.ImportFrom) and node.names[0].name != "*" and not node.level:
                lines.append((path, node.lineno))
    return lines


def is_installed(name: str) -> bool:
    return name in sys.modules or importlib.util.find_spec(name) is not None


def main(folder: Folder) -> dict[str, Any]:
    autograder = gradescope.Autograder(folder)
    if autograder.discovery:
        folder.test_files = discovered(folder, *autograder.discovery)
    reach = Reach(folder, is_installed)
    uses_pytest = not autograder.discovery and needs_pytest(folder, reach)
    if uses_pytest and not folder.setup["is_single"]:
        folder.test_files = collected(folder)
        reach = Reach(folder, is_installed)
    owners = Owners(folder, reach, autograder.student_files)
    folder.test_files = [it for it in folder.test_files if it not in owners.student_files]
    if not folder.test_files:
        raise Refusal("all its files of tests are the students' own")
    reach = Reach(folder, is_installed, owners.student_files)
    for path in reach.used:
        gradescope.check_use(path, reach.trees[path])
    lacking = ["pytest"] * (uses_pytest and not is_installed("pytest")) + owners.lacking
    if "solution" in lacking:
        cause = "which is not there when students are graded; copy what they need to reference.py"
        raise Refusal(f"the tests import from solution/, {cause}")
    if lacking:
        cause = f"these tests need {lacking[0]}, which {sys.executable} does not have"
        raise NotInstalled(f"{cause}; activate a virtual environment that has it")

    code = b"".join(folder.contents[path] for path in sorted(reach.used))
    students = {module_name(root, path) for root in reach.roots for path in owners.student_files}
    ini = settings_file(folder)
    conftests = [folder.contents[it] for it in folder.teachers if it.endswith("conftest.py")]
    return {
        "framework": "pytest" if uses_pytest else "unittest",
        "test_files": folder.test_files,
        "student_files": owners.student_files,
        "solution": list(owners.solution.items()),
        "unused": owners.other_versions(),
        "withheld": withheld(folder, reach, owners),
        "assumed": owners.assumed,
        "needs_real_modules": "doctest" in reach.libraries,
        "warnings": owners.warnings,
        "setup": {
            "roots": reach.roots,
            "libraries": sorted(reach.needed_libraries - students),
            "import_lines": import_lines(folder, reach),
            "ini": ini,
            "has_usual_start": not ini and not any(map(START_HOOKS.search, conftests)),
            "commands": "\n".join(autograder.commands),
            "visibility": autograder.visibility,
            # Gradescope's runner captures each test's output, and some tests read it from there.
            "captures": "gradescope_utils" in reach.libraries or b"stdout.getvalue" in code,
            "seed": hashlib.sha256(code).hexdigest(),
            "seeds_itself": b"seed(" in code,
        },
    }
