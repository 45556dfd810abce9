"""Tests that are code, and were written to share a module with the submission.

A name in them means, in this order: what they define, what the problem asks the submission for,
the prompt's own, a built-in, a module of the standard library, and what else the submission has.
"""

from __future__ import annotations

import ast
import builtins
import sys
import types

from . import problem_code
from .calls import Tests
from .evidence import Broken, Failure, raised, shown
from .names import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TEST_FILE = "<test>"
MODULE = "tests"
STANDARD_MODULES = getattr(sys, "stdlib_module_names", {"sys", "math", "re", "collections"})


class CodeTests(Tests):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        module = sys.modules[MODULE] = types.ModuleType(MODULE)
        self.space = vars(module)
        self.entry_point = self.setup.get("entry_point", "")
        self.asked_for: set[str] = set()
        self.submitted: set[str] = set()
        self.used: set[str] = set()
        self.line = 0
        try:
            self.run_problems_own_code()
        except Exception as error:  # noqa: BLE001
            raise Broken(f"the problem's prompt cannot run: {error!r}") from None
        self.classes = {
            name: value
            for name, value in self.space.items()
            if isinstance(value, type) and value.__module__ == MODULE and value.__name__ == name
        }

    def run_problems_own_code(self) -> None:
        prompt = problem_code.whole_statements(self.setup.get("prompt", ""))
        reference = problem_code.whole_statements(self.setup.get("reference", ""))
        self.asked_for = problem_code.defined_names(reference)
        self.asked_for |= problem_code.defined_names(list(filter(problem_code.is_stub, prompt)))
        if self.entry_point:
            self.asked_for.update(compile(self.entry_point, "entry_point", "eval").co_names[:1])
        own = [it for it in prompt if not problem_code.defined_names([it]) & self.asked_for]
        self.execute(own)
        self.reference_imports = [it for it in reference if isinstance(it, problem_code.IMPORTS)]

    def execute(self, statements: list[ast.stmt]) -> None:
        if statements:
            code = compile(ast.Module(statements, []), "<prompt>", "exec", dont_inherit=True)
            exec(code, self.space)  # noqa: S102
            self.used |= names_in(code) & self.asked_for

    def read(self, given: bytes, answer: bytes, options: list[str]) -> None:
        self.source = given.decode("utf-8", "surrogatepass")
        self.before = self.setup.get("before", "")
        try:
            self.code = compile(self.source, TEST_FILE, "exec", dont_inherit=True)
            self.first = compile(self.before, "<setup>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            raise Broken(f"the problem's test does not compile: {error}") from None
        self.used |= names_in(self.code) | names_in(self.first)
        for statement in self.reference_imports:
            if any((it.asname or it.name) in self.used for it in statement.names):
                self.execute([statement])

    def load(self) -> None:
        imports = problem_code.top_level_imports(f"{self.before}\n{self.source}")
        self.submitted = self.load_submission({"imports_if_used": imports}, self.classes)
        self.has_run_first = False

    def run(self) -> None:
        try:
            self.bind_names()
            if not self.has_run_first:
                exec(self.first, self.space)  # noqa: S102
                self.has_run_first = True
            self.link.last_call = ()
            exec(self.code, self.space)  # noqa: S102
            if self.entry_point:
                self.space["check"](self.link.request("evaluate", self.entry_point))
        except BaseException as error:  # noqa: BLE001
            raise self.failure_of(error) from None

    def bind_names(self) -> None:
        for name in sorted(self.used - self.space.keys()):
            if name in self.asked_for:
                if name in self.submitted:
                    self.space[name] = self.link.request("evaluate", name)
            elif name not in self.submitted or hasattr(builtins, name) or name.startswith("__"):
                continue
            elif name in STANDARD_MODULES and f"{name}." in self.source + self.before:
                self.import_module(name)
            else:
                self.space[name] = self.link.request("evaluate", name)

    def import_module(self, name: str) -> None:
        try:
            self.space[name] = __import__(name)
        except ImportError:
            return

    def failure_of(self, error: BaseException) -> BaseException:
        self.line, step = 0, error.__traceback__
        while step is not None:
            if step.tb_frame.f_code.co_filename == TEST_FILE:
                self.line = step.tb_lineno
            step = step.tb_next
        is_own = "remote_text" not in vars(error)
        if is_own and isinstance(error, ModuleNotFoundError) and self.link.loss is None:
            return Broken(f"the problem's test cannot run: {error}")
        failure = raised(error, self.current_input())
        if not is_own:
            return failure
        output = "".join(map(shown, self.link.last_call))
        if not isinstance(error, AssertionError):
            # The test could not use the value, as when it subtracts from `None`.
            return Failure("WA" if output else "RTE", failure.message, output=output)
        remark = failure.evidence["stderr"].removeprefix("AssertionError")
        return Failure("WA", f"failed at {self.current_input()[:200]}{remark}", output=output)

    def current_input(self) -> str:
        lines = self.source.replace("\r\n", "\n").split("\n")
        return "".join(lines[self.line - 1 : self.line]).strip()[:1000] if self.line else ""
