#!/usr/bin/env python3
"""Holds the crates below the command line to docs/architecture.md.

Each may use only the crates below it, none of the command line's libraries,
and no modules that import each other in a circle.
"""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

ROOT = Path(__file__).resolve().parent.parent
BUNDLED = {"judge-problems", "judge-interactor", "judge-solutions", "judge-testgen"}
MAY_USE = {
    "sandbox": set(),
    "model": set(),
    "engine": {"judge-model", "judge-sandbox"},
    "formats": {"judge-model", "judge-sandbox", "judge-engine"} | BUNDLED,
    "server": {"judge-model", "judge-sandbox", "judge-engine", "judge-formats"} | BUNDLED,
}
COMMAND_LINE_ONLY = ("clap", "async-nats", "tree-sitter", "askama", "indicatif")
ACYCLIC = ("model", "engine", "formats", "server")


def forbidden_crates(crate: str) -> set[str]:
    command = f"cargo tree -p judge-{crate} -e normal,build --prefix none"
    tree = subprocess.check_output(command.split(), cwd=ROOT, text=True)
    used = {line.split()[0] for line in tree.splitlines()[1:] if line}
    banned = {name for name in used if name.startswith((*COMMAND_LINE_ONLY, "judge"))}
    return banned - MAY_USE[crate]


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


def cycle(crate: str) -> list[str]:
    """Modules that lie side by side and need each other, themselves or through their parts."""
    source = ROOT / "crates" / crate / "src"
    uses: dict[Module, list[Module]] = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts[-1] != "tests":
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
    if not graph:
        sys.exit(f"{crate}: found no imports to check")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main() -> None:
    faults = [
        f"{crate} must not depend on {name}"
        for crate in MAY_USE
        for name in sorted(forbidden_crates(crate))
    ]
    faults += [
        f"{crate} has an import cycle: {' -> '.join(found)}"
        for crate in ACYCLIC
        if (found := cycle(crate))
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
