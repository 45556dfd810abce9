"""Decides which of an assignment's files students hand in. All the others are the teacher's."""

from __future__ import annotations

import ast
import os
import re

from . import sources
from .folder import Folder, Refusal, module_name
from .reach import Reach

# Tests import these so often that an absent one is surely no student's module.
LIBRARIES = """bs4 cv2 django flake8 flask freezegun gradescope_utils hypothesis jmu_pytest_utils
    matplotlib mock nbformat networkx nose numpy pandas parameterized PIL pycodestyle pygame pylint
    pytest requests scipy seaborn six sklearn subprocess32 sympy tensorflow timeout_decorator torch
    yaml"""
HELPER_WORDS = re.compile(
    r"(^|[_/])(helper|util|reference|ref|oracle|solution|expected|answer|grader|grading|check"
    r"|checker|fixture|test|testing|conftest|support|common)s?([_/.\d]|$)"
)
HOW_TO_SAY = "put your own in solution/, or list them as `student_files` in tests.yaml"


def subject_of(test_file: str) -> str:
    return re.sub(r"^tests?_|_tests?$", "", os.path.basename(test_file).removesuffix(".py"))


class Owners:
    def __init__(self, folder: Folder, reach: Reach, copied: list[str]) -> None:
        """`copied` is what Gradescope's script takes from a submission."""
        self.folder = folder
        self.reach = reach
        self.warnings: list[str] = []
        # Those of the students' files that may as well be libraries which are not installed.
        self.assumed: list[str] = []
        stated = [self.path_of(name) for name in folder.setup["modules"]]
        stated += folder.student_files + copied + self.listed_in_tests()
        # By its path in the solution's folder, where each of its files lies beside the tests.
        self.solution = {path: self.place_of(path, stated) for path in reach.solution_paths()}
        written = [path for own, path in self.solution.items() if self.is_written(own, path)]
        is_settled = bool(self.solution or folder.student_files or copied)
        if is_settled:
            self.student_files = stated or written
            self.solution = {
                own: path
                for own, path in self.solution.items()
                if path in stated + written or path not in folder.teachers
            }
        else:
            self.student_files = stated + self.guess(stated)
        self.student_files = list(dict.fromkeys(self.student_files))
        self.lacking = self.absent_libraries(is_settled)
        if not self.student_files and not self.lacking:
            raise Refusal(f"it is not clear which files students hand in; {HOW_TO_SAY}")
        self.names_used = self.names_taken_from_students()
        self.helpers_of_students = self.imported_by_students()

    def path_of(self, module: str) -> str:
        return (self.reach.locate(module) or [module.replace(".", "/") + ".py"])[-1]

    def listed_in_tests(self) -> list[str]:
        """jmu_pytest_utils reads a test file's `SUBMISSION_FILES`, or else its `FILENAME`."""
        paths = []
        for path in self.folder.test_files if "jmu_pytest_utils" in self.reach.libraries else []:
            assigned = [it for it in self.reach.trees[path].body if isinstance(it, ast.Assign)]
            for node in assigned:
                if ast.unparse(node.targets[0]) in ("SUBMISSION_FILES", "FILENAME"):
                    names = sources.strings(node.value)
                    paths += [os.path.normpath(f"{os.path.dirname(path)}/./{it}") for it in names]
        return [path.lstrip("/") for path in paths if not path.startswith("..")]

    def place_of(self, path: str, stated: list[str]) -> str:
        """A solution's file may lie outside the package in which the tests expect it."""
        known = [*stated, *self.reach.direct, *self.reach.absent, *self.folder.teachers]
        if path in known:
            return path
        return next((it for it in known if it.endswith(f"/{path}")), path)

    def is_written(self, own: str, path: str) -> bool:
        """A solution may be a whole copy of the project, with tests, helpers and a README."""
        if path in self.folder.test_files or path.lower().endswith((".md", ".pdf")):
            return False
        if path not in self.folder.teachers:
            return True
        is_subject = self.is_subject(path)
        return is_subject or self.folder.contents[path] != self.folder.contents[f"solution/{own}"]

    def is_subject(self, path: str) -> bool:
        name = os.path.basename(path.removesuffix("/__init__.py")).removesuffix(".py")
        return name in map(subject_of, self.folder.test_files)

    def is_library(self, path: str) -> bool:
        name = path.removesuffix(".py").partition("/")[0]
        wanted = self.folder.contents.get("requirements.txt", b"").decode(errors="replace")
        listed = re.findall(r"(?m)^[\w-]+", wanted.lower().replace("-", "_"))
        is_known = name in LIBRARIES.split() or name.startswith("pytest_") or name in listed
        return is_known and not self.is_subject(path)

    def is_helper(self, path: str) -> bool:
        if path in self.folder.setup["helpers"] or path in self.folder.test_files:
            return True
        return not self.is_subject(path) and bool(HELPER_WORDS.search(path) or self.decorates(path))

    def decorates(self, path: str) -> bool:
        """Whether a test takes a decorator from the module, or from its package."""
        top = path.removesuffix(".py").partition("/")[0]
        for tree in (self.reach.trees[it] for it in self.folder.test_files):
            names = {top}
            for node, _ in sources.imports(tree):
                if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == top:
                    names.update(alias.asname or alias.name for alias in node.names)
            used = (it for _, node in sources.definitions(tree) for it in node.decorator_list)
            if any(re.split(r"\W", ast.unparse(it))[0] in names for it in used):
                return True
        return False

    def guess(self, stated: list[str]) -> list[str]:
        """Where there is neither a solution nor a list."""
        reach, is_single = self.reach, self.folder.setup["is_single"]
        present = [it for it in reach.direct if not self.is_helper(it)]
        present = [it for it in present if self.is_subject(it) or not it.endswith("/__init__.py")]
        absent = [it for it, use in reach.absent.items() if use != "named"]
        absent = [it for it in absent if not self.is_library(it)]
        sure = [it for it in present if self.is_subject(it) or it.startswith("src/")]
        sure += [it for it in present if sources.is_stub(reach.trees[it])]
        if not absent and not sure:
            absent = [it for it, use in reach.absent.items() if use == "named"]
        # Beside a single file lies the teacher's whole solution, if any of it does.
        found = absent + (present if not absent and (is_single or not sure) else sure)
        self.assumed = [it for it in absent if not self.is_subject(it) and it not in stated]
        subjects = {subject_of(path) for path in self.folder.test_files}
        libraries = [f"{name}.py" for name in sorted(subjects & reach.libraries)]
        if (found and libraries or is_single and not found) and not stated:
            self.warnings.append(
                "if the tests import a module of the students' that has a library's name, say so "
                "in a comment `judge: module=NAME`, or the library is tested in its place"
            )
        if is_single and not stated and not found:
            libraries = [f"{name}.py" for name in subjects]
        found = list(dict.fromkeys(found or libraries))
        if is_single and len(found) > 1:
            self.warnings.append(
                f"students must hand in {', '.join(found)}; install any that is a library, and name "
                "a helper of yours in a comment `judge: file=NAME.py`"
            )
        elif not is_single and found:
            names = ", ".join(found)
            self.warnings.append(f"students are taken to hand in {names}; to be sure, {HOW_TO_SAY}")
        return found

    def is_students(self, path: str) -> bool:
        """Or a module within one of their packages, or a package around one of their modules."""
        places = [root + path.removesuffix(".py") for root in self.reach.roots]
        owns = [it.removesuffix(".py") for it in [*self.student_files, *self.solution.values()]]
        return any(
            f"{a}/".startswith(f"{b}/") or b.startswith(f"{a}/") for a in places for b in owns
        )

    def absent_libraries(self, is_settled: bool) -> list[str]:
        absent = [it for it, use in self.reach.absent.items() if use == "needed"]
        absent = [it for it in absent if is_settled or self.is_library(it)]
        lacking = (it for it in absent if not self.is_students(it))
        return [it.removesuffix(".py").partition("/")[0] for it in lacking]

    def other_versions(self) -> list[str]:
        """Sample solutions, which a submission could run in its own place."""
        names = {os.path.basename(path) for path in self.student_files} - {"__init__.py"}
        unused = []
        for path in self.folder.teachers:
            name = os.path.basename(path)
            # Such as `stats.py.bak`, `stats_solution.py` and `solution2.py`.
            is_version = any(f"{name}.".startswith(f"{it}.") for it in names)
            is_version |= "solution" in name and name.endswith(".py")
            if is_version and path not in self.reach.used and path not in self.student_files:
                unused.append(path)
        return unused

    def names_taken_from_students(self) -> set[str]:
        modules = {module_name(root, it) for root in self.reach.roots for it in self.student_files}
        names: set[str] = set()
        for path in self.folder.test_files:
            for node in ast.walk(self.reach.trees[path]):
                if isinstance(node, ast.ImportFrom) and node.module in modules:
                    names.update(alias.name for alias in node.names)
                elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in modules:
                    names.add(node.attr)
        return names

    def imported_by_students(self) -> set[str]:
        """The teacher's modules that the solution or the starter code imports."""
        paths = [*self.student_files, *(f"solution/{own}" for own in self.solution)]
        found: set[str] = set()
        for path in paths:
            for node, _ in sources.imports(self.reach.trees.get(path, ast.Module([], []))):
                for name, parts in self.reach.modules_of(path.removeprefix("solution/"), node):
                    new = set(self.reach.locate(name, parts)) - found
                    found |= new
                    paths += new
        return found
