"""Runs the program that the first argument names, with what a data set's harness has in scope."""

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any


def mentions(code: "CodeType", name: str) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, type(code)))
    return name in code.co_names or any(mentions(it, name) for it in inner)


def as_function(source: bytes, path: str) -> "CodeType":
    """The harnesses run every program as a function's body, which may `return`."""
    import ast

    module = ast.parse("def __program__(): pass\n__program__()")
    function = module.body[0]
    assert isinstance(function, ast.FunctionDef)
    imports: list[ast.stmt] = []
    for statement in ast.parse(source, path).body:
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        (imports if is_import else function.body).append(statement)
    module.body[:0] = imports
    return compile(module, path, "exec")


def compiled(path: str) -> "CodeType":
    with open(path, "rb") as file:
        source = file.read()
    try:
        return compile(source, path, "exec")
    except SyntaxError as error:
        try:
            return as_function(source, path)
        except SyntaxError:
            raise error from None


def check(path: str) -> None:
    try:
        compiled(path)
    except (SyntaxError, ValueError) as error:
        import traceback

        sys.exit("".join(traceback.format_exception_only(type(error), error)))


def main(scope: "dict[str, Any]", omits_prompts: int) -> None:
    del sys.argv[0]
    if sys.argv[0] == "--check":
        check(sys.argv[1])
        return
    path = sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    sys.setrecursionlimit(scope.get("recursion_limit", sys.getrecursionlimit()))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(scope["digit_limit"])
    if omits_prompts:
        ask = builtins.input
        vars(builtins)["input"] = lambda prompt="": ask()
    code = compiled(path)
    program = sys.modules["__main__"] = type(sys)("__main__")
    space = vars(program)
    space.update(__file__=path, __builtins__=builtins)
    exec(scope["imports"], space)  # noqa: S102
    for name, statement in scope.get("imports_if_used", {}).items():
        if mentions(code, name):
            try:
                exec(statement, space)  # noqa: S102
            except ImportError:
                # The program may use the name for something of its own.
                continue
    try:
        exec(code, space)  # noqa: S102
    except SystemExit:
        # The harnesses judge what was printed, whatever the status.
        return
