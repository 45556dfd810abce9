"""A `judge pipe` child. It ends when its stdin does, so it cannot outlive this process."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import threading
import weakref
from concurrent.futures import Future
from typing import IO

from ._result import JudgeError, Result


class Child:
    def __init__(self, binary: str | None, flags: list[str]) -> None:
        command = [binary or find_binary(), "pipe", "--json", *flags]
        pipe = subprocess.PIPE
        try:
            # In a session of its own, it does not hear a Ctrl-C that the caller survives.
            process = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, start_new_session=True)
        except OSError as error:
            raise JudgeError(f"cannot start {command[0]}: {error}") from error
        assert process.stdin is not None and process.stdout is not None
        self.requests = process.stdin
        self.pid = os.getpid()
        self.close = weakref.finalize(self, end, process, self.pid)
        answers = open(process.stdout.fileno(), "rb", closefd=False)  # noqa: SIM115
        greeting = answers.readline()
        if not greeting.startswith(b'{"jobs"'):
            said = greeting + answers.read()
            self.close()
            raise JudgeError(f"judge did not start: {said.decode(errors='replace').strip()}")
        # More than the jobs, so that none idles.
        self.room = threading.Semaphore(4 * json.loads(greeting)["jobs"])
        self.sending = threading.Lock()
        self.sent = 0
        self.inbox = Inbox(process)
        threading.Thread(target=self.inbox.read, args=[answers], daemon=True).start()
        CHILDREN.add(self)

    def submit(self, body: bytes) -> Future[Result]:
        if os.getpid() != self.pid:
            raise JudgeError("a forked process needs a Judge of its own")
        with self.sending:
            future = self.inbox.expect(self.sent)
            self.sent += 1
            rest = memoryview(body + b"\n")
            try:
                while rest:
                    rest = rest[self.requests.write(rest) :]
            except (OSError, ValueError) as error:
                raise JudgeError(ENDED) from error
            except BaseException:
                # After half a line, no answer could be trusted.
                self.close()
                raise
        return future


class Inbox:
    """Apart from `Child`, so that its thread does not keep that alive."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.lock = threading.Lock()
        self.expected: dict[int, Future[Result]] = {}
        self.has_ended = False

    def expect(self, number: int) -> Future[Result]:
        with self.lock:
            if self.has_ended:
                raise JudgeError(ENDED)
            self.expected[number] = Future()
            return self.expected[number]

    def read(self, answers: IO[bytes]) -> None:
        try:
            for answer in map(json.loads, answers):
                with self.lock:
                    future = self.expected.pop(answer["number"])
                if "error" in answer:
                    future.set_exception(JudgeError(answer["error"]))
                else:
                    outcome = answer["outcome"]
                    future.set_result(Result.of(outcome, outcome["tests_passed"]))
        except (ValueError, KeyError):
            # It was stopped in the middle of a line, or has said why it ends.
            self.process.terminate()
        with self.lock:
            self.has_ended = True
        for future in self.expected.values():
            future.set_exception(JudgeError(ENDED))
        assert self.process.stdout is not None
        self.process.stdout.close()


def end(process: subprocess.Popen[bytes], parent: int) -> None:
    assert process.stdin is not None
    process.stdin.close()
    if os.getpid() == parent:
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def find_binary() -> str:
    """That of the wheel, whose folder need not be on `PATH`."""
    folders = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", "posix_user")]
    folders.insert(0, os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin"))
    found = shutil.which("judge", path=os.pathsep.join(folders)) or shutil.which("judge")
    if found is None:
        raise JudgeError("the judge binary was not found; give its path as `binary`")
    return found


def let_go_after_fork() -> None:
    """A fork that kept stdin open would keep the child alive."""
    for child in CHILDREN:
        child.requests.close()


ENDED = "the judge child has ended"
CHILDREN: weakref.WeakSet[Child] = weakref.WeakSet()
os.register_at_fork(after_in_child=let_go_after_fork)
