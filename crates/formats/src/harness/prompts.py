"""Runs the program that the first argument names, with an `input` that prints no prompt."""

import builtins
import os
import sys

ask = builtins.input


def quiet_input(prompt: object = "") -> str:
    return ask()


builtins.input = quiet_input
del sys.argv[0]
path = sys.argv[0]
sys.path[0] = os.path.dirname(os.path.realpath(path))
program = sys.modules["__main__"] = type(sys)("__main__")
vars(program).update(__file__=path, __builtins__=builtins)
with open(path, "rb") as file:
    code = compile(file.read(), path, "exec")
try:
    exec(code, vars(program))  # noqa: S102
except Exception as error:
    # The traceback starts in the program, as it would without this file.
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
    raise
