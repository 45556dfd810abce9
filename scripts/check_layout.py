#!/usr/bin/env python3
"""Holds the crates to docs/architecture.md.

Each may use only the crates below it, stays under a size, and has no modules
that import each other in a circle. Only `judge` knows the command line.
"""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

ROOT = Path(__file__).resolve().parent.parent
BUNDLED = {"problems", "interactor", "solutions", "testgen"}
ENGINE = {"model", "sandbox", "languages", "store", "engine"}
FORMATS = ENGINE | BUNDLED | {"formats"}
MAY_USE = {
    "sandbox": set(),
    "model": set(),
    "languages": {"model"},
    "report": {"model"},
    "store": {"model"},
    "engine": ENGINE,
    "queue": ENGINE,
    "formats": FORMATS,
    "datasets": FORMATS,
    "export": FORMATS,
    "grading": FORMATS | {"datasets", "queue", "report"},
    "server": FORMATS | {"datasets", "export"},
    "authoring": FORMATS | {"export"},
    "interactor": set(),
    "testgen": {"interactor"},
    "solutions": BUNDLED,
    "problems": BUNDLED,
}
COMMAND_LINE_ONLY = ("clap", "indicatif", "anstream")
MAX_LINES = 13_000


def forbidden_crates(crate: str) -> set[str]:
    command = f"cargo tree -p judge-{crate} -e normal,build --prefix none"
    tree = subprocess.check_output(command.split(), cwd=ROOT, text=True)
    used = {line.split()[0] for line in tree.splitlines()[1:] if line}
    banned = {name for name in used if name.startswith((*COMMAND_LINE_ONLY, "judge"))}
    return banned - {f"judge-{name}" for name in MAY_USE[crate]}


def paths(code: str) -> Iterator[Module]:
    """Every path in the code, with `a::{b, c}` spelled out."""
    group = re.compile(r"((?:\w+::)*)\{([\w\s:,*]*)\}")

    def spread(found: re.Match[str]) -> str:
        return ",".join(found[1] + item.strip() for item in found[2].split(","))

    for statement in re.findall(r"\buse [^;]*;", code):
        while group.search(statement):
            statement = group.sub(spread, statement)
        code += statement
    for path in re.findall(r"\w+(?:::\w+)+", code):
        yield tuple(path.split("::"))


def cycles(source: Path) -> list[list[str]]:
    """Modules that lie side by side and need each other, themselves or through their parts."""
    uses: dict[Module, list[Module]] = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts[-1] not in ("tests", "main"):
            code = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
            module = parts[:-1] if parts[-1] in ("mod", "lib") else parts
            uses[module] = list(paths(re.sub(r"//.*", "", code)))

    def resolve(at: Module, path: Module) -> Module:
        """The module that defines what the path names, through any re-export."""
        for name in path:
            if name in ("crate", "super"):
                at = () if name == "crate" else at[:-1]
            elif (*at, name) in uses:
                at = (*at, name)
            elif name != "self":
                for other in uses[at]:
                    is_ours = other[0] in ("crate", "super") or (*at, other[0]) in uses
                    if other[-1] == name and is_ours and other != path:
                        return resolve(at, other)
                break
        return at

    graph: dict[str, set[str]] = {}
    for module, used in uses.items():
        for target in (resolve(module, path) for path in used):
            for depth, (own, other) in enumerate(zip(module, target), 1):
                if own != other:
                    needs = graph.setdefault("::".join(module[:depth]), set())
                    needs.add("::".join(target[:depth]))
                    break
    if not graph and len(uses) > 2:
        sys.exit(f"{source}: found no imports to check")
    found = []
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            circle = list(reversed(error.args[1]))
            found.append(circle)
            graph[circle[0]].remove(circle[1])
        else:
            return found


def main() -> None:
    faults = []
    for source in sorted([*ROOT.glob("*/src"), *ROOT.glob("crates/*/src")]):
        crate = source.parent.name
        if crate != "judge":
            names = sorted(forbidden_crates(crate))
            faults += [f"{crate} must not depend on {name}" for name in names]
        for cycle in cycles(source):
            faults.append(f"{crate} has an import cycle: {' -> '.join(cycle)}")
        lines = sum(file.read_text().count("\n") for file in source.rglob("*.rs"))
        if lines > MAX_LINES:
            faults.append(f"{crate} has {lines} lines; split it below {MAX_LINES}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
