#!/usr/bin/env python3
"""Judges real samples with `judge` and with each data set's own harness, and lists where they differ.

Run it with a Python that has `.ci/requirements.txt`, `.ci/harnesses.txt` and sortedcontainers, and
that is first on PATH. The harnesses have no sandbox. Their results are kept in the work folder.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Callable

from real_samples import Material, Work

WORK: dict[str, Callable[[Material], Work]] = {
    "HumanEval": lambda it: it.human_eval(5),
    "HumanEval+": lambda it: it.human_eval_plus(2),
    "MBPP": Material.mbpp,
    "MBPP+": Material.mbpp_plus,
    "LeetCodeDataset": Material.leet_code,
    "LiveCodeBench-functions": Material.live_code_bench_functions,
    "LiveCodeBench-programs": Material.live_code_bench_programs,
    "APPS": Material.apps,
}


def compare(name: str, judge: Path, material: Material, folder: Path) -> None:
    work = WORK[name](material)
    paths, kept = work.write(folder), folder / "official.json"
    if not kept.exists():
        kept.write_text(json.dumps(material.official(work, paths)))
    command = [str(judge), "grade", *paths, "--fail-fast", "--out", str(folder / "out")]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    rows = [json.loads(line) for line in (folder / "out/results.jsonl").read_bytes().splitlines()]
    ours = [
        [it["base_passed"], it["passed"]] if "base_passed" in it else it["passed"] for it in rows
    ]
    theirs = json.loads(kept.read_text())
    others = [(row, other) for row, own, other in zip(rows, ours, theirs) if own != other]
    counts = [sum(it in (True, [True, True]) for it in side) for side in (ours, theirs)]
    print(f"| {name} | {len(rows)} | {counts[0]} | {counts[1]} | {len(others)} |", flush=True)
    for row, other in others:
        print(f"  {row['task_id']}, line {row['line']}: {other}; {row['verdict']} {row['message']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the judge binary")
    parser.add_argument("material", type=Path, help="the folder of the checkouts")
    parser.add_argument("work", type=Path, help="a folder for the files and the results")
    parser.add_argument("names", nargs="*", default=list(WORK), help=", ".join(WORK))
    args = parser.parse_args()
    print("| data set | samples | pass here | pass there | differ |\n" + "| --- " * 5 + "|")
    for name in args.names:
        compare(name, args.judge.resolve(), Material(args.material), args.work / name)


if __name__ == "__main__":
    main()
