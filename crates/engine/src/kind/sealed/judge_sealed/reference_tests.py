"""Tests that are many lists of arguments, on which a reference solution gives the expected values.

The reference runs once, alone, and its record is the test's answer: for each input, its time, the
tolerance, and the very frame in which a submission would send the same value, or a hash of it.
"""

from __future__ import annotations

import hashlib
import json
import marshal
import sys
import time

from .calls import Tests
from .evidence import Broken, shown_call, wrong_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_KEPT_FRAME = 2000
TIME_FACTOR = 4
# The engine hears of a step only if this long has passed, or if its time limit may be its own.
NOTICEABLE_SECONDS = 0.005
RELATIVE_TOLERANCE = 1e-7
FLOAT_TOLERANCE = 1e-6


class ReferenceTests(Tests):
    reloads = True
    total_seconds = 60

    def read(self, given: bytes, answer: bytes, options: list[str]) -> None:
        self.rules: dict[str, Any] = {}
        exec(self.compiled(self.setup["rules"], "<rules>"), self.rules)  # noqa: S102
        self.inputs = json.loads(given)
        if "convert" in self.rules:
            self.inputs = [self.rules["convert"](*arguments) for arguments in self.inputs]
        self.records = marshal.loads(answer) if answer else []
        self.reference: Any = None
        self.at = 0

    def record(self) -> bytes:
        records, tolerance = [], self.setup["tolerance"]
        for at in range(len(self.inputs)):
            value, seconds = self.run_reference(at)
            if not tolerance and is_floats(value):
                tolerance = FLOAT_TOLERANCE
            self.link.codec.forget()
            loans, start = self.link.loans, time.process_time()
            frame = self.link.encode("return", [value])
            # The submission has to pack the same value.
            seconds += time.process_time() - start
            # These two are not equal to themselves.
            if self.link.loans > loans or b"NaN" in frame:
                frame = b""
            records.append((seconds, tolerance, fingerprint(frame)))
        return marshal.dumps(records)

    def run_reference(self, at: int) -> tuple[Any, float]:
        try:
            if self.reference is None:
                space: dict[str, Any] = {}
                exec(self.compiled(self.setup["reference"], "<reference>"), space)  # noqa: S102
                self.reference = space[self.setup["function"]]
            arguments = marshal.loads(marshal.dumps(self.inputs[at]))
            start = time.process_time()
            return self.reference(*arguments), time.process_time() - start
        except Exception as error:  # noqa: BLE001
            call = shown_call(self.setup["function"], self.inputs[at])
            raise Broken(f"the problem's reference fails on {call}: {error!r}") from None

    def load(self) -> None:
        self.load_submission({}, {})
        self.function = self.link.request("evaluate", self.setup["function"])

    def run(self) -> None:
        link, is_called, due = self.link, False, 0.0
        for self.at, (seconds, tolerance, known) in enumerate(self.records):  # noqa: B020
            now = time.monotonic()
            if now >= due or seconds > NOTICEABLE_SECONDS:
                self.log("step", seconds * TIME_FACTOR)
                due = 0 if seconds > NOTICEABLE_SECONDS else now + NOTICEABLE_SECONDS
            if not is_called:
                self.start_calls(self.function, self.inputs[self.at :])
                is_called = True
            frame = link.receive_frame()
            if known and (frame == known or fingerprint(frame) == known):
                continue
            loans = link.loans
            value = self.value_in(frame)
            is_called = link.loans == loans
            self.check(value, tolerance, known)

    def check(self, value: Any, tolerance: float, known: bytes) -> None:
        if known.startswith(b"["):
            expected = self.value_in(known)
        else:
            expected = self.run_reference(self.at)[0]
        accepts = self.rules.get("accepts")
        try:
            is_right = accepts and accepts(value, expected, self.inputs[self.at], tolerance)
            if is_right is None:
                is_right = value == expected or (tolerance and is_close(value, expected, tolerance))
            if is_right:
                return
        except Exception:  # noqa: BLE001, S110
            pass
        raise wrong_value(value, expected)

    def current_input(self) -> str:
        return shown_call(self.setup["function"], self.inputs[self.at]) if self.inputs else ""


def fingerprint(frame: bytes) -> bytes:
    return frame if len(frame) <= MAX_KEPT_FRAME else b"#" + hashlib.sha256(frame).digest()


def is_floats(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return bool(value) and all(isinstance(item, float) for item in value)
    return isinstance(value, float) or (is_array(value) and value.dtype.kind == "f")


def is_array(value: Any) -> bool:
    return "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].ndarray)


def is_close(value: Any, expected: Any, tolerance: float) -> bool:
    return type(value) is type(expected) and all_close(value, expected, tolerance)


def all_close(value: Any, expected: Any, tolerance: float) -> bool:
    """As NumPy's `allclose`, but for shapes, which must be the same."""
    if isinstance(expected, (list, tuple)) or is_array(expected):
        if not (isinstance(value, (list, tuple)) or is_array(value)) or len(value) != len(expected):
            return False
        return all(all_close(own, right, tolerance) for own, right in zip(value, expected))
    if value == expected:
        return True
    allowed = tolerance + RELATIVE_TOLERANCE * abs(expected)
    return bool(abs(value - expected) <= allowed < float("inf"))
