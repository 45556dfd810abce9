"""What a Gradescope autograder says outside its tests: `run_autograder` and the runner's options."""

from __future__ import annotations

import ast
import re
import shlex
import sys

from .folder import Folder, Refusal

SCRIPT = "run_autograder"
SUBMISSION, SOURCE = "/autograder/submission/", "/autograder/source"
LIBRARY = "gradescope_utils.autograder_utils"
UNDERSTOOD = {
    "decorators": {
        *("weight", "number", "visibility", "hide_errors"),
        *("tags", "leaderboard", "partial_credit"),
    },
    "files": {"check_submitted_files", "SUBMISSION_BASE"},
    "json_test_runner": {"JSONTestRunner"},
}
# These only shape the text of results.json.
HARMLESS_OPTIONS = {"stream", "descriptions", "verbosity", "stdout_visibility", "failure_prefix"}
STARTS_RUNNER = re.compile(r"python[\d.]* +(?:-\w +)*(?:\./)?([\w/]+\.py)( *>.*)?")
BUILDS = re.compile(r"(make|gcc|g\+\+|cc|clang|clang\+\+|javac|chmod|mkdir|bash|sh|echo|\./\S+)\b")


class Autograder:
    def __init__(self, folder: Folder) -> None:
        self.student_files: list[str] = []
        # What the script does between copying the submission and starting the tests.
        self.commands: list[str] = []
        self.runner = "run_tests.py"
        # That of the tests which state none.
        self.visibility = "visible"
        # Where and by which pattern the runner looks for tests.
        self.discovery: tuple[str, str] | None = None
        for line in folder.contents.get(SCRIPT, b"").decode(errors="replace").splitlines():
            self.read_command(line.strip())
        if b"JSONTestRunner" in folder.contents.get(self.runner, b""):
            for node in ast.walk(ast.parse(folder.contents[self.runner], self.runner)):
                if isinstance(node, ast.Call):
                    self.read_call(node)

    def read_command(self, line: str) -> None:
        if not line or line.startswith(("#", "set ")) or line.rstrip("/") == f"cd {SOURCE}":
            return
        if runner := STARTS_RUNNER.fullmatch(line):
            self.runner = runner[1]
        elif line.startswith("cp ") and SUBMISSION in line:
            self.read_copy(line)
        elif BUILDS.match(line) and "/autograder" not in line:
            self.commands.append(line)
        else:
            raise Refusal(f"{SCRIPT} has a line that is not understood: `{line}`")

    def read_copy(self, line: str) -> None:
        *sources, target = [it for it in shlex.split(line, comments=True)[1:] if it[:1] != "-"]
        is_understood = target.startswith(SOURCE) or not target.startswith("/")
        if not is_understood or not all(it.startswith(SUBMISSION) for it in sources):
            raise Refusal(f"{SCRIPT} has a line that is not understood: `{line}`")
        target = target.removeprefix(SOURCE).strip("/").removeprefix("./")
        # A pattern says nothing of which files the tests need.
        for name in (it.rpartition("/")[2] for it in sources if "*" not in it):
            if "." not in name.strip("."):
                continue
            is_file = "." in target.rpartition("/")[2].strip(".")
            self.student_files.append(target if is_file else f"{target}/{name}".lstrip("./"))

    def read_call(self, call: ast.Call) -> None:
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        options = {it.arg: getattr(it.value, "value", it) for it in call.keywords}
        if name == "discover":
            options.update(zip(["start_dir", "pattern"], map(ast.unparse, call.args)))
            start, pattern = options.get("start_dir", "."), options.get("pattern", "test*.py")
            self.discovery = (str(start).strip("'"), str(pattern).strip("'"))
        elif name == "JSONTestRunner":
            for option, value in options.items():
                if option == "visibility" and isinstance(value, str):
                    self.visibility = value
                elif option not in HARMLESS_OPTIONS and (option, value) not in [
                    ("buffer", True),
                    ("buffer", False),
                    ("failfast", False),
                ]:
                    cause = f"JSONTestRunner's `{option}` may change the marks, and is not run"
                    raise Refusal(f"{self.runner}: {cause}; remove it")


def check_use(path: str, tree: ast.Module) -> None:
    """Refuses what would work only on Gradescope's own machines."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(f"{LIBRARY}."):
            known = UNDERSTOOD.get((node.module or "").rpartition(".")[2], set())
            for name in (it.name for it in node.names if it.name not in {*known, "*"}):
                raise Refusal(f"{path}:{node.lineno}: gradescope-utils' {name} is not understood")
        elif isinstance(node, ast.Constant) and str(node.value).startswith("/autograder/"):
            if str(node.value).startswith("/autograder/results"):
                continue
            cause = f"there is no {node.value!s} here; use a path within the assignment's folder"
            raise Refusal(f"{path}:{node.lineno}: {cause}")


def look_for_submissions_in(root: str) -> None:
    if "gradescope_utils" in sys.modules:
        files = __import__(f"{LIBRARY}.files", fromlist=["*"])
        vars(files)["SUBMISSION_BASE"] = root
        files.check_submitted_files.__defaults__ = (root,)
