"""Tests that are code, and were written to share a module with the submission.

A name in them means, in this order: what they define, what the problem asks the submission for,
the prompt's own, a built-in, a well-known module or a name in one, and what else the submission has.
"""

from __future__ import annotations

import ast
import builtins
import os
import random
import sys
import types

from . import problem_code, purity
from .calls import Tests
from .evidence import Broken, Failure, raised, shown
from .names import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TEST_FILE = "<test>"
MODULE = "tests"
SEED = random.seed
# A call of a function that gives one of these runs none of its code, which this attribute holds.
NOT_RUN: dict[type, str] = {
    types.GeneratorType: "gi_code",
    types.CoroutineType: "cr_code",
    types.AsyncGeneratorType: "ag_code",
}


class CodeTests(Tests):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        module = sys.modules[MODULE] = types.ModuleType(MODULE)
        self.space = vars(module)
        self.space["__file__"] = os.path.abspath("test.py")
        self.link.share_streams()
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
        if "assertions" in self.setup:
            self.asked_for |= self.asked_by_assertions()
        own = [it for it in prompt if not problem_code.defined_names([it]) & self.asked_for]
        self.execute(own)
        # An import may have brought something else of the same name.
        for name in self.asked_for:
            self.space.pop(name, None)
        self.stub_methods = problem_code.stub_methods(own)
        self.reference = reference

    def asked_by_assertions(self) -> set[str]:
        """The function of a row with no reference, if it is named like a well-known one."""
        sources = [self.setup.get("before", ""), *self.setup["assertions"]]
        statements = [it for source in sources for it in problem_code.whole_statements(source)]
        unknown, known = problem_code.candidates(statements)
        if unknown:
            return set()
        asked = {name for name in known if not hasattr(builtins, name)} or known
        if len(asked) != 1:
            raise Broken("the problem's tests do not tell which function they test; add its `code`")
        return asked

    def execute(self, statements: list[ast.stmt]) -> None:
        if statements:
            self.is_pure = self.is_pure and purity.is_pure(statements)
            code = compile(ast.Module(statements, []), "<prompt>", "exec", dont_inherit=True)
            exec(code, self.space)  # noqa: S102
            self.used |= names_in(code) & self.asked_for

    def run_apart(self, statements: list[ast.stmt]) -> dict[str, Any]:
        """The names that they define."""
        self.is_pure = self.is_pure and purity.is_pure(statements)
        space: dict[str, Any] = {"__name__": "reference"}
        code = compile(ast.Module(statements, []), "<reference>", "exec", dont_inherit=True)
        exec(code, space)  # noqa: S102
        return space

    def read(self, given: bytes, answer: bytes, options: list[str]) -> None:
        self.source = given.decode("utf-8", "surrogatepass")
        self.before = self.setup.get("before", "")
        try:
            self.code = self.compiled(self.source, TEST_FILE)
            self.first = self.compiled(self.before, "<setup>")
        except (SyntaxError, ValueError) as error:
            raise Broken(f"the problem's test does not compile: {error}") from None
        self.used |= names_in(self.code) | names_in(self.first)
        self.import_as_reference_does()
        self.helpers = self.comparing_helpers()

    def import_as_reference_does(self) -> None:
        wanted = self.used - self.asked_for
        for statement in self.reference:
            if isinstance(statement, ast.Assign):
                wanted -= problem_code.names_used(statement, ast.Store)
        for statement in self.reference:
            if not isinstance(statement, problem_code.IMPORTS):
                continue
            names = {(it.asname or it.name).split(".")[0] for it in statement.names}
            if "*" in names:
                names = wanted - vars(builtins).keys()
            if names & wanted:
                try:
                    found = self.run_apart([statement])
                except ImportError as error:
                    if statement.names[0].name == "*":
                        continue
                    raise Broken(f"the problem's test cannot run: {error}") from None
                self.space.update({name: found[name] for name in names & wanted & found.keys()})

    def comparing_helpers(self) -> dict[str, Any]:
        """The reference's own copies of the functions with which this test may compare."""
        functions = {it.name for it in self.reference if isinstance(it, ast.FunctionDef)}
        if len(functions & self.used) < 2:
            return {}
        names = problem_code.comparing_helpers(ast.parse(self.source).body, functions)
        try:
            found = self.run_apart(self.reference) if names else {}
        except Exception as error:  # noqa: BLE001
            raise Broken(f"the problem's reference cannot run: {error!r}") from None
        return {name: found[name] for name in names}

    def load(self) -> None:
        imports = problem_code.top_level_imports(f"{self.before}\n{self.source}")
        self.submitted = self.load_submission({"imports_if_used": imports}, self.classes)
        self.has_run_first = False
        random.seed = self.seed
        for owner, name in self.stub_methods:
            if owner in self.submitted and owner in self.classes:
                self.forward(self.classes[owner], name)

    def seed(self, *arguments: Any, **named: Any) -> None:
        """A test that seeds `random` means the submission's too."""
        SEED(*arguments, **named)
        self.link.request("seed", *(arguments or [named.get("a")]))

    def close(self) -> None:
        random.seed = SEED
        del sys.modules[MODULE]

    def forward(self, owner: type, name: str) -> None:
        """A method that the prompt leaves empty is the submission's, in the tests' own class."""
        stub = vars(owner).get(name)
        path = f"{owner.__name__}.{name}" + (".fget" if isinstance(stub, property) else "")

        def method(*arguments: Any, **named: Any) -> Any:
            return self.link.request("evaluate", path)(*arguments, **named)

        if isinstance(stub, property):
            setattr(owner, name, stub.getter(method))
        elif isinstance(stub, (staticmethod, classmethod)):
            setattr(owner, name, staticmethod(method))
        elif stub is not None:
            setattr(owner, name, method)

    def run(self) -> None:
        try:
            self.bind_names()
            if not self.has_run_first:
                exec(self.first, self.space)  # noqa: S102
                self.has_run_first = True
            self.link.last_call = ()
            exec(self.code, self.space)  # noqa: S102
            # Such a helper may also be what is asked for, so the test must pass with both copies.
            if self.helpers:
                exec(self.code, {**self.space, **self.helpers})  # noqa: S102
            if not self.entry_point:
                return
            check = self.space["check"]
            result = check(self.link.request("evaluate", self.entry_point))
        except BaseException as error:  # noqa: BLE001
            raise self.failure_of(error) from None
        # `check` may also have run to its end, and returned such a value of the submission's.
        names = ("check", getattr(check, "__name__", None))
        if type(result) in NOT_RUN and getattr(result, NOT_RUN[type(result)]).co_name in names:
            raise Broken("the problem's `check` has `yield` or is `async`, so it tests nothing")

    def bind_names(self) -> None:
        modules = {*problem_code.STANDARD_MODULES, *problem_code.LIBRARIES}
        for name in sorted(self.used - self.space.keys()):
            if name in self.asked_for:
                if name in self.submitted:
                    self.space[name] = self.link.request("evaluate", name)
                elif hasattr(builtins, name):
                    self.space[name] = undefined(name)
            elif name not in self.submitted or hasattr(builtins, name) or name.startswith("__"):
                continue
            elif name in modules and f"{name}." in self.source + self.before:
                self.import_module(name)
            elif (known := problem_code.well_known(name)) is not None:
                self.is_pure &= name in purity.ATTRIBUTES
                self.space[name] = known
            else:
                self.space[name] = self.link.request("evaluate", name)

    def import_module(self, name: str) -> None:
        self.is_pure &= name in purity.MODULES
        try:
            self.space[name] = __import__(problem_code.LIBRARIES.get(name, name))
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


def undefined(name: str) -> Any:
    """Keeps a built-in from passing in the place of a function that the submission lacks."""

    def function(*_: Any, **__: Any) -> None:
        raise NameError(f"the solution does not define {name}")

    return function
