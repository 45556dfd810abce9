"""Whether a test does nothing but call functions and compare what they return.

Such a test cannot tell a sealed run from one in a single process. Whatever is not known to be so is
taken to be otherwise, since a wrong answer here would cost an honest student a point.
"""

from __future__ import annotations

import ast
import inspect
import types
from typing import Any

from judge_sealed.handles import Handle

from . import sources
from .cases import Case
from .folder import Folder
from .handles import Type
from .remote import CODE_KINDS, RemoteModule

BUILTINS = """abs all any bool bytes callable chr dict divmod enumerate filter float frozenset int
    isinstance len list map max min ord pow print range repr reversed round set sorted str sum super
    tuple type zip"""
LIBRARIES = {"pytest", "unittest", "math", "cmath", "copy", "string", "itertools", "operator", "re"}
# These look at what does not cross: identity, warnings and logs.
OTHER_SENSES = {"assertIs", "assertIsNot", "assertLogs", "assertNoLogs", "assertWarns", "is_"}
OTHER_SENSES |= {"assertWarnsRegex", "warns", "deprecated_call", "is_not", "mock"}
DATA = (type(None), bool, int, float, str, bytes, list, tuple, dict, set, frozenset, range)
SET_UPS = ["setUp", "setUpClass", "setup_method", "setup_class"]
SET_UPS += ["tearDown", "tearDownClass", "teardown_method", "teardown_class"]


def is_identity_test(node: ast.AST) -> bool:
    if isinstance(node, ast.Compare) and {ast.Is, ast.IsNot} & set(map(type, node.ops)):
        return ast.unparse(node.comparators[-1]) not in ("None", "True", "False")
    return isinstance(node, ast.Name) and node.id == "id"


def tests_identity(source: bytes) -> bool:
    """Equal texts are often one object in one process, and never once they have crossed."""
    try:
        return any(map(is_identity_test, ast.walk(ast.parse(source))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


class Reading:
    def __init__(self, folder: Folder, case: Case) -> None:
        self.folder = folder
        self.case = case
        self.seen: set[object] = set()

    def is_plain(self, value: Any) -> bool:
        if type(value) is Handle:
            return value._judge_kind in CODE_KINDS
        if type(value) is RemoteModule or value is Type or type(value) in DATA:
            return True
        if isinstance(value, types.ModuleType):
            # The submission shares no state with a reference.
            if self.folder.within(getattr(value, "__file__", None)) in self.folder.withheld:
                own = [it for name, it in vars(value).items() if not name.startswith("__")]
                return all(not isinstance(it, types.ModuleType) and self.is_plain(it) for it in own)
            return value.__name__ in LIBRARIES
        if isinstance(value, type) and issubclass(value, BaseException):
            return True
        if str(getattr(value, "__module__", "")).lstrip("_").partition(".")[0] in LIBRARIES:
            return "mock" not in value.__module__
        return self.is_plain_function(value)

    def is_plain_function(self, function: Any) -> bool:
        function = inspect.unwrap(getattr(function, "__func__", function))
        if not isinstance(function, types.FunctionType) or function.__closure__:
            return False
        if function in self.seen:
            return True
        self.seen.add(function)
        path = self.folder.within(function.__code__.co_filename)
        if path is None or path not in self.folder.teachers:
            return function.__module__ == "unittest.case"
        node = dict(sources.definitions(sources.parse(self.folder, path))).get(
            function.__qualname__
        )
        if node is None or "patch" in "".join(map(ast.unparse, node.decorator_list)):
            return False
        nodes = [it for statement in node.body for it in ast.walk(statement)]
        local = {it.id for it in nodes if isinstance(it, ast.Name) and type(it.ctx) is ast.Store}
        local.update(function.__code__.co_varnames)
        return all(self.is_plain_node(it, function.__globals__, local) for it in nodes)

    def is_plain_node(self, node: ast.AST, names: dict[str, Any], local: set[str]) -> bool:
        if is_identity_test(node):
            return False
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            modules = sources.imported_names(ast.Module([node], []))
            return modules <= self.folder.module_names(self.folder.student_files) | LIBRARIES
        if isinstance(node, ast.Attribute):
            members = (getattr(owner, node.attr, None) for owner in self.case.classes)
            is_seen = node.attr not in OTHER_SENSES and not node.attr.startswith("__")
            return is_seen and all(map(self.is_plain, members))
        if isinstance(node, ast.Name) and node.id not in local:
            is_builtin = node.id in BUILTINS.split() or node.id.endswith(("Error", "Exception"))
            return self.is_plain(names[node.id]) if node.id in names else is_builtin
        return True


def is_plain_test(folder: Folder, case: Case) -> bool:
    if case.function is None:
        return False
    parameters = getattr(getattr(case.item, "callspec", None), "params", {})
    fixtures = set(getattr(getattr(case.item, "_fixtureinfo", None), "argnames", ()))
    code = b"".join(
        folder.contents[it]
        for it in folder.teachers
        if it == case.path or it.endswith("conftest.py")
    )
    if fixtures - set(parameters) or any(
        sign in code for sign in (b"autouse", b"usefixtures", b"Module(", b"_module(")
    ):
        return False
    set_ups = [getattr(owner, name, None) for owner in case.classes for name in SET_UPS]
    reading = Reading(folder, case)
    return reading.is_plain_function(case.function) and all(
        map(reading.is_plain, [*set_ups, *parameters.values()])
    )
