"""A test as either framework has collected it, and who hears of its progress."""

from __future__ import annotations

import collections
import importlib
import subprocess
import sys
from typing import Any

from . import gradescope
from .folder import Folder, NotInstalled


class Case:
    def __init__(self, path: str, name: str, function: Any, classes: list[type], item: Any) -> None:
        self.path = path
        # Within its file, such as `TestStats::test_mean[1-2]`.
        self.name = name
        self.function = function
        # From the innermost outwards.
        self.classes = classes
        # What the framework runs.
        self.item = item
        self.key = ""

    def attribute(self) -> str:
        return self.name.partition("[")[0].rpartition("::")[2]


def give_keys(cases: list[Case]) -> None:
    """A function's cases go by their places, since their names may hold random values."""
    seen: collections.Counter[str] = collections.Counter()
    for case in cases:
        function = f"{case.path}::{case.name.partition('[')[0]}"
        seen[function] += 1
        case.key = f"{function}#{seen[function]}"


class Listener:
    def before_import(self) -> None:
        """The framework is ready, and none of the folder's code has run."""

    def cannot_load(self, path: str, error: BaseException) -> None:
        """The path is that of a test file or a folder, or empty if no test can run."""

    def choose(self, cases: list[Case]) -> list[Case]:
        return []

    def start(self, case: Case) -> None:
        """It comes before any set-up of the test's class or module."""

    def end(self, case: Case, error: BaseException | None, printed: str = "") -> None:
        """`printed` is what the framework has captured."""


def run_framework(folder: Folder, listener: Listener) -> None:
    try:
        framework = importlib.import_module(f"judge_unit.with_{folder.framework}")
        # What the teacher's files take from libraries is never a student's file of that name.
        for library in folder.setup["libraries"]:
            importlib.import_module(library)
    except ImportError as error:
        raise NotInstalled(f"the tests cannot run with {sys.executable}: {error}") from error
    gradescope.look_for_submissions_in(folder.root)
    if folder.setup["commands"]:
        # As in Gradescope's script, the tests run whether or not these succeed.
        subprocess.run(["bash", "-c", folder.setup["commands"]], check=False)
    framework.run(folder, listener)
