"""Tells the problem's code that cannot change the interpreter, so that its tester can serve again.

The next dialogue is with another sample of the same problem. This lists what is allowed, and anything
else only costs a new process. It is no guard against a hostile problem: problems never share a tester.
"""

from __future__ import annotations

import ast
import builtins
import math
import re
from types import CodeType

from .names import names_in

# A longer source takes longer to look through than a new tester does to start.
MAX_SOURCE = 20_000
MODULES = {"bisect", "collections", "copy", "heapq", "itertools", "math", "random", "re", "string"}
MODULES |= {"typing"}
# None of these leads to a module, a frame, a class's members or a value that modules share.
ATTRIBUTES = {
    *(name for it in (str, bytes, int, float, list, dict, set, math) for name in vars(it)),
    *["Any", "Dict", "List", "Optional", "Set", "Tuple", "Union"],
    *["Counter", "OrderedDict", "defaultdict", "deque", "most_common", "popleft", "deepcopy"],
    *["choice", "randint", "random", "randrange", "sample", "shuffle", "uniform"],
    *["ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits"],
    *["findall", "group", "match", "search", "sub", "heappop", "heappush"],
    *["combinations", "permutations", "product"],
}
# `format` can read any attribute.
ATTRIBUTES = {name for name in ATTRIBUTES if not name.startswith(("_", "format"))}
BUILT_INS = {
    *["bool", "bytes", "complex", "dict", "float", "frozenset", "int", "list", "set", "str"],
    *["abs", "all", "any", "bin", "chr", "divmod", "enumerate", "filter", "hex", "isinstance"],
    *["iter", "len", "map", "max", "min", "next", "ord", "pow", "print", "range", "repr"],
    *["reversed", "round", "sorted", "sum", "tuple", "zip"],
    *["AssertionError", "Exception", "IndexError", "KeyError", "TypeError", "ValueError"],
}
OTHER_BUILT_INS = {*vars(builtins), "exit", "quit", "help", "copyright", "credits", "license"}
OTHER_BUILT_INS -= BUILT_INS
# A class or a generator could run code when it is collected. A pattern reads attributes.
IMPURE = {"AsyncFunctionDef", "ClassDef", "Match", "Yield", "YieldFrom"}
NEEDS_TREE = re.compile(r"\.[^0-9]|async|class|import|match|yield")


def is_pure(statements: list[ast.stmt]) -> bool:
    nodes: list[ast.AST] = list(statements)
    for node in nodes:
        if type(node) is not ast.Constant:
            if not is_pure_node(node):
                return False
            nodes += ast.iter_child_nodes(node)
    return True


def is_pure_source(source: str, code: CodeType) -> bool:
    # Most tests are only calls and literals, and their names say it all.
    if not NEEDS_TREE.search(source):
        return all(map(is_pure_name, names_in(code)))
    return len(source) <= MAX_SOURCE and is_pure(ast.parse(source).body)


def is_pure_name(name: str) -> bool:
    return name not in OTHER_BUILT_INS and not name.startswith("__")


def is_pure_node(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return is_pure_name(node.id)
    if isinstance(node, ast.Attribute):
        return node.attr in ATTRIBUTES and isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Import):
        return all(it.name in MODULES for it in node.names)
    if isinstance(node, ast.ImportFrom):
        is_known = node.module in MODULES and not node.level
        return is_known and all(it.name in ATTRIBUTES for it in node.names)
    return type(node).__name__ not in IMPURE
