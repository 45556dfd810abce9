"""Runs the tests in one process with the submission. `kind/unit/protocol.rs` has what it reports."""

from __future__ import annotations

import os
import random
import sys
import time
from collections.abc import Callable

from . import decorators, failures
from .cases import Case, Listener, run_framework
from .folder import Folder, NotInstalled
from .missing import NotDefined, forgive_missing_names, missing_in

MAX_PRINTED_BYTES = 1000


class Run(Listener):
    def __init__(self, folder: Folder, order: bytes, report: int) -> None:
        self.folder = folder
        self.secret, *lines = order.decode().split("\n")[:-1]
        self.report = report
        self.pid = os.getpid()
        # By the key of each test that has no result yet: its index, and what came with the key.
        self.wanted: dict[str, str] = {}
        self.extras: dict[str, str] = {}
        for line in lines:
            index, key, *extra = line.split("\t", 2)
            self.wanted[key] = index
            self.extras[key] = "".join(extra)
        self.missing: dict[str, NotDefined | None] = {}
        self.after_import: Callable[[], object] = str
        self.has_started = False
        self.failed_requirement = ""
        self.printed_from = 0
        self.reported_time = 0.0

    def say(self, key: str, event: str, message: str = "", detail: str = "", ms: int = 0) -> None:
        fields = [self.wanted.get(key, "0"), event, str(ms), message.replace("\t", " "), detail]
        line = "\t".join([self.secret, *(field[:5000] for field in fields)]).replace("\n", "\x1f")
        # A fork of the student's may find its way back here.
        if getpid() == self.pid:
            write(self.report, f"\n{line}\n".encode(errors="replace"))

    def before_import(self) -> None:
        self.folder.put_on_path()
        self.after_import = forgive_missing_names(self.folder)
        # Cases that are drawn as the tests are collected must be those that were listed.
        random.seed(self.folder.setup["seed"])

    def cannot_load(self, path: str, error: BaseException) -> None:
        starts = "" if path in ("", ".") else (f"{path}::", f"{path}/")
        for key in [it for it in self.wanted if it.startswith(starts)]:
            self.conclude(key, error)

    def choose(self, cases: list[Case]) -> list[Case]:
        self.after_import()
        if not self.folder.setup["seeds_itself"]:
            random.seed()
        chosen = [case for case in cases if case.key in self.wanted]
        self.missing = {case.key: missing_in(case.function) for case in chosen}
        return chosen

    def start(self, case: Case) -> None:
        self.has_started = True
        self.printed_from = printed_so_far()
        self.say(case.key, "start")

    def end(self, case: Case, error: BaseException | None, printed: str = "") -> None:
        if case.key not in self.wanted:
            return
        error = self.missing.get(case.key) or error
        score = decorators.score_of(case)
        if error is not None and self.is_skip_with_points(case, error):
            error = None
        if self.failed_requirement:
            score, error = None, AssertionError(f"{self.failed_requirement} must pass first")
        elif error is not None and decorators.is_required(case):
            self.failed_requirement = case.name
        if score is not None:
            self.say(case.key, "score", repr(score))
            if error is None and decorators.is_partial(case, score):
                error = AssertionError(f"it gave partial credit: {score:g}")
        self.conclude(case.key, error, printed)

    def is_skip_with_points(self, case: Case, error: BaseException) -> bool:
        if not failures.is_skip(error) or not decorators.uses_jmu(case):
            return False
        frames = failures.own_frames(self.folder, error)
        return all(self.folder.within(it.filename) in self.folder.teachers for it in frames)

    def conclude(self, key: str, error: BaseException | None, printed: str = "") -> None:
        outcome = ("pass", "", "")
        if error is not None:
            event, message, detail = failures.describe(self.folder, error)
            printed = printed[:MAX_PRINTED_BYTES] or printed_since(self.printed_from)
            outcome = (event, message, detail + (f"\nIt printed:\n{printed}" if printed else ""))
            if advice := failures.advice_for(self.folder, error):
                self.say(key, "advice", advice)
        spent = process_time() - self.reported_time
        self.reported_time += spent
        self.say(key, *outcome, ms=round(spent * 1000))
        del self.wanted[key]

    def run(self) -> None:
        try:
            run_framework(self.folder, self)
        except NotInstalled as lack:
            self.say("", "broken", str(lack))
            return
        # Where a test ended the run, the judge starts another for the rest.
        if not self.has_started:
            self.cannot_load("", RuntimeError("the framework did not find the test"))


# A test may still have these patched when it is reported.
getpid, write, process_time = os.getpid, os.write, time.process_time
fstat, pread = os.fstat, os.pread


def printed_so_far() -> int:
    try:
        sys.stdout.flush()
        return fstat(2).st_size
    except (OSError, ValueError, AttributeError):
        return 0


def printed_since(start: int) -> str:
    size = min(printed_so_far() - start, MAX_PRINTED_BYTES)
    return pread(2, size, start).decode(errors="replace") if size > 0 else ""


def main(folder: Folder) -> None:
    run = Run(folder, sys.stdin.buffer.read(), os.dup(1))
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    run.run()
