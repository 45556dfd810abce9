"""What every way of testing asks of the submission's side."""

from __future__ import annotations

import functools
import marshal
import time

from . import purity
from .evidence import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable

    from .link import Link


# The samples of one problem mostly come one after another.
@functools.lru_cache(16)
def compiled(source: str, name: str) -> tuple[CodeType, bool]:
    """The code, and whether it is pure."""
    code = compile(source, name, "exec", dont_inherit=True)
    return code, purity.is_pure_source(source, code)


class Tests:
    """One way of testing. The tester calls `read`, `load` and `run` for each test."""

    # Whether each test has the submission loaded anew.
    reloads = False
    # The CPU time that all the steps of one test may take together, if it has several.
    total_seconds = 0

    def __init__(self, link: Link, setup: dict[str, Any], log: Callable[..., None]) -> None:
        self.link = link
        self.setup = setup
        self.log = log
        # Whether none of the problem's code that has run can have changed the interpreter.
        self.is_pure = True

    def read(self, given: bytes, answer: bytes, options: list[str]) -> None:
        """Takes in a test, without a word to the submission."""
        raise NotImplementedError

    def load(self) -> None:
        raise NotImplementedError

    def run(self) -> None:
        """Returns if the submission passes."""
        raise NotImplementedError

    def close(self) -> None:
        """Undoes what it has changed in the interpreter."""

    def compiled(self, source: str, name: str) -> CodeType:
        code, is_pure = compiled(source, name)
        self.is_pure &= is_pure
        return code

    def current_input(self) -> str:
        """What the submission was given last, for the evidence."""
        return ""

    def load_submission(self, scope: dict[str, Any], classes: dict[str, type]) -> set[str]:
        """Gives the names that it defines."""
        self.link.codec.forget()
        names = self.link.request("load", scope, tuple(classes), forget=True)
        self.link.codec.share_classes(classes)
        if type(names) is str:
            raise Failure("CE", names[:1000])
        return {name for name in names if type(name) is str}

    def start_calls(self, function: Any, inputs: list[Any]) -> None:
        """The submission will answer for each in turn. Only its side reads `marshal`'s format."""
        self.link.codec.forget()
        start = time.thread_time()
        frame = marshal.dumps(inputs)
        if self.link.count_work is not None:
            self.link.count_work(time.thread_time() - start)
        self.link.send_request("each", (function,), forget=True)
        self.link.send_frame(frame)

    def value_in(self, frame: bytes) -> Any:
        self.link.codec.forget()
        return self.link.await_answer(frame, ())
