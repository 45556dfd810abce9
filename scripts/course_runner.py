#!/usr/bin/env python3
"""Runs the current folder's tests with a framework's own runner, and without any sandbox.

Prints JSON: by each test's name as `judge` spells it without the file, a list of its results. One is
`true` or `false`, or under Gradescope's runner also the score and the visibility.
"""

import argparse
import collections
import importlib
import io
import json
import os
import sys
import unittest
from typing import Any

Results = dict[str, list[Any]]


def name_of(test: Any) -> str:
    method = getattr(test, "_testMethodName", "runTest")
    return str(test.id()) if method == "runTest" else f"{type(test).__name__}::{method}"


def with_pytest(files: list[str]) -> Results:
    outcomes: dict[str, bool] = {}

    class Recorder:
        def pytest_runtest_logreport(self, report: Any) -> None:
            if not report.skipped and not hasattr(report, "wasxfail"):
                is_first_failure = report.failed or report.when == "call"
                if is_first_failure:
                    outcomes[report.nodeid] = outcomes.get(report.nodeid, True) and report.passed

    options = ["-p", "no:cacheprovider", "--continue-on-collection-errors", "--rootdir", "."]
    importlib.import_module("pytest").main([*options, *files], plugins=[Recorder()])
    results = collections.defaultdict(list)
    for node, has_passed in outcomes.items():
        results[node.partition("::")[2]].append(has_passed)
    return results


def with_unittest(start: str = ".", pattern: str = "test*.py") -> Results:
    results = collections.defaultdict(list)

    class Recorder(unittest.TextTestResult):
        def addSuccess(self, test: Any) -> None:
            results[name_of(test)].append(True)

    suite = unittest.defaultTestLoader.discover(start, pattern)
    recorder: Any = Recorder
    ended = unittest.TextTestRunner(resultclass=recorder, buffer=True).run(suite)
    failed = (getattr(test, "test_case", test) for test, _ in ended.failures + ended.errors)
    for test in {id(it): it for it in failed}.values():
        results[name_of(test)].append(False)
    return results


def with_gradescope(start: str = ".", pattern: str = "test*.py") -> Results:
    library = "gradescope_utils.autograder_utils"
    importlib.import_module(f"{library}.files").check_submitted_files.__defaults__ = (os.getcwd(),)
    runner, stream = importlib.import_module(f"{library}.json_test_runner"), io.StringIO()
    runner.JSONTestResult.getDescription = lambda _, test: name_of(test)
    runner.JSONTestRunner(stream=stream).run(unittest.defaultTestLoader.discover(start, pattern))
    results = collections.defaultdict(list)
    for test in json.loads(stream.getvalue())["tests"]:
        shown = test.get("visibility", "visible") == "visible"
        results[test["name"]].append([test["status"] == "passed", test.get("score", 0), shown])
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", choices=["pytest", "unittest", "gradescope"])
    parser.add_argument("where", nargs="*", help="pytest's files, or a folder and a pattern")
    args = parser.parse_args()
    sys.path[0] = os.getcwd()
    with open(os.dup(1), "w") as output:
        os.dup2(2, 1)
        if args.runner == "pytest":
            json.dump(with_pytest(args.where), output)
        else:
            run = with_unittest if args.runner == "unittest" else with_gradescope
            json.dump(run(*args.where), output)


if __name__ == "__main__":
    main()
