"""Runs in the problem's sandbox, and holds one dialogue with a submission after another.

`kind/sealed/tester.rs` describes what comes on stdin, `order.rs` the file of tests, and `log.rs` the
log. With `record` as its first argument it runs alone, and prints the reference's record of each test,
after its length in eight bytes.
"""

from __future__ import annotations

import _socket
import json
import os
import resource
import sys
import time

from . import kinds
from .code_tests import CodeTests
from .evidence import Broken, Failure, raised
from .link import Link, silence_standard_streams
from .reference_tests import NOTICEABLE_SECONDS, ReferenceTests
from .value_tests import ValueTests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, Callable

    from .calls import Tests

WAYS: dict[str, type[Tests]] = {
    "code": CodeTests,
    "values": ValueTests,
    "reference": ReferenceTests,
}


# The sandbox polls a process that waits, so a tester without work soon ends.
IDLE_SECONDS = 2
# A tester takes no more work when it is this old or has been this large, far from any of its limits.
MAX_AGE_SECONDS = 600
MAX_MEMORY_KIB = 128 << 10


class Tester:
    def __init__(self, order: BinaryIO, link: Link, log_file: int) -> None:
        self.order = order
        self.log_file = log_file
        self.link = link
        self.has_left_no_trace = False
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
        with open(self.link.output, "wb") as output:
            while self.read_test(tests):
                record = tests.record()
                output.write(len(record).to_bytes(8, "little") + record)

    def run(self) -> None:
        tests = self.read_setup()
        self.run_tests(tests)
        tests.close()
        kinds.NAMED_TUPLES.clear()
        # Through an object that it was lent, the submission may have changed more than the tests.
        was_plain = not self.link.lent and self.link.loss is None and "numpy" not in sys.modules
        self.has_left_no_trace = tests.is_pure and was_plain

    def run_tests(self, tests: Tests) -> None:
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

    def logging_errors(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Broken as error:
            self.log("broken", str(error)[:1000])
        except Exception as error:  # noqa: BLE001
            self.log("crashed", repr(error)[:1000])


def next_dialogue(engine: _socket.socket) -> list[int]:
    """Its descriptors, or none if the tester is to end."""
    room = _socket.CMSG_SPACE(16)
    try:
        core, attached, _, _ = engine.recvmsg(8, room)
    except _socket.timeout:
        # From now on the engine cannot send, so nothing is lost.
        engine.shutdown(_socket.SHUT_RD)
        core, attached, _, _ = engine.recvmsg(8, room)
    if core.strip() and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [int(core)])
    return [number for _, _, data in attached for number in memoryview(data).cast("i")]


def serve() -> None:
    engine, start = _socket.socket(fileno=os.dup(0)), time.monotonic()
    silence_standard_streams()
    while descriptors := next_dialogue(engine):
        order_file, answers, calls, log_file = descriptors
        with open(order_file, "rb") as order:
            tester = Tester(order, Link(answers, calls, is_tester=True), log_file)
            tester.logging_errors(tester.run)
        is_small = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < MAX_MEMORY_KIB
        is_young = time.monotonic() - start < MAX_AGE_SECONDS
        if not (tester.has_left_no_trace and is_small and is_young):
            return
        engine.send(b".")
        tester.link.close()
        os.close(log_file)
        engine.settimeout(IDLE_SECONDS)


def record(path: str) -> None:
    log_file = os.dup(2)
    with open(path, "rb") as order:
        # A record holds frames as the submission's side writes them.
        tester = Tester(order, Link.over_standard_streams(is_tester=False), log_file)
        tester.logging_errors(tester.record)


def main() -> None:
    if sys.argv[1] == "record":
        record(sys.argv[2])
    else:
        serve()
    os._exit(0)
