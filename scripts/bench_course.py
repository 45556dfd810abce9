#!/usr/bin/env python3
"""Grades a class under pytest, beside running pytest for each student, and prints a Markdown table.

Run it with a Python that has pytest, and that is first on PATH. Both sides use the same number of
jobs, and `judge` starts with an empty cache.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = """import pytest
from stats import mean, median

@pytest.mark.parametrize("count", range(1, 9))
def test_mean(count):
    assert mean(list(range(count))) == pytest.approx((count - 1) / 2)

@pytest.mark.parametrize("count", range(1, 9))
def test_median(count):
    assert median(list(range(count))) == (count - 1) / 2

def test_empty():
    with pytest.raises(ZeroDivisionError):
        mean([])
"""
HIDDEN = "\n# judge: hidden\ndef test_large():\n    assert median([5, 1, 3] * 99) == 3\n"
# Every fourth student has the median of an even count wrong.
SOLUTION = """NUMBER = {number}
def mean(values):
    return sum(values) / len(values)
def median(values):
    values, middle = sorted(values), len(values) // 2
    return values[middle] if NUMBER % 4 == 0 else (values[middle] + values[~middle]) / 2
"""


def by_hand(folder: Path, jobs: int) -> tuple[float, list[bool]]:
    def passes(student: Path) -> bool:
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        command.append(str(folder / "test_stats.py"))
        return (
            subprocess.run(command, cwd=student, capture_output=True, check=False).returncode == 0
        )

    start = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(passes, sorted(folder.glob("class/*"))))
    return time.monotonic() - start, passed


def graded(judge: Path, folder: Path, jobs: int) -> tuple[float, list[bool]]:
    command = [str(judge), "grade", "test_stats.py", "class", "--out", "out", f"--jobs={jobs}"]
    environment = {**os.environ, "JUDGE_CACHE_DIR": str(folder / "cache")}
    start = time.monotonic()
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    seconds = time.monotonic() - start
    rows = json.loads((folder / "out/results.json").read_text())["submissions"]
    return seconds, [row["verdict"] == "AC" and not row["review"] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the judge binary")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    print(
        f"| {args.students} students | pytest for each | `judge grade` | ratio |\n"
        + "| --- " * 4
        + "|"
    )
    for name, tests in [("17 visible tests", TESTS), ("the same and a hidden one", TESTS + HIDDEN)]:
        with tempfile.TemporaryDirectory(prefix="bench-course-") as root:
            folder = Path(root)
            (folder / "test_stats.py").write_text(tests)
            for number in range(args.students):
                (folder / f"class/s{number:04}").mkdir(parents=True)
                (folder / f"class/s{number:04}/stats.py").write_text(SOLUTION.format(number=number))
            floor, expected = by_hand(folder, args.jobs)
            seconds, passed = graded(args.judge.resolve(), folder, args.jobs)
        if passed != expected or not any(passed):
            sys.exit("judge and pytest disagree, or nobody passes")
        print(f"| {name} | {floor:.1f} s | {seconds:.1f} s | {seconds / floor:.2f} |", flush=True)


if __name__ == "__main__":
    main()
