"""Finds the statements that belong to the hidden tests: their own, and those that only they lead to."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterable
from typing import Any

from . import sources
from .folder import Folder, Refusal

Place = tuple[str, str]


def names_used(nodes: Iterable[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        # An argument may be a fixture, and a text the name of one, or of a module.
        for field in ("id", "attr", "arg", "module", "value"):
            if isinstance(value := getattr(node, field, None), str) and len(value) < 80:
                names.update(value.split("."))
        if isinstance(node, ast.alias):
            names.update(node.name.split("."))
    return names


def names_defined(statement: ast.AST) -> set[str]:
    """Or changed, as by `CASES.append(1)`."""
    if isinstance(statement, sources.DEFINITIONS):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if getattr(node.value.func, "attr", "") in ("append", "extend", "update", "add"):
                names.add(re.split(r"\W", ast.unparse(node.value.func))[0])
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            names.add(re.split(r"\W", ast.unparse(node))[0])
    return names - {""}


def local_names(statement: ast.stmt) -> set[str]:
    """The variables of a function's own, which mean nothing outside it."""
    if not isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return set()
    nodes = [node for inner in statement.body for node in ast.walk(inner)]
    assigned = {it.id for it in nodes if isinstance(it, ast.Name) and type(it.ctx) is ast.Store}
    declared = {name for it in nodes if isinstance(it, ast.Global) for name in it.names}
    members = {it.attr for it in nodes if isinstance(it, ast.Attribute)}
    return assigned - declared - members - names_used([statement.args, *statement.decorator_list])


def is_hidden_case(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or not ast.unparse(node.func).endswith("param"):
        return False
    return any(
        it.arg == "marks" and "hidden" in ast.unparse(it.value).lower() for it in node.keywords
    )


class Part:
    """A statement at the top of a file or in a class of tests, or one name of an import there."""

    def __init__(self, path: str, owner: str, statement: ast.stmt, uses: list[ast.AST]) -> None:
        self.path = path
        self.owner = owner
        self.statement = statement
        self.nodes = uses
        self.is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        self.defines = names_defined(uses[0] if self.is_import else statement)
        self.uses = names_used(uses) - local_names(statement)

    def module(self) -> str:
        return self.path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]

    def indent(self, source: bytes) -> bytes:
        return source.splitlines()[self.statement.lineno - 1][: self.statement.col_offset]

    def place(self) -> Place:
        return self.path, f"{self.owner}.{getattr(self.statement, 'name', '')}".lstrip(".")


class Pruning:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        hidden, visible = folder.setup["hidden"], folder.setup["visible"]
        self.visible = {tuple(place) for places, _ in visible for place in places}
        self.hidden = {tuple(place) for places, _ in hidden for place in places} - self.visible
        self.trees = {it: sources.parse(folder, it) for it in folder.contents if it.endswith(".py")}
        self.students = [self.trees[it] for it in folder.students if it in self.trees]
        self.parts: list[Part] = []
        # All that the hidden tests lead to, whether or not the visible ones do too.
        self.of_hidden: set[Part] = set()
        # The values of single hidden cases, which give way to `None`.
        self.values: dict[str, list[ast.expr]] = {}
        for path in (it for it in folder.teachers if it in self.trees):
            self.values[path] = take_hidden_values(path, self.trees[path])
            self.add_parts(path, "", self.trees[path].body)
        for places, is_case in hidden:
            own, *classes = map(tuple, places)
            is_cut = own[1] and "<locals>" not in own[1] and own in self.hidden
            is_cut = is_cut or is_case and any(self.values.values())
            # A hidden class may inherit visible tests, and give them other data.
            if not is_cut and self.hidden.isdisjoint(classes):
                raise Refusal(f"a hidden test of {own[0]} has no code of its own to leave out")

    def add_parts(self, path: str, owner: str, body: list[ast.stmt]) -> None:
        for statement in body:
            name = f"{owner}.{getattr(statement, 'name', '')}".lstrip(".")
            holds_tests = (path, name) in self.visible or (path, name) in self.hidden
            if isinstance(statement, ast.ClassDef) and holds_tests:
                self.parts.append(Part(path, owner, statement, [*statement.bases]))
                self.add_parts(path, name, statement.body)
                # The decorators stay or go with the members.
                for member in (it for it in self.parts if (it.path, it.owner) == (path, name)):
                    member.nodes += statement.decorator_list
                    member.uses |= names_used(statement.decorator_list)
            elif isinstance(statement, (ast.Import, ast.ImportFrom)):
                for alias in statement.names:
                    single = copy.copy(statement)
                    single.names = [alias]
                    self.parts.append(Part(path, owner, statement, [single]))
            else:
                self.parts.append(Part(path, owner, statement, [statement]))

    def reached(self, start: list[Part], names: Iterable[str], among: list[Part]) -> set[Part]:
        """A name means the definition in the same file, if there is one that is no import."""
        by_name: dict[str, list[Part]] = {}
        for part in among:
            for name in part.defines:
                by_name.setdefault(name, []).append(part)
        found = set(start)
        wanted = [("", name) for name in names] + [
            (it.path, name) for it in start for name in it.uses
        ]
        for path, name in wanted:
            named = by_name.get(name, [])
            own = [it for it in named if it.path == path]
            is_local = any(not it.is_import for it in own)
            for part in own if is_local else own + [it for it in named if not it.is_import]:
                if part not in found:
                    found.add(part)
                    wanted += [(part.path, used) for used in part.uses]
        return found

    def dropped(self) -> set[Part]:
        def is_hidden_test(part: Part) -> bool:
            is_own = part.place() in self.hidden and not isinstance(part.statement, ast.ClassDef)
            is_main = isinstance(part.statement, ast.If) and "__name__" in part.uses
            is_unneeded = is_main or isinstance(part.statement, ast.Assert)
            return is_own or is_unneeded or (part.path, part.owner) in self.hidden

        tests = list(filter(is_hidden_test, self.parts))
        values = names_used(it for values in self.values.values() for it in values)
        self.of_hidden = self.reached(tests, values, self.parts)
        others = [part for part in self.parts if not is_hidden_test(part)]
        needed = [it for it in others if it not in self.of_hidden or is_needed(it, self.visible)]
        # Students' code may import a helper, but never the tests.
        names = names_used(self.students)
        helpers = (it for it in others if it.path not in self.folder.withheld)
        needed += [it for it in helpers if it.defines & names and it.module() in names]
        return set(self.parts) - self.reached(needed, [], others)


def is_needed(part: Part, visible: set[Any]) -> bool:
    """Whether the framework may use it without its being named."""
    hooks = ("setUp", "tearDown", "setup", "teardown", "pytest", "load_tests", "__")
    is_hook = any(name.startswith(hooks) for name in part.defines) or "autouse" in part.uses
    return (
        is_hook
        or isinstance(part.statement, ast.ClassDef)
        and bool(part.owner)
        or part.place() in visible
    )


def take_hidden_values(path: str, tree: ast.Module) -> list[ast.expr]:
    loops = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp, ast.Lambda, ast.Return)
    for loop in (it for it in ast.walk(tree) if isinstance(it, loops)):
        if any(map(is_hidden_case, ast.walk(loop))):
            raise Refusal(f"{path} computes hidden cases among visible ones")
    for alias in (it for it in ast.walk(tree) if isinstance(it, (ast.Assign, ast.AnnAssign))):
        name, _, value = ast.unparse(alias).partition(" = ")
        if value.endswith("mark.hidden") and "hidden" not in name.lower() and name != "pytestmark":
            raise Refusal(f"{path} has another name for the mark `hidden`")
    values = []
    for node in [it for it in ast.walk(tree) if is_hidden_case(it)]:
        assert isinstance(node, ast.Call)
        values += node.args + [it.value for it in node.keywords if it.arg == "id"]
        node.args, node.keywords = [], [it for it in node.keywords if it.arg != "id"]
    return values
