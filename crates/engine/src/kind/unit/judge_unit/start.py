"""Does the job that the first argument names. `kind/unit/python.rs` supplies the files."""

from __future__ import annotations

import importlib
import json
import os
import sys

from .folder import Folder, NotInstalled, Refusal

# These jobs print what the `main` of a module returns. The others are `syntax`, and the modules
# `run`, `tester` and `submission`.
QUESTIONS = {"survey": "survey", "list": "listing", "visible": "visible"}


def answer(job: str, folder: Folder) -> None:
    """Prints the answer as JSON. What the teacher's code prints goes to stderr."""
    with open(os.dup(1), "w") as reply:
        os.dup2(2, 1)
        try:
            said = {"found": importlib.import_module(f"judge_unit.{job}").main(folder)}
        except Refusal as refusal:
            said = {"refusal": str(refusal)}
        except NotInstalled as lack:
            said = {"not_installed": str(lack)}
        json.dump(said, reply)


def check_syntax(folder: Folder) -> None:
    [path] = folder.students
    try:
        compile(folder.contents[path], path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        words = importlib.import_module("traceback").format_exception_only(type(error), error)
        sys.exit("".join(words))


def main() -> None:
    job = sys.argv.pop()
    sys.dont_write_bytecode = True
    del sys.path[0]
    folder = Folder.unpack()
    if job == "syntax":
        check_syntax(folder)
    elif job in QUESTIONS:
        answer(QUESTIONS[job], folder)
    else:
        importlib.import_module(f"judge_unit.{job}").main(folder)
    os._exit(0)
