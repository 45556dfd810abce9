"""Has unittest load and run the tests."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import itertools
import sys
import unittest
from collections.abc import Iterator
from typing import Any

from .cases import Case, Listener, give_keys
from .folder import Folder, module_name, package_root


def flattened(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def load(folder: Folder, path: str) -> list[Case]:
    name = module_name(package_root(path, folder.teachers), path) or ""
    package, _, own_name = name.rpartition(".")
    parent = importlib.import_module(package) if package else None
    module = sys.modules.get(name)
    # Another test file may have imported it.
    if getattr(module, "__file__", None) != folder.full(path):
        loader = importlib.machinery.SourceFileLoader(name, folder.full(path))
        spec = importlib.util.spec_from_loader(name, loader)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        if parent is not None:
            setattr(parent, own_name, module)
    assert module is not None
    tests = unittest.TestLoader().loadTestsFromModule(module)
    return [case_of(path, test) for test in flattened(tests)]


def case_of(path: str, test: Any) -> Case:
    if type(test).__name__ == "_FailedTest":
        raise test._exception
    # A doctest, or a plain function.
    if test._testMethodName == "runTest" and not test.id().endswith(".runTest"):
        return Case(path, test.id(), None, [], test)
    name = f"{type(test).__name__}::{test._testMethodName}"
    return Case(path, name, getattr(test, test._testMethodName), [type(test)], test)


class Result(unittest.TestResult):
    """Holds the first error since `take` was last called."""

    def __init__(self, captures: bool) -> None:
        super().__init__()
        self.buffer = captures
        # Each test is a suite of its own, which must not end its class and module.
        self._testRunEntered = True
        self.error: BaseException | None = None
        self.printed = ""
        self.has_passed = False

    def addSuccess(self, test: Any) -> None:
        self.has_passed = True

    def addError(self, test: Any, err: Any) -> None:
        if self.error is None and err is not None:
            self.error = err[1]
            self.printed = vars(self)["_stdout_buffer"].getvalue() if self.buffer else ""

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        self.addError(test, err)

    def addSkip(self, test: Any, reason: str) -> None:
        self.error = self.error or unittest.SkipTest(reason)

    def take(self) -> tuple[BaseException | None, str, bool]:
        outcome = (self.error, self.printed, self.has_passed)
        self.error, self.printed, self.has_passed = None, "", False
        return outcome


def run_cases(cases: list[Case], listener: Listener, result: Result) -> None:
    """A failed set-up costs each test that it keeps from running, and a failed tear-down the last."""
    set_up_error: BaseException = RuntimeError("the test did not run")
    for case, following in itertools.zip_longest(cases, cases[1:]):
        suite: Any = unittest.TestSuite([case.item])
        listener.start(case)
        try:
            suite.run(result)
            next_test = following and following.item
            suite._tearDownPreviousClass(next_test, result)
            if type(next_test).__module__ != type(case.item).__module__:
                suite._handleModuleTearDown(result)
            if type(next_test) is not type(case.item):
                forget_class(result, next_test, case.item)
        except BaseException as raised:  # noqa: BLE001
            result.addError(case.item, (None, raised))
            vars(unittest.TestResult)["_restoreStdout"](result)
        error, printed, has_passed = result.take()
        if error is None and not has_passed:
            error = set_up_error
        set_up_error = error or set_up_error
        listener.end(case, error, printed)


def forget_class(result: Result, next_test: Any, test: Any) -> None:
    """Keeps the next suite from tearing the class down again, and from setting its module up again."""
    previous = None
    if type(next_test).__module__ == type(test).__module__:
        previous = type(
            "Ended", (), {"__module__": type(test).__module__, "_classSetupFailed": True}
        )
    vars(result)["_previousTestClass"] = previous


def run(folder: Folder, listener: Listener) -> None:
    # A test file may end in a call of it that nothing guards.
    vars(unittest)["main"] = lambda *arguments, **options: None
    listener.before_import()
    cases = []
    for path in (it for it in folder.test_files if it in folder.teachers):
        try:
            cases += load(folder, path)
        except BaseException as error:  # noqa: BLE001
            listener.cannot_load(path, error)
    give_keys(cases)
    run_cases(listener.choose(cases), listener, Result(folder.setup["captures"]))
