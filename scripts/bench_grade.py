#!/usr/bin/env python3
"""Measures `judge grade` locally and through two workers, and prints a Markdown table.

Needs a C compiler and nats-server. Every run starts with empty caches, so
each submission is compiled. Workers and the server get their own folders.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

WORKERS = 2
# Every fifth submission fails a third of the tests, so that evidence is part of the load.
PROGRAM = """#include <stdio.h>
int main(void) {{
    long a, b;
    if (scanf("%ld %ld", &a, &b) != 2) return {number};
    printf("%ld\\n", a + b + ({number} % 5 == 0 && a % 3 == 0));
}}
"""


@dataclass
class Run:
    seconds: float
    peak_mib: float
    verdicts: list[list[str]]
    worker_mib: float = 0.0
    server_seconds: float = 0.0


def peak_mib(pid: int) -> float:
    """The process's own peak, without the compilers and programs that it starts."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def started(command: list[str], home: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Runs the command in a new folder, which also holds its cache and its log."""
    home.mkdir(exist_ok=True)
    environment = {**os.environ, "JUDGE_CACHE_DIR": str(home / "cache")}
    with (home / "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def wait_for(pattern: str, process: subprocess.Popen[bytes], home: Path) -> re.Match[str]:
    while not (found := re.search(pattern, log := (home / "log").read_text(), re.DOTALL)):
        if process.poll() is not None:
            sys.exit(f"{home.name} did not start:\n{log}")
        time.sleep(0.02)
    return found


class Bench:
    def __init__(self, judge: Path, root: Path, tests: int) -> None:
        self.judge = str(judge.resolve())
        self.root = root
        (root / "sum").mkdir()
        for number in range(tests):
            (root / f"sum/{number:03}.in").write_text(f"{number} 1000\n")
            (root / f"sum/{number:03}.ans").write_text(f"{number + 1000}\n")

    def submissions(self, count: int) -> Path:
        folder = self.root / f"class-{count}"
        folder.mkdir(exist_ok=True)
        for number in range(1, count + 1):
            (folder / f"student-{number:04}.c").write_text(PROGRAM.format(number=number))
        return folder

    def grade(self, name: str, count: int, flags: list[str]) -> Run:
        home = self.root / name
        inputs = [str(self.root / "sum"), str(self.submissions(count))]
        start, peak = time.monotonic(), 0.0
        with started([self.judge, "grade", *inputs, "--out", "out", *flags], home) as process:
            while process.poll() is None:
                peak = max(peak, peak_mib(process.pid))
                time.sleep(0.02)
        seconds = time.monotonic() - start
        if process.returncode != 0:
            sys.exit(f"{name} failed:\n{(home / 'log').read_text()}")
        results = json.loads((home / "out/results.json").read_text())["submissions"]
        return Run(seconds, peak, [[test["verdict"] for test in one["tests"]] for one in results])

    def queued(self, count: int) -> Run:
        with ExitStack() as stack:
            home = self.root / "server"
            command = ["nats-server", "-js", "-sd", "store", "-a", "127.0.0.1", "-p", "-1"]
            server = stack.enter_context(started(command, home))
            url = wait_for(r"client connections on (\S+).*Server is ready", server, home)[1]
            workers = []
            for number in range(WORKERS):
                home = self.root / f"worker-{number}"
                command = [self.judge, "worker", "--nats", url, "--jobs", "1", "--sandbox", "auto"]
                workers.append(stack.enter_context(started(command, home)))
                wait_for("is ready", workers[-1], home)
            before = cpu_seconds(server.pid)
            run = self.grade("queued", count, ["--nats", url])
            run.server_seconds = cpu_seconds(server.pid) - before
            run.worker_mib = max(peak_mib(worker.pid) for worker in workers)
            return run


def table(count: int, tests: int, small: Run, local: Run, queued: Run) -> list[tuple[str, str]]:
    job_ms = 1000 * WORKERS * queued.seconds / count
    server_ms = 1000 * queued.server_seconds / count
    fed = f"{job_ms / server_ms:.0f}" if server_ms else "too few jobs to tell"
    return [
        (f"{count // 10} submissions × {tests} tests, {WORKERS} jobs", f"{small.seconds:.2f} s"),
        (f"{count} submissions × {tests} tests, {WORKERS} jobs", f"{local.seconds:.2f} s"),
        ("time for ten times the submissions", f"{local.seconds / small.seconds:.1f} ×"),
        (f"the same through {WORKERS} workers of one job", f"{queued.seconds:.2f} s"),
        ("cost of the queue", f"{queued.seconds / local.seconds - 1:+.1%}"),
        ("peak memory of `grade`, local", f"{local.peak_mib:.0f} MiB"),
        ("peak memory of `grade`, with workers", f"{queued.peak_mib:.0f} MiB"),
        ("peak memory of a worker", f"{queued.worker_mib:.0f} MiB"),
        ("a worker's time per job, *W*", f"{job_ms:.1f} ms"),
        ("the server's CPU time per job, *S*", f"{server_ms:.2f} ms"),
        ("one-job workers that one server core feeds, *W* / *S*", fed),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the judge binary")
    parser.add_argument("--submissions", type=int, default=500, help="a multiple of 10")
    parser.add_argument("--tests", type=int, default=50)
    args = parser.parse_args()
    count, tests = args.submissions, args.tests
    if count < 10 or count % 10 or tests < 1:
        parser.error("expected a multiple of 10 submissions and at least one test")
    with tempfile.TemporaryDirectory(prefix="bench-grade-") as root:
        bench = Bench(args.judge, Path(root), tests)
        jobs = ["--jobs", str(WORKERS)]
        small = bench.grade("small", count // 10, jobs)
        local = bench.grade("local", count, jobs)
        queued = bench.queued(count)
    if queued.verdicts != local.verdicts or sum(map(len, local.verdicts)) != count * tests:
        sys.exit("the verdicts are incomplete, or differ between the workers and the local run")
    print("| measure | result |\n| --- | --- |")
    for measure, result in table(count, tests, small, local, queued):
        print(f"| {measure} | {result} |")


if __name__ == "__main__":
    main()
