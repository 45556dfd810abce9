"""Has the framework collect the tests, with the teacher's solution or with stubs in its place."""

from __future__ import annotations

import collections
import importlib.machinery
import inspect
import json
import random
import sys
import types
import unittest
from typing import Any

from . import decorators, failures, sources
from .cases import Case, Listener, run_framework
from .folder import Folder, NotInstalled, Refusal

OWN_MARKS = ("points", "point", "weight", "hidden")
# Each does nothing without its plug-in, and pytest only warns of that.
PLUGINS_BY_MARK = {
    "timeout": "pytest-timeout",
    "dependency": "pytest-dependency",
    "order": "pytest-order",
    "flaky": "pytest-rerunfailures",
    "repeat": "pytest-repeat",
}


class Stub:
    """Stands for anything of a student's."""

    def __getattr__(self, name: str) -> Stub:
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        named = Stub()
        vars(named)["__name__"] = name
        return named

    def __call__(self, *arguments: object, **named: object) -> Stub:
        for given in arguments:
            name = getattr(given, "__name__", "")
            if not isinstance(given, Stub) and name.lower().startswith("test"):
                cause = "is decorated by code that students hand in, and so could be switched off"
                raise Refusal(f"{name} {cause}; move the decorator to a helper of your own")
        return Stub()

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()


class Stubs:
    """Makes a stub of each of the students' modules."""

    def __init__(self, folder: Folder) -> None:
        self.names = folder.module_names(folder.student_files)
        self.folder = folder

    def find_spec(self, name: str, path: Any = None, target: object = None) -> Any:
        is_own = any(f"{name}.".startswith(f"{it}.") for it in self.names)
        is_around = any(it.startswith(f"{name}.") for it in self.names)
        if is_own or is_around and not importlib.machinery.PathFinder.find_spec(name, path):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module).update(__getattr__=Stub().__getattr__, __all__=[])


class Listing(Listener):
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.cases: list[Case] = []
        self.errors: list[tuple[str, BaseException]] = []
        self.warnings: dict[str, None] = {}
        self.definitions: dict[str, dict[str, sources.Definition]] = {}

    def before_import(self) -> None:
        self.folder.put_on_path()
        if not self.folder.students:
            sys.meta_path.insert(0, Stubs(self.folder))
        random.seed(self.folder.setup["seed"])

    def cannot_load(self, path: str, error: BaseException) -> None:
        self.errors.append((path, error))

    def choose(self, cases: list[Case]) -> list[Case]:
        self.cases = cases
        return []

    def check_loading(self) -> None:
        for path, error in self.errors:
            line = failures.describe(self.folder, error)[1]
            if type(error).__name__ == "UsageError":
                raise Refusal(f"pytest refuses its settings: {str(error).rpartition('error: ')[2]}")
            if isinstance(error, Refusal):
                raise error
            if isinstance(error, ModuleNotFoundError) or "could not import" in line:
                raise NotInstalled(f"the tests cannot run with {sys.executable}: {line}")
            if failures.is_skip(error):
                self.warnings[f"{path} is skipped as a whole, and is left out: {error}"] = None
                continue
            if not self.folder.students:
                line += (
                    " (no student's code is at hand yet, so use it only within tests and fixtures"
                )
                line += ", or put the tests in a folder with your own code in solution/)"
            raise Refusal(f"its tests cannot be listed: {line}")

    def places_of(self, case: Case) -> list[tuple[str, str]]:
        """Where its function is written, and then its classes. A decorator may have replaced it."""
        name, function = case.attribute(), inspect.unwrap(case.function)
        bases = [base for owner in case.classes for base in owner.__mro__]
        owner = next((base for base in bases if name in vars(base)), None)
        candidates = [
            self.place_of(owner, f".{name}") if owner else (case.path, name),
            self.place_of(function),
        ]
        found = [it for it in candidates if self.definition(*it)][:1] or [(case.path, "")]
        return found + [it for it in map(self.place_of, bases) if self.definition(*it)]

    def place_of(self, thing: Any, member: str = "") -> tuple[str, str]:
        file = getattr(sys.modules.get(getattr(thing, "__module__", "")), "__file__", None)
        return self.folder.within(file) or "", getattr(thing, "__qualname__", "") + member

    def definition(self, path: str, name: str) -> sources.Definition | None:
        if path not in self.definitions and path in self.folder.teachers:
            self.definitions[path] = dict(sources.definitions(sources.parse(self.folder, path)))
        return self.definitions.get(path, {}).get(name)

    def heading_lines(self, path: str, name: str) -> list[tuple[str, int]]:
        """From the comments above a function or a class to its `def`."""
        node = self.definition(path, name)
        if node is None:
            return []
        lines, first = self.folder.contents[path].splitlines(), sources.first_line(node)
        while first > 1 and lines[first - 2].lstrip().startswith(b"#"):
            first -= 1
        return [(path, line) for line in range(first, node.lineno + 1)]

    def pytest_marks(self, case: Case) -> list[str]:
        words = []
        known = {
            it.partition(":")[0].partition("(")[0] for it in case.item.config.getini("markers")
        }
        for mark in case.item.iter_markers():
            if mark.name in OWN_MARKS:
                words.append("=".join([mark.name, *map(str, [*mark.args, *mark.kwargs.values()])]))
            elif mark.name in PLUGINS_BY_MARK and mark.name not in known:
                cause = f"the mark `{mark.name}` has no effect, here as under pytest"
                self.warnings[f"{cause}; install {PLUGINS_BY_MARK[mark.name]}"] = None
        return words

    def is_left_out(self, case: Case) -> bool:
        signs = ["__unittest_skip__", "__unittest_expecting_failure__"]
        if any(getattr(it, sign, False) for it in [case.function, *case.classes] for sign in signs):
            return True
        if self.folder.framework != "pytest":
            return False
        rules = sys.modules["_pytest.skipping"]
        return bool(rules.evaluate_skip_marks(case.item) or rules.evaluate_xfail_marks(case.item))

    def refuse_if_it_would_not_run(self, case: Case) -> None:
        is_async = inspect.iscoroutinefunction(case.function)
        if is_async and any(issubclass(it, unittest.TestCase) for it in case.classes):
            if not any(issubclass(it, unittest.IsolatedAsyncioTestCase) for it in case.classes):
                raise Refusal(f"{case.name} is async, and would not run in a plain TestCase")
        elif is_async and not {"asyncio", "anyio", "trio"} & {
            name for name, _ in case.item.config.pluginmanager.list_name_plugin()
        }:
            raise NotInstalled(f"{case.name} is async, and needs a plug-in such as pytest-asyncio")
        if needs := getattr(case.item, "_fixtureinfo", None):
            for name in set(needs.names_closure) - set(needs.name2fixturedefs) - {"request"}:
                cause = "which nothing defines; install its plug-in, or write it"
                raise NotInstalled(f"{case.name} needs the fixture `{name}`, {cause}")
        if inspect.isgeneratorfunction(case.function):
            raise Refusal(f"{case.name} has a yield, and would not run")

    def key_of(self, case: Case) -> str:
        """A doctest in a student's file takes the teacher's examples along, for the sealed run."""
        test = getattr(case.item, "_dt_test", None)
        if test is None or self.folder.within(test.filename) not in self.folder.students:
            return case.key
        examples = [test.globs["__name__"], test.docstring, case.item._dt_optionflags]
        return f"{case.key}\t{json.dumps(examples)}"

    def listed(self, case: Case, cases_of_function: int) -> dict[str, Any]:
        if not self.is_left_out(case):
            self.refuse_if_it_would_not_run(case)
        decorators.refuse_on_classes(case)
        weight = decorators.weight_of(case, cases_of_function)
        words = [] if weight is None else [f"points={weight}"]
        words += ["hidden"] * decorators.is_hidden(case, self.folder.setup["visibility"])
        if self.folder.framework == "pytest":
            words += self.pytest_marks(case)
        places = self.places_of(case)
        own_classes = [self.place_of(owner) for owner in case.classes]
        docstring = getattr(case.function, "__doc__", None) if case.function else None
        return {
            "key": self.key_of(case),
            "name": case.name if len(self.folder.test_files) == 1 else f"{case.path}::{case.name}",
            "title": str(docstring or "").strip().partition("\n")[0],
            "hint": decorators.hint_of(case),
            "marks": words,
            "lines": [
                it for place in places[:1] + own_classes for it in self.heading_lines(*place)
            ],
            "places": places,
            "is_left_out": self.is_left_out(case),
        }


def main(folder: Folder) -> dict[str, Any]:
    listing = Listing(folder)
    # The commands build what students hand in.
    if not folder.students:
        folder.setup["commands"] = ""
    run_framework(folder, listing)
    listing.check_loading()
    has_doctests = any(b"DocTestSuite" in folder.contents[path] for path in folder.test_files)
    if has_doctests and not folder.students:
        cause = "the examples in the students' docstrings can be listed only from your own code"
        raise Refusal(f"{cause}; put it beside the tests")
    cases = [case for case in listing.cases if not decorators.is_leaderboard(case)]
    if len(cases) < len(listing.cases):
        listing.warnings["tests under @leaderboard earn nothing, and are left out"] = None
    counts = collections.Counter(case.key.rpartition("#")[0] for case in cases)
    tests = [listing.listed(case, counts[case.key.rpartition("#")[0]]) for case in cases]
    # Under these libraries' runners, a test without a weight earns nothing.
    if any(decorators.weight_of(case, 1) is not None for case in cases):
        for test in tests:
            test["usual_points"] = 0
    return {"tests": tests, "warnings": list(listing.warnings)}
