"""Lists or runs a teacher's pytest or unittest file, which lies beside this one.

A call of `list_tests` or `run_tests` is appended. `engine/src/kind/unit.rs` describes what a run
reads and reports.
"""

from __future__ import annotations

import sys

# Students' files must not stand in for what is imported before theirs.
FOLDER = sys.path.pop(0)

import ast
import builtins
import collections
import importlib
import importlib.machinery
import importlib.util
import inspect
import itertools
import json
import math
import os
import time
import traceback
import types
import unittest
from collections.abc import Callable, Iterator
from typing import Any


class TestFile:
    def __init__(self, name: str) -> None:
        self.path = os.path.join(FOLDER, name)
        self.tree = parse(self.path)
        self.imports = imports_of(self.tree)
        self.uses_pytest = "pytest" in self.imports or "unittest" not in self.imports
        self.uses_pytest |= any(map(is_only_for_pytest, self.tree.body))

    def pytest(self, plugin: object, *more: str) -> None:
        options = ["-c", os.devnull, "--rootdir", FOLDER, "--confcutdir", FOLDER, "-s", "-qq"]
        options += ["--tb=no", "-p", "no:cacheprovider", "-p", "no:randomly", "-W", "ignore"]
        importlib.import_module("pytest").main([*options, *more, self.path], plugins=[plugin])

    def unittest_cases(self) -> list[Any]:
        name = os.path.basename(self.path).rpartition(".")[0]
        loader = importlib.machinery.SourceFileLoader(name, self.path)
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = self.path
        loader.exec_module(module)
        cases = flattened(unittest.TestLoader().loadTestsFromModule(module))
        return list({name_of(case): case for case in cases}.values())


def parse(path: str) -> ast.Module:
    with open(path, "rb") as file:
        return ast.parse(file.read(), path)


def imports_of(tree: ast.Module) -> list[str]:
    names: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return list(dict.fromkeys(name.partition(".")[0] for name in names))


def is_only_for_pytest(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") and not node.bases
    return isinstance(node, ast.FunctionDef) and node.name.startswith("test")


def flattened(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def name_of(case: Any) -> str:
    return f"{type(case).__name__}::{case.id().rpartition('.')[2]}"


def numbered(items: list[Any]) -> list[tuple[str, Any]]:
    """A case goes by the rank of its name, as both names and their order may differ between runs."""
    seen: collections.Counter[str] = collections.Counter()
    keys = {}
    for name in sorted(item.nodeid for item in items):
        function = name.partition("::")[2].partition("[")[0]
        seen[function] += 1
        keys[name] = f"{function}#{seen[function]}"
    return [(keys[item.nodeid], item) for item in items]


def describe(error: BaseException) -> tuple[str, str, str]:
    """The event, one line, and the traceback through the teacher's and the student's files."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [it for it in frames if it.filename.startswith(FOLDER) and it.filename != __file__]
    last = "".join(traceback.format_exception_only(type(error), error))
    detail = "".join(traceback.format_list(own[-8:])) + last
    kind, text = type(error).__name__, str(error).strip().partition("\n")[0]
    place = f"{os.path.basename(own[-1].filename)}:{own[-1].lineno}: " if own else ""
    if kind in ("Skipped", "SkipTest", "XFailed"):
        event, line = "fail", "it was skipped, which is no pass"
    elif isinstance(error, AssertionError) or kind == "Failed":
        event, line = "fail", text or (own and own[-1].line) or "an assertion failed"
    else:
        event, line = "error", f"{kind}: {text}".rstrip(": ")
    return event, (place + line).replace(FOLDER + "/", ""), detail.replace(FOLDER + "/", "")


def cause_of(call: Any) -> BaseException:
    """pytest wraps what an import raised."""
    error: BaseException = call.excinfo.value
    return error.__cause__ or error if type(error).__name__ == "CollectError" else error


class Stub:
    """Stands for anything of a student's while the tests are listed."""

    def __getattr__(self, name: str) -> Stub:
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        named = Stub()
        vars(named)["__name__"] = name
        return named

    def __call__(self, *arguments: object, **named: object) -> Stub:
        return Stub()

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()


class NotDefined(BaseException):
    """No test that expects an `Exception` may pass by it."""


class Missing:
    """Stands for what the tests import and the student has not written."""

    def __init__(self, name: str) -> None:
        self._error = NotDefined(f"the code under test has no {name}")

    def __call__(self, *arguments: object, **named: object) -> Any:
        raise self._error

    def __getattr__(self, name: str) -> Any:
        is_probe = name.startswith("_") or name == "pytestmark"
        raise AttributeError(name) if is_probe else self._error

    __mro_entries__ = __call__


def missing_in(function: Any) -> NotDefined | None:
    function = inspect.unwrap(function)
    codes = [function.__code__] if hasattr(function, "__code__") else []
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        for name in code.co_names:
            if type(value := function.__globals__.get(name)) is Missing:
                return value._error
    return None


class StudentModules:
    """Finds these among the student's files alone, or makes stubs of them."""

    def __init__(self, names: list[str], stubs: bool) -> None:
        self.names, self.stubs = names, stubs
        for name in names:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        sys.path.insert(0, FOLDER)

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if self.stubs and name.partition(".")[0] in self.names:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if name not in self.names:
            return None
        if found := importlib.machinery.PathFinder.find_spec(name, [FOLDER]):
            return found
        raise ModuleNotFoundError(f"{name}.py was not handed in, and no such library is installed")

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module).update(__getattr__=Stub().__getattr__, __all__=[])


def heading_lines(file: TestFile) -> dict[str, list[int]]:
    """For each function and class, the lines from the comments above it to its `def`."""
    with open(file.path, "rb") as source:
        lines, found = source.read().splitlines(), {}

    def visit(parent: ast.AST, prefix: str) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                first = min(it.lineno for it in (node, *node.decorator_list))
                while first > 1 and lines[first - 2].lstrip().startswith(b"#"):
                    first -= 1
                found[prefix + node.name] = list(range(first, node.lineno + 1))
                visit(node, f"{prefix}{node.name}.")
            else:
                visit(node, prefix)

    visit(file.tree, "")
    return found


class Listing:
    def __init__(self, file: TestFile) -> None:
        self.headings = heading_lines(file)
        self.tests: list[dict[str, object]] = []
        self.error = self.refusal = ""

    def add(self, key: str, name: str, holders: list[Any], item: Any = None) -> None:
        """The holders of marks go from the test's function outwards."""
        words = [f"points={it.__weight__}" for it in holders if hasattr(it, "__weight__")]
        if any(getattr(it, "__visibility__", "visible") != "visible" for it in holders):
            words.append("hidden")
        signs = ["__unittest_skip__", "__unittest_expecting_failure__"]
        is_left_out = any(getattr(it, sign, False) for it in holders for sign in signs)
        if item:
            for mark in item.iter_markers():
                if mark.name in ("points", "point", "weight", "hidden"):
                    values = [*mark.args, *mark.kwargs.values()]
                    words.append("=".join([mark.name, *map(str, values)]))
            rules = sys.modules["_pytest.skipping"]
            is_left_out |= bool(rules.evaluate_skip_marks(item) or rules.evaluate_xfail_marks(item))
        case = next((it for it in holders[1:] if issubclass(it, unittest.TestCase)), None)
        is_async = inspect.iscoroutinefunction(holders[0])
        if case and not issubclass(case, unittest.IsolatedAsyncioTestCase) and is_async:
            self.refusal = f"{name} is async, and would not run in a plain TestCase"
        if inspect.isgeneratorfunction(holders[0]):
            self.refusal = f"{name} has a yield, and would not run"
        places = [getattr(inspect.unwrap(it), "__qualname__", "") for it in holders]
        lines = [line for place in places for line in self.headings.get(place, [])]
        self.tests.append(
            {"key": key, "name": name, "marks": words, "lines": lines, "left_out": is_left_out}
        )

    def pytest_collection_finish(self, session: Any) -> None:
        for key, item in numbered(session.items):
            around = [getattr(node, "obj", None) for node in reversed(item.listchain()[:-1])]
            holders = [getattr(item, "function", None), *filter(inspect.isclass, around)]
            self.add(key, item.nodeid.partition("::")[2], holders, item)

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.error = describe(excinfo.value)[1]

    def pytest_exception_interact(self, call: Any) -> None:
        self.error = describe(cause_of(call))[1]


def is_installed(name: str) -> bool:
    return name in sys.modules or importlib.util.find_spec(name) is not None


def list_tests(name: str, subject: str, stated: list[str], beside: list[str]) -> None:
    """Prints the tests as JSON.

    The file is named after the module `subject`. The modules `stated` are the students', and so are
    those that it imports and that lie `beside` it, as the teacher's own solution.
    """
    report = open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(2, 1)
    file = TestFile(name)
    teachers = [it for it in sorted(os.listdir(FOLDER)) if it.endswith(".py")]
    teachers.remove(os.path.basename(__file__))
    imports = [it for own in teachers for it in imports_of(parse(os.path.join(FOLDER, own)))]
    modules = [it for it in dict.fromkeys(imports) if f"{it}.py" not in teachers]
    modules = [it for it in modules if it in beside or it != "pytest" and not is_installed(it)]
    modules = list(dict.fromkeys(stated + modules))
    if not modules and subject in file.imports:
        modules = [subject]
    is_in_doubt = not modules or subject in file.imports and subject not in modules
    listing = Listing(file)
    lacks_pytest = file.uses_pytest and not is_installed("pytest")
    try:
        if file.uses_pytest and not lacks_pytest:
            importlib.import_module("pytest")
            StudentModules(modules or [subject], stubs=True)
            file.pytest(listing, "--collect-only")
        elif not lacks_pytest:
            StudentModules(modules or [subject], stubs=True)
            for case in file.unittest_cases():
                function = getattr(case, case.id().rpartition(".")[2], None)
                listing.add(name_of(case), name_of(case), [function, type(case)])
    except BaseException as error:  # noqa: BLE001
        listing.error = describe(error)[1]
    found: dict[str, object] = {"tests": listing.tests, "error": listing.error, "modules": modules}
    found.update(refusal=listing.refusal, is_in_doubt=is_in_doubt)
    found.update(lacks=sys.executable if lacks_pytest else "")
    json.dump(found, report)
    report.close()
    os._exit(0)


def guard(owners: list[Any]) -> Callable[[], str]:
    """Gives a function that names a function of theirs which has been replaced since."""
    # Tests replace these for good, to feed a program and to read what it prints.
    free = ("input", "print", "open", "exit", "quit")
    known = [
        (owner, name, value)
        for owner in owners
        for name, value in vars(owner).items()
        if callable(value) and name not in free
    ]

    def replaced() -> str:
        for owner, name, value in known:
            if owner.__dict__.get(name) is not value:
                return f"{owner.__name__}.{name}"
        return ""

    return replaced


def forgive_missing_names(file: TestFile, modules: list[str]) -> Callable[[], None]:
    """Lets `from stats import mean, median` go on without `median`, which costs only its own tests.

    Call the result once the file is imported.
    """
    usual = builtins.__import__
    lines = [node.lineno for node in file.tree.body if isinstance(node, ast.ImportFrom)]

    def lenient(name: str, *arguments: Any, **named: Any) -> Any:
        module, caller = usual(name, *arguments, **named), sys._getframe(1)
        is_teachers = caller.f_code.co_filename == file.path and caller.f_lineno in lines
        if not is_teachers or name.partition(".")[0] not in modules or "*" in (arguments[2] or "*"):
            return module
        found = {it: getattr(module, it, Missing(it)) for it in arguments[2]}
        return types.SimpleNamespace(**found)

    def finish() -> None:
        if builtins.__import__ is lenient:
            builtins.__import__ = usual

    builtins.__import__ = lenient
    return finish


def reporter() -> tuple[dict[str, str], Callable[[str, str, str, str], None]]:
    """The index of each test to run, by its key, and the one function that knows the secret."""
    secret, *orders = sys.stdin.buffer.read().decode().split("\n")[:-1]
    report, pid, write, clock = os.dup(1), os.getpid(), os.write, time.process_time
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    since = [0.0]

    def say(index: str, event: str, message: str, detail: str) -> None:
        spent = clock() - since[0]
        since[0] += 0 if event == "start" else spent
        fields = [secret, index, event, f"{spent * 1000:.0f}", message.replace("\t", " "), detail]
        line = "\t".join(field[:5000] for field in fields).replace("\n", "\x1f")
        # A fork of the student's may find its way back here.
        if os.getpid() == pid:
            write(report, f"\n{line}\n".encode(errors="replace"))

    return {key: index for index, key in (order.split("\t", 1) for order in orders)}, say


class Run(unittest.TestResult):
    """Listens to pytest as a plug-in, and to unittest as its result."""

    def __init__(self) -> None:
        super().__init__()
        self.wanted, self.say = reporter()
        self.replaced: Callable[[], str] = str
        self.after_import: Callable[[], object] = str
        self.keys: dict[str, str] = {}
        self.last_key = ""
        self.missing: dict[str, NotDefined | None] = {}
        self.has_started, self.has_passed, self.printed_from = False, False, 0
        self.error: BaseException | None = None

    def start(self, key: str) -> None:
        self.has_passed, self.error, self.printed_from = False, None, self.printed_so_far()
        self.has_started = True
        self.after_import()
        if key in self.wanted:
            self.say(self.wanted[key], "start", "", "")

    def end(self, key: str) -> None:
        outcome = ("pass", "", "")
        self.after_import()
        self.error = self.missing.get(key) or self.error
        if name := self.replaced():
            outcome = ("fail", f"the code under test replaced {name}", "")
        elif self.error or not self.has_passed:
            event, message, detail = describe(self.error or RuntimeError("the test did not run"))
            size = min(self.printed_so_far() - self.printed_from, 1000)
            if size > 0:
                printed = os.pread(2, size, self.printed_from).decode(errors="replace")
                detail += f"\nIt printed:\n{printed}"
            outcome = (event, message, detail)
        if key in self.wanted:
            self.say(self.wanted.pop(key), *outcome)

    def printed_so_far(self) -> int:
        try:
            sys.stdout.flush()
            return os.fstat(2).st_size
        except (OSError, ValueError, AttributeError):
            return 0

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        self.keys = {item.nodeid: key for key, item in numbered(items) if key in self.wanted}
        items[:] = [item for item in items if item.nodeid in self.keys]
        for item in items:
            self.missing[self.keys[item.nodeid]] = missing_in(getattr(item, "function", None))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.start(self.keys[nodeid])

    def pytest_runtest_makereport(self, call: Any) -> None:
        self.error = self.error or (call.excinfo and call.excinfo.value)
        self.has_passed |= call.when == "call"

    def pytest_exception_interact(self, call: Any) -> None:
        self.error = self.error or cause_of(call)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed:
            self.error = self.error or AssertionError(str(report.longrepr))

    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.error = excinfo.value

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.error = self.error or excinfo.value

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.end(self.keys[nodeid])

    def startTest(self, test: Any) -> None:
        self.start(name_of(test))

    def stopTest(self, test: Any) -> None:
        # The last test of a class ends after the class's tear-down, as under pytest.
        if name_of(test) != self.last_key:
            self.end(name_of(test))

    def addSuccess(self, test: Any) -> None:
        self.has_passed = True

    def addError(self, test: Any, err: Any) -> None:
        self.error = self.error or err[1]

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        self.error = self.error or (err and err[1])

    def addSkip(self, test: Any, reason: str) -> None:
        self.error = self.error or unittest.SkipTest(reason)

    def unittest(self, file: TestFile) -> None:
        cases = [case for case in file.unittest_cases() if name_of(case) in self.wanted]
        for case in cases:
            self.missing[name_of(case)] = missing_in(getattr(case, case.id().rpartition(".")[2]))
        # A class at a time, so that what its set-up does costs only its own tests.
        for _, group in itertools.groupby(cases, type):
            own = {name_of(case): case for case in group}
            self.start(next(iter(own)))
            self._previousTestClass, self.last_key = None, list(own)[-1]
            try:
                unittest.TestSuite(own.values()).run(self)
            except NotDefined as error:
                self.error = error
            for key in reversed(own):
                self.end(key)
                self.has_passed = False


def run_tests(name: str, modules: list[str]) -> None:
    run, file = Run(), TestFile(name)
    owners = [builtins, math, unittest.TestCase, unittest.TestSuite, Run, sys.modules[__name__]]
    try:
        # What the teacher's file takes from libraries is never the student's file of that name.
        for library in ["pytest"] * file.uses_pytest + file.imports:
            if library == "pytest" or library not in modules and is_installed(library):
                importlib.import_module(library)
    except ImportError as error:
        run.say("0", "broken", f"the tests cannot run with {sys.executable}: {error}", "")
        os._exit(0)
    if file.uses_pytest:
        pytest = sys.modules["pytest"]
        owners += [pytest, pytest.Function, type(pytest.approx(1)), type(pytest.approx([1]))]
        owners += [sys.modules[f"_pytest.{part}"] for part in ("runner", "python")]
    run.replaced, run.after_import = guard(owners), forgive_missing_names(file, modules)

    class AfterPlugins:
        """pytest looks for plug-ins on the path, so the student's folder goes there later."""

        def pytest_load_initial_conftests(self) -> None:
            StudentModules(modules, stubs=False)

        def pytest_configure(self, config: Any) -> None:
            config.pluginmanager.register(run)

    try:
        if file.uses_pytest:
            file.pytest(AfterPlugins())
        else:
            StudentModules(modules, stubs=False)
            run.unittest(file)
    except BaseException as error:  # noqa: BLE001
        run.error = error
    # Where a test ended the run, the judge starts another for the rest.
    if not run.has_started:
        run.has_passed = False
        for key in list(run.wanted):
            run.end(key)
    os._exit(0)
