"""Runs in the problem's sandbox, with the submission at the other end of stdin and stdout.

`kind/sealed/order.rs` describes the file that it is given, and `log.rs` what it writes to stderr.
With `record` as its first argument it runs alone, and prints the reference's answer to one test.
"""

from __future__ import annotations

import json
import os
import sys

from .code_tests import CodeTests
from .evidence import Broken, Failure, raised
from .link import Link
from .reference_tests import NOTICEABLE_SECONDS, ReferenceTests
from .value_tests import ValueTests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from .calls import Tests

WAYS: dict[str, type[Tests]] = {
    "code": CodeTests,
    "values": ValueTests,
    "reference": ReferenceTests,
}


class Tester:
    def __init__(self, order: BinaryIO, is_recording: bool) -> None:
        self.order = order
        self.log_file = os.dup(2)
        # A record holds frames as the submission's side writes them.
        self.link = Link.over_standard_streams(is_tester=not is_recording)
        self.link.count_work = self.count_work
        self.is_loaded = False
        self.unlogged_work = 0.0

    def log(self, event: str, content: Any = None) -> None:
        line = json.dumps({event: content}, ensure_ascii=False) + "\n"
        os.write(self.log_file, line.encode("utf-8", "replace"))

    def count_work(self, seconds: float) -> None:
        self.unlogged_work += seconds
        if self.unlogged_work > NOTICEABLE_SECONDS:
            self.log("work", self.unlogged_work)
            self.unlogged_work = 0.0

    def part(self) -> bytes:
        return self.order.read(int.from_bytes(self.order.read(8), "little"))

    def read_setup(self) -> Tests:
        setup = json.loads(self.part())
        return WAYS[setup["way"]](self.link, setup, self.log)

    def read_test(self, tests: Tests) -> dict[str, Any] | None:
        head = self.part()
        if not head:
            return None
        test: dict[str, Any] = json.loads(head)
        tests.read(self.part(), self.part(), test["options"])
        return test

    def record(self) -> None:
        tests = self.read_setup()
        assert isinstance(tests, ReferenceTests)
        self.read_test(tests)
        with open(self.link.output, "wb") as output:
            output.write(tests.record())

    def run(self) -> None:
        tests = self.read_setup()
        while test := self.read_test(tests):
            self.log("start", {"test": test["index"], "total_seconds": tests.total_seconds})
            failure = self.failure_in(tests)
            if self.link.loss is not None:
                self.log("lost", {"cause": self.link.loss, "input": tests.current_input()})
                return
            if failure is None:
                self.log("result", {"verdict": "AC"})
                continue
            result = {"verdict": failure.verdict, "message": failure.message, **failure.evidence}
            self.log("result", {**result, "input": tests.current_input()})
            # The submission may still be answering a series of calls.
            if test["is_last_if_failed"] or tests.reloads or not self.is_loaded:
                return

    def failure_in(self, tests: Tests) -> Failure | None:
        try:
            if tests.reloads or not self.is_loaded:
                tests.load()
                self.is_loaded = True
                self.log("loaded")
            tests.run()
        except Failure as failure:
            return failure
        except Broken:
            raise
        except BaseException as error:  # noqa: BLE001
            return raised(error)
        return None


def main() -> None:
    is_recording = sys.argv[1] == "record"
    with open(sys.argv[2], "rb") as order:
        tester = Tester(order, is_recording)
        try:
            tester.record() if is_recording else tester.run()
        except Broken as error:
            tester.log("broken", str(error)[:1000])
        except Exception as error:  # noqa: BLE001
            tester.log("crashed", repr(error)[:1000])
    os._exit(0)
