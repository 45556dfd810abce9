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


def main(scope: "dict[str, Any]", omits_prompts: int) -> None:
    del sys.argv[0]
    path = sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    sys.setrecursionlimit(scope.get("recursion_limit", sys.getrecursionlimit()))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(scope["digit_limit"])
    if omits_prompts:
        ask = builtins.input
        vars(builtins)["input"] = lambda prompt="": ask()
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec")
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
