"""Importing this plays a few dialogues with a made-up submission, all in one process.

The submission's fork server does so before it forks. The interpreter then has its caches filled and
its code specialized, which each fork would otherwise do again, copying a fifth more pages.
"""

from __future__ import annotations

import os
import sys

from .link import Link
from .submission import Submission

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# CPython specializes a function after about half as many calls.
ROUNDS = 16
SOURCE = b"""
from typing import List
def f(items: List[int], text: str):
    'Any function.'
    return [item + 1.5 for item in sorted(items) if item > 1], text.split(), 1 // len(text)
"""


def rehearse() -> None:
    calls, answers = os.pipe(), os.pipe()
    tests, link = Link(answers[0], calls[1], True), Link(calls[0], answers[1], False)
    submission = Submission(link, "solution.py", SOURCE)

    def ask(verb: str, *values: Any) -> Any:
        tests.codec.forget()
        tests.send_request(verb, values, forget=True)
        submission.answer_one()
        return tests.await_answer(tests.receive_frame(), values)

    ask("load", {"imports_if_used": {"math": "import math"}}, ())
    function = ask("evaluate", "f")
    ask("call", function, (), [1, 2], "a b")
    try:
        ask("call", function, (), [], "")
    except ZeroDivisionError:
        del sys.modules["solution"]
    tests.close()
    link.close()


for _ in range(ROUNDS):
    rehearse()
