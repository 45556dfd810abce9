#!/usr/bin/env python3
"""Judges real samples with `judge` and with each data set's own harness, and lists where they differ.

Run it with a Python that has `.ci/requirements.txt`, `.ci/harnesses.txt` and sortedcontainers, and
that is first on PATH. The harnesses have no sandbox. Both sides' results are kept in the work
folder, so a run that was stopped goes on where it was.
"""

import argparse
import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

from real_samples import Material, Row, Work

WORK: dict[str, Callable[[Material], Work]] = {
    "HumanEval": lambda it: it.human_eval(5),
    "HumanEval+": lambda it: it.human_eval_plus(2),
    "MBPP": Material.mbpp,
    "MBPP+": Material.mbpp_plus,
    "LeetCodeDataset": Material.leet_code,
    "LiveCodeBench-functions": Material.live_code_bench_functions,
    "LiveCodeBench-programs": lambda it: it.live_code_bench_programs().only(range(240)),
    "APPS": Material.apps,
}
# A harness's results are saved after so many samples.
BATCH = 100
# With this limit, even a busy machine leaves a harness enough real time.
LONG_LIMIT = "120"


class Harness:
    """A data set's own harness, with what it has said of each sample so far."""

    def __init__(self, material: Material, work: Work, folder: Path) -> None:
        self.material, self.work, self.folder = material, work, folder
        self.file = folder / "harness.json"
        self.known = json.loads(self.file.read_text()) if self.file.exists() else {}
        problems = {row["task_id"]: digest(row) for row in work.problems}
        self.keys = [digest([problems[it["task_id"]], it]) for it in work.samples]

    def ask(self, places: list[int], *flags: str) -> list[Any]:
        part = self.work.only(places)
        return self.material.official(part, part.write(self.folder / "part"), *flags)

    def run(self, places: list[int], *flags: str) -> None:
        said = self.ask(places, *flags)
        self.known.update(zip((self.keys[place] for place in places), said))
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps(self.known))
        draft.replace(self.file)

    def results(self) -> list[Any]:
        missing = [place for place, key in enumerate(self.keys) if key not in self.known]
        for start in range(0, len(missing), BATCH):
            self.run(missing[start : start + BATCH])
        return [self.known[key] for key in self.keys]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def grade(judge: Path, work: Work, folder: Path) -> list[Row]:
    command = [str(judge), "grade", *work.write(folder), "--fail-fast", "--out", f"{folder}/out"]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr.decode()[-3000:])
    return [json.loads(line) for line in (folder / "out/results.jsonl").read_bytes().splitlines()]


def compare(name: str, judge: Path, material: Material, folder: Path) -> list[str]:
    """Prints the table's row, and gives a line on each sample with two verdicts."""
    work = WORK[name](material)
    rows, harness = grade(judge, work, folder), Harness(material, work, folder)
    ours = [
        [it["base_passed"], it["passed"]] if "base_passed" in it else it["passed"] for it in rows
    ]
    # The harnesses count real time, so a sample may have failed there only for want of a core.
    for place, (own, other) in enumerate(zip(ours, harness.results())):
        if own != other:
            harness.run([place], "--workers", "1")
    theirs = harness.results()
    lines, slow = [], 0
    for place, (row, own, other) in enumerate(zip(rows, ours, theirs)):
        if own != other:
            is_slow = row["passed"] and harness.ask([place], "--seconds", LONG_LIMIT) == [own]
            slow += is_slow
            there = "passes there only with more time" if is_slow else f"{other} there"
            here = f"{row['verdict']} here after {row['cpu_ms']:.0f} ms {row['message']}"
            lines.append(f"{name}, {row['task_id']}, line {row['line']}: {there}; {here}")
    counts = [sum(it in (True, [True, True]) for it in side) for side in (ours, theirs)]
    print("|", " | ".join(map(str, [name, len(rows), *counts, len(lines), slow])), "|", flush=True)
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the judge binary")
    parser.add_argument("material", type=Path, help="the folder of the checkouts")
    parser.add_argument("work", type=Path, help="a folder for the files and the results")
    parser.add_argument("names", nargs="*", default=list(WORK), help=", ".join(WORK))
    args = parser.parse_args()
    if unknown := set(args.names) - set(WORK):
        parser.error(f"there is no data set {min(unknown)}")
    print("| data set | samples | pass here | pass there | differ | of those, for time |")
    print("| --- " * 6 + "|")
    judge, material, work = args.judge.resolve(), Material(args.material), args.work.resolve()
    differences = [it for name in args.names for it in compare(name, judge, material, work / name)]
    print("", *differences, sep="\n")


if __name__ == "__main__":
    main()
