#!/usr/bin/env python3
"""Grades real Python assignments with `judge` and with their own runners, and lists where they differ.

The material is a folder with the checkouts that `docs/agreement.md` lists, each named after its owner.
A class is each solution that the course has, its starter code, and seeded mutants of a solution. Run it
with a Python that has `.ci/requirements.txt` and jmu_pytest_utils, and that is first on PATH.
"""

from __future__ import annotations

import argparse
import ast
import collections
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUNNER = Path(__file__).resolve().with_name("course_runner.py")
OTHER_OPERATOR = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Lt: ast.LtE}
OTHER_OPERATOR |= {ast.Gt: ast.GtE, ast.Eq: ast.NotEq, ast.And: ast.Or, ast.Or: ast.And}
RUNNER_SECONDS = 20

Files = dict[str, str]


@dataclass
class Assignment:
    folder: Path
    runner: list[str]
    # The first is a solution.
    submissions: list[Files]
    # Whether the folder is given that solution, which it has under another name.
    gets_solution: bool = False


def mutant(files: Files, seed: int) -> Files:
    """One operator or number differs."""
    path = min(files)
    tree, chance = ast.parse(files[path]), random.Random(seed)
    places: list[Any] = [
        node
        for node in ast.walk(tree)
        if type(getattr(node, "op", None) or getattr(node, "ops", [0])[0]) in OTHER_OPERATOR
        or (isinstance(node, ast.Constant) and type(node.value) is int)
    ]
    for node in chance.sample(places, min(1, len(places))):
        if isinstance(node, ast.Constant):
            node.value = int(str(node.value)) + 1
        elif isinstance(node, ast.Compare):
            node.ops[0] = OTHER_OPERATOR[type(node.ops[0])]()  # type: ignore[call-overload]
        else:
            node.op = OTHER_OPERATOR[type(node.op)]()
    shebang = files[path].partition("\n")[0] + "\n" if files[path].startswith("#!") else ""
    return {**files, path: shebang + ast.unparse(tree) + "\n"}


def read(folder: Path, pattern: str) -> Files:
    return {str(it.relative_to(folder)): it.read_text() for it in sorted(folder.glob(pattern))}


def gradescope(top: Path) -> Iterator[Assignment]:
    source = top / "gradescope/python/src"
    samples = [source / "solution", *sorted(source.glob("inco*"))]
    yield Assignment(source, ["gradescope", "tests"], [read(it, "*.py") for it in samples])


def ada(top: Path) -> Iterator[Assignment]:
    folder = top / "Ada-C19"
    own = [{"adagrams/game.py": it.read_text()} for it in sorted(top.glob("adagrams*.py"))]
    yield Assignment(folder, ["pytest"], [*own, read(folder, "adagrams/game.py")])


def jmu(top: Path) -> Iterator[Assignment]:
    for folder in sorted(top.glob("JMU-CS/examples/[1-79]_*")):
        code = read(folder, "**/*.py")
        own = {it: code[it] for it in code if not Path(it).name.startswith(("test", "_", "grader"))}
        yield Assignment(folder, ["pytest"], [own])


def tiny_projects(top: Path) -> Iterator[Assignment]:
    for tests in sorted(top.glob("kyclark/[0-9]*/test.py")):
        code = tests.read_text()
        program = code.partition("prg = './")[2].partition("'")[0]
        solutions = read(tests.parent, "solution*.py").values()
        # The others read files from outside their folders.
        if program and solutions and "../" not in code + "".join(solutions):
            own = [{program: text} for text in solutions]
            yield Assignment(tests.parent, ["pytest", "test.py"], own[:2])


def helsinki(top: Path) -> Iterator[Assignment]:
    for tests in sorted(top.glob("marekzelinka/part*/test")):
        if own := read(tests.parent, "src/*.py"):
            yield Assignment(tests.parent, ["unittest"], [own])


def exercism(top: Path) -> Iterator[Assignment]:
    for config in sorted(top.glob("exercism/exercises/*/*/.meta/config.json")):
        files, folder = json.loads(config.read_text())["files"], config.parents[1]
        name, example = files["solution"][0], (files.get("example") or files["exemplar"])[0]
        own = [{name: (folder / example).read_text()}, read(folder, name)]
        yield Assignment(folder, ["pytest"], own, gets_solution=True)


COURSES = {it.__name__: it for it in (gradescope, ada, jmu, tiny_projects, helsinki, exercism)}


def write(folder: Path, files: Files) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
        (folder / path).chmod(0o755 if text.startswith("#!") else 0o644)


def own_results(assignment: Assignment, files: Files, folder: Path) -> dict[str, list[Any]] | None:
    """`None` if the runner does not end."""
    shutil.copytree(assignment.folder, folder, ignore=shutil.ignore_patterns(".git"))
    write(folder, files)
    limit = ["prlimit", f"--as={2 << 30}", "timeout", "-s", "KILL", str(RUNNER_SECONDS)]
    command = [*limit, sys.executable, "-B", str(RUNNER), *assignment.runner]
    run = subprocess.run(command, cwd=folder, input=b"", capture_output=True, check=False)
    return json.loads(run.stdout) if run.stdout else None


def compare(
    judge: Path, assignment: Assignment, work: Path, counts: collections.Counter[str]
) -> None:
    name, solution = assignment.folder.name, assignment.submissions[0]
    submissions = assignment.submissions + [mutant(solution, seed) for seed in range(2)]
    shutil.copytree(assignment.folder, work / name, ignore=shutil.ignore_patterns(".git"))
    write(work / name / "solution", solution if assignment.gets_solution else {})
    for number, files in enumerate(submissions):
        write(work / f"class/s{number}", files)
    command = [str(judge), "grade", name, "class", "--out", "out"]
    run = subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)
    counts["assignments"] += 1
    if not (work / "out/results.json").exists():
        counts["refused"] += 1
        print(f"  {name}: {run.stderr.strip()[-400:]}", file=sys.stderr)
        return
    rows = json.loads((work / "out/results.json").read_text())["submissions"]
    for row, files in zip(rows, submissions):
        theirs = own_results(assignment, files, work / f"own-{row['student']}")
        counts["submissions"] += 1
        counts["marked"] += bool(row["review"])
        counts["unconfirmed"] += any(
            it.get("check", "confirmed") != "confirmed" for it in row["tests"]
        )
        if row["review"]:
            print(f"  {name}, {row['student']} is marked: {row['review']}", file=sys.stderr)
        for test in row["tests"] if theirs is not None else []:
            own_name = test["name"].rpartition(".py::")[2]
            other = ((theirs or {}).get(own_name) or [None]).pop(0)
            has_passed = other[0] if isinstance(other, list) else bool(other)
            # Gradescope's sample draws this score at random.
            if own_name == "TestPartialCredit::test_partial":
                continue
            counts["results"] += 1
            if has_passed != (test["verdict"] == "AC"):
                counts["differ"] += 1
                print(
                    f"  {name}, {row['student']}, {own_name}: {other}; {test['verdict']} {test['message']}",
                    file=sys.stderr,
                )
        for missed in (it for it, left in (theirs or {}).items() if any(left)):
            counts["differ"] += 1
            print(f"  {name}, {row['student']}: {missed} passes only there", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the judge binary")
    parser.add_argument("material", type=Path, help="the folder of the checkouts")
    parser.add_argument("names", nargs="*", default=list(COURSES), help=", ".join(COURSES))
    parser.add_argument("--most", type=int, default=30, help="a seeded sample of each course")
    args = parser.parse_args()
    columns = [
        "assignments",
        "refused",
        "submissions",
        "results",
        "differ",
        "marked",
        "unconfirmed",
    ]
    print(f"| course | {' | '.join(columns)} |\n" + "| --- " * (len(columns) + 1) + "|")
    for name in args.names:
        assignments = list(COURSES[name](args.material.resolve()))
        random.Random(0).shuffle(assignments)
        counts: collections.Counter[str] = collections.Counter()
        for assignment in assignments[: args.most]:
            with tempfile.TemporaryDirectory(prefix="compare-courses-") as work:
                compare(args.judge.resolve(), assignment, Path(work), counts)
        print(f"| {name} | {' | '.join(str(counts[it]) for it in columns)} |", flush=True)


if __name__ == "__main__":
    main()
