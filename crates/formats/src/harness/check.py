"""Runs a test in HumanEval's layout on the file that the first argument names.

The test's input is the function's name on a line, and then the code that defines `check`.
`engine/src/kind/unit.rs` describes the rest. Nothing is imported that a start has not loaded.
"""

import builtins
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

PLAIN = {int, float, str, bool, bytes, type(None)}


def equals_anything(value: object, depth: int = 0) -> bool:
    if type(value) in PLAIN or depth > 20:
        return False
    if type(value) is dict:
        value = list(value.values())
    if type(value) in (list, tuple) and isinstance(value, (list, tuple)):
        return any(type(item) not in PLAIN and equals_anything(item, depth + 1) for item in value)
    try:
        return bool(value == object())
    except Exception:  # noqa: BLE001
        return False


def run(entry: str, check: "CodeType", code: "CodeType") -> None:
    solution = sys.modules["solution"] = type(sys)("solution")
    usual = dict(vars(builtins))
    exec(code, vars(solution))  # noqa: S102
    function = getattr(solution, entry)

    def candidate(*arguments: object, **named: object) -> object:
        value = function(*arguments, **named)
        assert not equals_anything(value), "it returned an object that equals anything"
        return value

    # Tests use what the prompt imports, but `abs` and `all` must stay Python's own.
    space = {name: value for name, value in vars(solution).items() if name not in usual}
    space.update({"__name__": "test", "__builtins__": usual, entry: candidate})
    exec(check, space)  # noqa: S102
    space["check"](candidate)


def failure(error: BaseException, test: str) -> "tuple[str, str]":
    place, file, frames = "", "", error.__traceback__
    while frames:
        file = frames.tb_frame.f_code.co_filename
        if file == "<test>":
            place = test.split("\n")[frames.tb_lineno - 1].strip()
        elif file == sys.argv[1]:
            place = f"line {frames.tb_lineno}"
        frames = frames.tb_next
    if isinstance(error, ImportError) and file == "<test>":
        return "broken", f"the problem's test cannot run: {error}"
    if isinstance(error, AssertionError):
        return "fail", f"failed at {place}: {error}".rstrip(": ")
    return "error", f"{type(error).__name__}: {error}" + (place and f", at {place}")


def outcome(entry: str, test: str) -> "tuple[str, str]":
    try:
        check = compile(test, "<test>", "exec")
    except (SyntaxError, ValueError) as error:
        return "broken", f"the problem's test does not compile: {error}"
    if "check" not in check.co_names:
        return "broken", "the problem's test does not define check"
    try:
        with open(sys.argv[1], "rb") as file:
            code = compile(file.read(), sys.argv[1], "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return "syntax", f"{type(error).__name__}: {error}"
    try:
        run(entry, check, code)
    except BaseException as error:  # noqa: BLE001
        return failure(error, test)
    return "pass", ""


def main() -> None:
    secret, order, *_ = sys.stdin.buffer.read().decode().split("\n")
    index, _, order = order.partition("\t")
    entry, _, test = order.replace("\x1f", "\n").partition("\n")
    report, pid = os.dup(1), os.getpid()
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def say(event: str, message: str) -> None:
        text = " ".join(message[:1000].split())
        line = f"\n{secret}\t{index}\t{event}\t{time.process_time() * 1000:.0f}\t{text}\t{text}\n"
        if os.getpid() == pid:
            os.write(report, line.encode(errors="replace"))

    say("start", "")
    say(*outcome(entry, test))
    os._exit(0)


main()
