"""Runs in the submission's sandbox: loads its file when asked, and answers calls.

Nothing here is trusted. A submission that changes it can only send other values.
"""

from __future__ import annotations

import io
import marshal
import os
import random
import sys
import types

from .link import STREAMS, Link, Lost
from .names import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_FRAMES_SHOWN = 10


class Submission:
    def __init__(self, link: Link, path: str, source: bytes) -> None:
        self.link = link
        self.path = path
        self.source = source
        self.space: dict[str, Any] = {}
        self.in_scope: dict[str, Any] = {}
        self.loop: Any = None
        link.describe = self.describe
        link.operations.update(load=self.load, evaluate=self.evaluate, function=self.function)
        link.operations.update(each=self.call_with_each, seed=random.seed, streams=use_streams)
        link.operations["await"] = self.finish

    def answer_one(self) -> None:
        verb, values = self.link.decode(self.link.receive_frame())
        if verb == "each":
            self.call_with_each(*values)
        else:
            self.link.serve(verb, values)

    def load(self, scope: dict[str, Any], classes: tuple[str, ...]) -> str | tuple[str, ...]:
        """Gives the names that the submission defines, or else why it does not compile."""
        if "recursion_limit" in scope:
            sys.setrecursionlimit(scope["recursion_limit"])
        if "digit_limit" in scope and hasattr(sys, "set_int_max_str_digits"):
            sys.set_int_max_str_digits(scope["digit_limit"])
        try:
            code = compile(self.source.decode("utf-8-sig"), self.path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return f"{type(error).__name__}: {error}"
        module = sys.modules["solution"] = types.ModuleType("solution")
        self.space = vars(module)
        self.space["__file__"] = os.path.abspath(self.path)
        exec(scope.get("imports", ""), self.space)  # noqa: S102
        if scope.get("imports_if_used"):
            for name in names_in(code) & scope["imports_if_used"].keys():
                self.import_if_installed(scope["imports_if_used"][name])
        self.in_scope = dict(self.space)
        exec(code, self.space)  # noqa: S102
        self.link.codec.share_classes({name: self.own_class(name) for name in classes})
        return tuple(name for name in self.space if type(name) is str)

    def import_if_installed(self, statement: str) -> None:
        try:
            exec(statement, self.space)  # noqa: S102
        except ImportError:
            # The submission may use the name for something of its own.
            return

    def own_class(self, name: str) -> type:
        own = self.space.get(name)
        return own if isinstance(own, type) else type(name, (), {})

    def evaluate(self, expression: str) -> Any:
        if expression in self.space:
            return self.space[expression]
        return eval(expression, self.space)

    def function(self, name: str) -> Any:
        """The method of `Solution`, or else the function."""
        if hasattr(self.space.get("Solution"), name):
            return getattr(self.space["Solution"](), name)
        if self.space.get(name) is self.in_scope.get(name):
            raise NameError(f"the solution does not define {name}")
        return self.space[name]

    def finish(self, coroutine: Any) -> Any:
        if self.loop is None:
            self.loop = __import__("asyncio").new_event_loop()
        return self.loop.run_until_complete(coroutine)

    def call_with_each(self, function: Any) -> None:
        """Answers once for each list of arguments in the next frame, which spares round trips.

        It stops after an error, and after a value with a handle, about which the tests may ask.
        """
        link = self.link
        for arguments in marshal.loads(link.receive_frame()):
            link.codec.forget()
            loans = link.loans
            try:
                body = link.encode("return", [function(*arguments)])
            except BaseException as error:  # noqa: BLE001
                link.send_frame(link.encode_error(error))
                return
            link.send_frame(body)
            if link.loans > loans:
                return

    def describe(self, error: BaseException) -> tuple[str, str]:
        frames, step = [], error.__traceback__
        while step is not None:
            if step.tb_frame.f_code.co_filename == self.path:
                frames.append((step.tb_lineno, step.tb_frame.f_code.co_name))
            step = step.tb_next
        lines = self.source.splitlines()
        shown = []
        for number, function in frames[-MAX_FRAMES_SHOWN:]:
            text = b"".join(lines[number - 1 : number]).strip()[:200].decode(errors="replace")
            shown.append(f'  File "{self.path}", line {number}, in {function}\n    {text}\n')
        return (f"line {frames[-1][0]}" if frames else ""), "".join(shown)


class TestsStream(io.TextIOBase):
    """A standard stream that the test has replaced."""

    def __init__(self, **methods: Any) -> None:
        vars(self).update(methods)


def use_streams(*streams: tuple[Any, ...] | None) -> None:
    """For each standard stream, the methods of the test's own, or `None` for the usual one."""
    for (name, names), methods in zip(STREAMS.items(), streams):
        usual = getattr(sys, f"__{name}__")
        setattr(sys, name, usual if methods is None else TestsStream(**dict(zip(names, methods))))


def main() -> None:
    link = Link.over_standard_streams(is_tester=False)
    path = sys.argv.pop()
    with open(path, "rb", 0) as file:
        submission = Submission(link, path, file.read())
    try:
        while True:
            submission.answer_one()
    except Lost:
        os._exit(0)
