"""Lets `from stats import mean, median` go on without `median`, which costs only its own tests."""

from __future__ import annotations

import builtins
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

from .folder import Folder


class NotDefined(BaseException):
    """No test that expects an `Exception` may pass by it."""


class Missing:
    """Stands for what the tests import and the student has not written."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _error(self) -> NotDefined:
        return NotDefined(f"the code under test has no {self._name}")

    def __call__(self, *arguments: object, **named: object) -> Any:
        raise self._error()

    def __getattr__(self, name: str) -> Any:
        is_probe = name.startswith("_") or name == "pytestmark"
        raise AttributeError(name) if is_probe else self._error()

    __mro_entries__ = __call__


def missing_in(function: Any) -> NotDefined | None:
    function = inspect.unwrap(function)
    codes = [function.__code__] if hasattr(function, "__code__") else []
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        for name in code.co_names:
            if type(value := function.__globals__.get(name)) is Missing:
                return value._error()
    return None


def forgive_missing_names(folder: Folder) -> Callable[[], None]:
    """Call the result once the tests are imported."""
    usual, students = builtins.__import__, folder.module_names(folder.student_files)
    # An import within `try` expects its error.
    lines = {(folder.full(path), line) for path, line in folder.setup["import_lines"]}

    def lenient(name: str, *arguments: Any, **named: Any) -> Any:
        module, caller = usual(name, *arguments, **named), sys._getframe(1)
        if name not in students or (caller.f_code.co_filename, caller.f_lineno) not in lines:
            return module
        found = {it: getattr(module, it, Missing(it)) for it in arguments[2]}
        return types.SimpleNamespace(**found)

    def finish() -> None:
        if builtins.__import__ is lenient:
            builtins.__import__ = usual

    builtins.__import__ = lenient
    return finish
