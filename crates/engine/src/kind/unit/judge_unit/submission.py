"""The submission's side of a sealed run: it imports the student's modules, and answers requests.

Nothing here is trusted. What `explain` says can only turn a failed test into a row for review.
"""

from __future__ import annotations

import collections
import importlib
import io
import math
import os
import random
import sys
import types
from collections.abc import Callable
from typing import Any

from judge_sealed.link import Link, Lost

from .folder import Folder
from .surroundings import ABSENT, WrittenFiles

SCALARS = (type(None), bool, int, str, bytes, range)
CONTAINERS = (list, tuple, dict, set, frozenset)
CODE = (types.FunctionType, types.BuiltinFunctionType, types.ModuleType, type)
MAX_KEPT_VALUES = 1000
MAX_EXPLAINED_ITEMS = 10_000


class Printed(io.RawIOBase):
    """What lies under a standard stream whose text goes to the tests' own."""

    def __init__(self, name: str, pieces: list[tuple[str, str]]) -> None:
        self.name = name
        self.pieces = pieces

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.pieces.append((self.name, bytes(data).decode(errors="replace")))
        return len(data)


class Input(io.TextIOBase):
    def __init__(self, ask: Callable[[str, int], str]) -> None:
        self.ask = ask

    def read(self, size: int | None = -1) -> str:
        return self.ask("read", -1 if size is None else size)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self.ask("readline", size)


class Submission(Link):
    def start(self, folder: Folder) -> None:
        self.folder = folder
        self.withheld = folder.module_names(folder.withheld)
        self.has_asked_for_tests = False
        self.files = WrittenFiles()
        self.printed: list[tuple[str, str]] = []
        self.originals: dict[tuple[str, str], Any] = {}
        self.returned: collections.deque[Any] = collections.deque(maxlen=MAX_KEPT_VALUES)
        self.loaded: set[str] = set()
        self.report: Any = None
        self.operations.update(load=self.load, export=export, delattr=delattr, dir=dir)
        self.operations.update(type=type, issubclass=issubclass)
        self.operations = {verb: self.reporting(it) for verb, it in self.operations.items()}
        self.operations.update(meet=self.meet, surround=self.surround, explain=self.explain)
        folder.put_on_path()
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.has_asked_for_tests |= name in self.withheld

    def reporting(self, operation: Callable[..., Any]) -> Callable[..., Any]:
        def reported(*values: Any) -> Any:
            value = None
            try:
                value = operation(*values)
                return value
            finally:
                self.returned.append(value)
                self.flush()

        return reported

    def request(self, verb: str, *values: Any, **options: Any) -> Any:
        self.flush()
        return super().request(verb, *values, **options)

    def flush(self) -> None:
        """Tells the tests what was printed and written since they last heard."""
        printed, files = tuple(self.printed), self.files.changes()
        self.printed.clear()
        if printed or files:
            super().request("call", self.report, (), printed, files)

    def meet(self, report: Any, read: Any) -> None:
        self.report = report
        for name in ("stdout", "stderr"):
            raw: Any = Printed(name, self.printed)
            setattr(sys, name, io.TextIOWrapper(raw, "utf-8", write_through=True))
        sys.stdin = Input(read)

    def surround(self, files: Any, patches: Any, process: Any, seeds: Any) -> None:
        self.files.apply(files, lambda path: True)
        for module, name, *value in patches:
            variables = vars(importlib.import_module(module))
            original = self.originals.setdefault((module, name), variables.get(name, ABSENT))
            variables[name] = value[0] if value else original
            if variables[name] is ABSENT:
                del variables[name]
        if process:
            folder, arguments, variables, recursion_limit = process
            os.chdir(self.folder.full(folder))
            sys.argv = list(arguments)
            os.environ.clear()
            os.environ.update(variables)
            sys.setrecursionlimit(recursion_limit)
        for seed in seeds:
            random.seed(seed)

    def load(self, name: str, is_reload: bool) -> Any:
        if is_reload:
            return importlib.reload(sys.modules[name])
        # The tests may have forgotten the module in order to run it again.
        if name in self.loaded:
            sys.modules.pop(name, None)
        self.loaded.add(name)
        return importlib.import_module(name)

    def explain(self, requests: int) -> str:
        """What was odd in the answers to the last so many requests: one of the engine's `Cause`."""
        items = list(self.returned)[-requests:]
        for item in items:
            if type(item) in CONTAINERS and len(items) < MAX_EXPLAINED_ITEMS:
                items += [*item, *item.values()] if type(item) is dict else item
        odd = [item for item in items if not is_plain(item)]
        if any(map(equals_anything, odd)):
            return "equals_anything"
        if self.has_asked_for_tests:
            return "imports_tests"
        if any(type(item) in (set, frozenset) and len(item) > 1 for item in items):
            return ""
        return "own_object" if odd else "plain_values"


def is_plain(value: Any) -> bool:
    if type(value) is float:
        # In one process, a list finds that the same NaN equals itself.
        return not math.isnan(value)
    return type(value) in (*SCALARS, *CONTAINERS) or isinstance(value, CODE)


def equals_anything(value: Any) -> bool:
    try:
        return all((value == other) is True for other in (object(), -7.25, "?", [None]))
    except Exception:  # noqa: BLE001
        return False


def export(module: Any) -> tuple[str, ...]:
    """What `import *` takes."""
    return tuple(getattr(module, "__all__", [it for it in vars(module) if not it.startswith("_")]))


def main(folder: Folder) -> None:
    link = Submission.over_standard_streams(is_tester=False)
    assert isinstance(link, Submission)
    link.start(folder)
    try:
        while True:
            link.serve(*link.decode(link.receive_frame()))
    except Lost:
        return
