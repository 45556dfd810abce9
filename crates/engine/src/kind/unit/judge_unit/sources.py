"""What can be read from the text of the folder's Python files."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Union

from .folder import Folder, Refusal

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef]
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def parse(folder: Folder, path: str) -> ast.Module:
    """Only a file of tests must be sound. Starter code may be unfinished."""
    try:
        return ast.parse(folder.contents[path], path)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if path in folder.test_files:
            line, cause = getattr(error, "lineno", 1), getattr(error, "msg", error)
            raise Refusal(f"{path}:{line}: {type(error).__name__}: {cause}") from error
        return ast.Module([], [])


def definitions(parent: ast.AST, prefix: str = "") -> Iterator[tuple[str, Definition]]:
    """The functions and classes, by their qualified names."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, DEFINITIONS):
            yield prefix + node.name, node
            inner = "." if isinstance(node, ast.ClassDef) else ".<locals>."
            yield from definitions(node, prefix + node.name + inner)
        elif not isinstance(node, ast.expr):
            yield from definitions(node, prefix)


def first_line(node: ast.stmt) -> int:
    return min(it.lineno for it in [node, *getattr(node, "decorator_list", [])])


def strings(tree: ast.AST) -> list[str]:
    constants = (it.value for it in ast.walk(tree) if isinstance(it, ast.Constant))
    return [it for it in constants if isinstance(it, str)]


def imports(parent: ast.AST) -> Iterator[tuple[ast.Import | ast.ImportFrom, bool]]:
    """Each import, and whether it must succeed."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            yield node, True
        # A test may fall back to the teacher's solution, which must not be there for a student.
        elif not isinstance(node, (ast.expr, ast.ExceptHandler)):
            is_sure = not isinstance(node, (ast.Try, ast.If))
            yield from ((inner, is_sure and must) for inner, must in imports(node))


def imported_names(tree: ast.AST) -> set[str]:
    """The absolute names of the modules that it imports."""
    names: set[str] = set()
    for node, _ in imports(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif node.module and not node.level:
            names.add(node.module)
    return names


def is_stub(tree: ast.Module) -> bool:
    """Whether it is empty, or has a function that is yet to be written."""
    functions = [it for _, it in definitions(tree) if not isinstance(it, ast.ClassDef)]
    return any(map(is_unwritten, functions)) or all(map(is_filler, tree.body))


def is_unwritten(function: Definition) -> bool:
    return not function.decorator_list and all(map(is_filler, function.body))


def is_filler(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return "NotImplemented" in ast.unparse(statement)
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)
