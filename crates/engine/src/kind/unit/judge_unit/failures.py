"""Words for why a test failed."""

from __future__ import annotations

import os
import subprocess
import traceback
import types

from .folder import Folder
from .missing import NotDefined

MAX_FRAMES_SHOWN = 8


def is_skip(error: BaseException) -> bool:
    return type(error).__name__ in ("Skipped", "SkipTest", "XFailed")


def is_assertion(error: BaseException) -> bool:
    return isinstance(error, AssertionError) or type(error).__name__ == "Failed"


def is_timeout(error: BaseException) -> bool:
    """By pytest-timeout, timeout-decorator, or a process that the test started."""
    if type(error).__name__ == "Failed":
        return str(error).startswith("Timeout")
    is_decorators = type(error).__module__.startswith("timeout_decorator")
    return is_decorators or isinstance(error, subprocess.TimeoutExpired)


def own_frames(folder: Folder, error: BaseException) -> list[traceback.FrameSummary]:
    """Those in the teacher's and the student's files."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [it for it in frames if folder.within(it[0].f_code.co_filename)]
    return traceback.StackSummary.extract(iter(own[-MAX_FRAMES_SHOWN:]))


def describe(folder: Folder, error: BaseException) -> tuple[str, str, str]:
    """The event, one line, and the traceback."""
    frames = own_frames(folder, error)
    last = "".join(traceback.format_exception_only(type(error), error))
    detail = "".join(traceback.format_list(frames)) + last
    text = str(error).strip().partition("\n")[0]
    place = f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}: " if frames else ""
    if is_skip(error):
        event, line = "fail", f"it was skipped, which is no pass: {text}".rstrip(": ")
    elif is_timeout(error):
        event, line = "timeout", text
    elif is_assertion(error):
        event, line = "fail", text or (frames and frames[-1].line) or "an assertion failed"
    else:
        event, line = "error", f"{type(error).__name__}: {text}".rstrip(": ")
    root = folder.root + "/"
    return event, (place + line).replace(root, ""), detail.replace(root, "")


def advice_for(folder: Folder, error: BaseException) -> str:
    """One of the model's `Advice`, or nothing."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_importing = any(
        code.co_name == "<module>" and folder.within(code.co_filename) in folder.students
        for code in codes
    )
    owner = getattr(error, "obj", None) if isinstance(error, AttributeError) else None
    owners_file = vars(owner).get("__file__") if isinstance(owner, types.ModuleType) else None
    if is_skip(error):
        return "skipped"
    if isinstance(error, ImportError) and error.name in folder.module_names(folder.student_files):
        return "missing_file" if isinstance(error, ModuleNotFoundError) else "missing_name"
    if is_importing and isinstance(error, EOFError):
        return "reads_input_on_import"
    if is_importing and isinstance(error, SystemExit):
        return "exits_on_import"
    if is_importing or isinstance(error, SyntaxError):
        return "fails_on_import"
    if isinstance(error, NotDefined) or folder.within(owners_file) in folder.students:
        return "missing_name"
    return ""
