"""Tells the problem's own code, of which the tests have a copy, from what is the submission's to write."""

from __future__ import annotations

import ast
import builtins
import os
import re
import sys

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
TOP_LEVEL_LINE = re.compile(r"^[^\s#]", re.MULTILINE)
TOP_LEVEL_IMPORT = re.compile(r"^(?:import|from) [\w., ]+$", re.MULTILINE)
# Before 3.10, Python has no list of them.
STANDARD_MODULES = getattr(sys, "stdlib_module_names", None) or {
    *sys.builtin_module_names,
    *(name.split(".")[0] for name in os.listdir(os.path.dirname(os.__file__))),
    *["array", "cmath", "math"],
}
LIBRARIES = {"np": "numpy", "numpy": "numpy", "pd": "pandas", "pandas": "pandas"}
# Tests use the names in these without an import, and count on the submission's.
WELL_KNOWN = ["math", "collections", "itertools", "functools", "heapq", "bisect", "copy"]
WELL_KNOWN += ["fractions", "decimal", "operator", "typing"]


def well_known(name: str) -> object:
    """What the standard library has by this name, or `None`."""
    for module in map(__import__, WELL_KNOWN):
        if name in getattr(module, "__all__", vars(module)):
            return getattr(module, name)
    return None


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
    """Whether it is a function with nothing in it yet, or a class with only such methods."""
    if isinstance(statement, ast.ClassDef):
        methods = [it for it in statement.body if isinstance(it, FUNCTIONS)]
        return bool(methods) and all(map(is_stub, methods))
    if not isinstance(statement, DEFINITIONS):
        return False
    return all(
        isinstance(it, ast.Pass) or (isinstance(it, ast.Expr) and type(it.value) is ast.Constant)
        for it in statement.body
    )


def defined_names(statements: list[ast.stmt]) -> set[str]:
    return {it.name for it in statements if isinstance(it, DEFINITIONS)}


def stub_methods(statements: list[ast.stmt]) -> list[tuple[str, str]]:
    """Each with the name of its class."""
    classes = [it for it in statements if isinstance(it, ast.ClassDef)]
    members = [(owner.name, it) for owner in classes for it in owner.body]
    return [(owner, it.name) for owner, it in members if isinstance(it, FUNCTIONS) and is_stub(it)]


def names_used(node: ast.AST, context: type = ast.Load) -> set[str]:
    names = (it for it in ast.walk(node) if isinstance(it, ast.Name))
    return {it.id for it in names if isinstance(it.ctx, context)}


def candidates(statements: list[ast.stmt]) -> tuple[set[str], set[str]]:
    """What tests may ask for: the names that nothing else has, and the well-known ones called."""
    tree = ast.Module(statements, [])
    free, called = names_used(tree) - names_used(tree, ast.Store), set()
    for node in ast.walk(tree):
        if isinstance(node, DEFINITIONS):
            free.discard(node.name)
        elif isinstance(node, ast.arg):
            free.discard(node.arg)
        elif isinstance(node, ast.alias):
            free.discard((node.asname or node.name).split(".")[0])
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            called.add(node.func.id)
    free -= {*STANDARD_MODULES, *LIBRARIES} - called
    known = {it for it in free if hasattr(builtins, it) or well_known(it) is not None}
    return free - known, known & called - {"isclose"}


def comparing_helpers(statements: list[ast.stmt], functions: set[str]) -> set[str]:
    """Those of `functions` that are given another's value, and whose word on it is final."""
    nodes = list(ast.walk(ast.Module(statements, [])))
    values = set(functions)
    for node in nodes:
        if isinstance(node, ast.Assign) and names_used(node.value) & values:
            values |= names_used(node, ast.Store)
    found = set()
    for node in nodes:
        if not isinstance(node, (ast.Assert, ast.Expr)):
            continue
        claim = node.test if isinstance(node, ast.Assert) else node.value
        if isinstance(claim, ast.UnaryOp):
            claim = claim.operand
        if isinstance(claim, ast.Compare) and getattr(claim.comparators[0], "value", 0) is True:
            claim = claim.left
        if isinstance(claim, ast.Call) and isinstance(claim.func, ast.Name):
            given = names_used(claim) - {claim.func.id}
            if given & functions or (given & values and isinstance(node, ast.Assert)):
                found.add(claim.func.id)
    return found & functions


def top_level_imports(source: str) -> dict[str, str]:
    """By each name that they bind, the imports that stand on a line of their own."""
    found = {}
    for line in TOP_LEVEL_IMPORT.findall(source):
        for statement in whole_statements(line):
            if isinstance(statement, IMPORTS):
                found.update({(it.asname or it.name).split(".")[0]: line for it in statement.names})
    return found
