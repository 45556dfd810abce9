"""How a test fails, and how values are shown when it does."""

from __future__ import annotations

import reprlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Failure(BaseException):
    """A test's verdict, where it is not AC."""

    def __init__(self, verdict: str, message: str, **evidence: str) -> None:
        super().__init__(message)
        self.verdict = verdict
        self.message = message
        self.evidence = evidence


class Broken(BaseException):
    """The problem's own code cannot run, whatever the submission."""


class Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 20
        self.maxstring = self.maxother = self.maxlong = 120

    def repr_int(self, x: int, level: int) -> str:
        bits = x.bit_length()
        return f"<an integer of {bits} bits>" if bits > 4000 else super().repr_int(x, level)

    def repr_Handle(self, x: Any, level: int) -> str:
        return f"<a {x._judge_kind[:60]} object, which is not plain data>"


BRIEF = Brief()


def shown(value: Any) -> str:
    try:
        return BRIEF.repr(value)[:1000]
    except Exception:  # noqa: BLE001
        return f"<a {type(value).__name__}>"


def shown_call(name: str, arguments: Any) -> str:
    return f"{name}({', '.join(map(shown, arguments))})"


def wrong_value(value: Any, expected: Any) -> Failure:
    found, wanted = shown(value), shown(expected)
    message = f"expected `{wanted[:100]}`, but it returned `{found[:100]}`"
    return Failure("WA", message, expected=wanted, output=found)


def raised(error: BaseException, place: str = "") -> Failure:
    """The failure that an exception is, whichever side raised it."""
    remote = vars(error)
    try:
        text = remote["remote_text"] if "remote_text" in remote else str(error)
    except Exception:  # noqa: BLE001
        text = ""
    line = f"{type(error).__name__}: {text[:1000]}".rstrip(": ")
    place = remote.get("remote_place") or place
    trace = remote.get("remote_trace", "")[:4000]
    return Failure("RTE", line + (place and f", at {place[:200]}"), stderr=trace + line)
