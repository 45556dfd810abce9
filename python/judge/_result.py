"""What a call gives back, or raises."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


class JudgeError(Exception):
    """The row was refused, or the child or the server cannot be used. No code can cause it."""


@dataclass(frozen=True)
class Result:
    """The verdict is `JE` if the judge or the problem is at fault, and then says nothing of the code."""

    passed: bool
    verdict: str
    tests_passed: int
    tests_total: int
    message: str

    @classmethod
    def of(cls, report: dict[str, Any], tests_passed: int) -> Result:
        verdict = report["verdict"]
        return cls(verdict == "AC", verdict, tests_passed, report["tests_total"], report["message"])
