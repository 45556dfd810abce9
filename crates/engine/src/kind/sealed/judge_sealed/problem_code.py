"""Tells the problem's own code, of which the tests have a copy, from what is the submission's to write."""

from __future__ import annotations

import ast
import re

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
TOP_LEVEL_LINE = re.compile(r"^[^\s#]", re.MULTILINE)
TOP_LEVEL_IMPORT = re.compile(r"^(?:import|from) [\w., ]+$", re.MULTILINE)


def whole_statements(source: str) -> list[ast.stmt]:
    """A prompt may end in the middle of a statement, which is left out."""
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        starts = [line.start() for line in TOP_LEVEL_LINE.finditer(source)]
    for end in reversed(starts):
        try:
            return ast.parse(source[:end]).body
        except (SyntaxError, ValueError):
            continue
    return []


def is_stub(statement: ast.stmt) -> bool:
    """Whether it is a function with nothing in it yet, or a class with such a method."""
    if isinstance(statement, ast.ClassDef):
        return any(map(is_stub, statement.body))
    if not isinstance(statement, DEFINITIONS):
        return False
    return all(
        isinstance(it, ast.Pass) or (isinstance(it, ast.Expr) and type(it.value) is ast.Constant)
        for it in statement.body
    )


def defined_names(statements: list[ast.stmt]) -> set[str]:
    return {it.name for it in statements if isinstance(it, DEFINITIONS)}


def top_level_imports(source: str) -> dict[str, str]:
    """By each name that they bind, the imports that stand on a line of their own."""
    found = {}
    for line in TOP_LEVEL_IMPORT.findall(source):
        for statement in whole_statements(line):
            if isinstance(statement, IMPORTS):
                found.update({(it.asname or it.name).split(".")[0]: line for it in statement.names})
    return found
