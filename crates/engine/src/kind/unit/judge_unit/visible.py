"""Makes the files for a run of the visible tests alone.

`pruning.py` says which statements go. Comments go too, and lines keep their numbers. A file stays only
if the code that is left names it.
"""

from __future__ import annotations

import ast
import fnmatch
import importlib.util
import io
import os
import re
import tokenize

from . import sources
from .folder import Folder, Refusal
from .pruning import Part, Pruning, names_used

ALWAYS_KEPT = ("__init__.py", "conftest.py")


def without_comments(source: bytes) -> list[bytes]:
    text = importlib.util.decode_source(source)
    lines = text.encode().splitlines()
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT and not token.string.startswith("#!"):
            row = token.start[0] - 1
            lines[row] = lines[row].rstrip()[: -len(token.string.rstrip().encode())]
    return lines


def replace(lines: list[bytes], first: int, last: int, text: bytes) -> None:
    lines[first - 1 : last] = [text] + [b""] * (last - first)


def pruned_text(pruning: Pruning, path: str, dropped: set[Part]) -> str:
    lines = without_comments(pruning.folder.contents[path])
    for value in sorted(pruning.values[path], key=lambda it: (it.lineno, it.col_offset))[::-1]:
        last = value.end_lineno or value.lineno
        before, after = (
            lines[value.lineno - 1][: value.col_offset],
            lines[last - 1][value.end_col_offset :],
        )
        replace(lines, value.lineno, last, before + b"None" + after)
    parts = [part for part in pruning.parts if part.path == path]
    for part in parts:
        statement = part.statement
        first, last = sources.first_line(statement), statement.end_lineno or statement.lineno
        if isinstance(statement, ast.ClassDef) and part.place() in pruning.hidden:
            # It stays, empty and bare, for the code that lists it.
            lines[first - 1 : statement.lineno - 1] = [b""] * (statement.lineno - first)
        elif part in dropped:
            # The other names of an import may stay.
            rest = [it.nodes[0] for it in parts if it.statement is statement and it not in dropped]
            text = "; ".join(map(ast.unparse, rest)) or "pass"
            replace(lines, first, last, part.indent(pruning.folder.contents[path]) + text.encode())
    return b"\n".join([*lines, b""]).decode(errors="replace")


def closeness(path: str, texts: list[str]) -> int:
    """How nearly the texts name the file: by its name 3, by its stem 2, by a folder or a pattern 1."""
    *folders, name = path.split("/")
    words = {word for text in texts for word in re.split(r"[^\w-]+", text)}
    if any(re.search(rf"(^|[^\w-]){re.escape(name)}\b", text) for text in texts if name in text):
        return 3
    if name.rpartition(".")[0] in words:
        return 2
    patterns = (text for text in texts if "*." in text)
    return int(not words.isdisjoint(folders) or any(fnmatch.fnmatch(name, it) for it in patterns))


def kept_code(pruning: Pruning, dropped: set[Part]) -> set[str]:
    """The files of the visible tests, and the Python files that these or the students' come to name."""
    code = [it for it in pruning.folder.teachers if it in pruning.trees]
    paths = {path for path, _ in pruning.visible} | {it for it in code if it.endswith(ALWAYS_KEPT)}
    names, kept = names_used(pruning.students), set(pruning.parts) - dropped
    while True:
        names = names.union(*(part.uses for part in kept if part.path in paths))
        named = {it for it in code if os.path.basename(it).removesuffix(".py") in names}
        if named <= paths:
            return paths
        paths |= named


def visible_files(folder: Folder) -> list[tuple[str, str | None]]:
    """Each with its new text, if it is code."""
    pruning = Pruning(folder)
    dropped = pruning.dropped()
    code = kept_code(pruning, dropped)
    hidden: list[ast.AST] = [value for values in pruning.values.values() for value in values]
    visible: list[ast.AST] = list(pruning.students)
    for part in pruning.parts:
        (hidden if part in dropped or part.path not in code else visible).extend(part.nodes)
    hidden_texts = [text for node in hidden for text in sources.strings(node)]
    visible_texts = [text for node in visible for text in sources.strings(node)]
    visible_texts.append(folder.setup["commands"])
    shared = [node for part in pruning.of_hidden for node in part.nodes]
    shared_texts = [text for node in shared for text in sources.strings(node)]
    files: list[tuple[str, str | None]] = []
    for path in folder.teachers:
        if path in code:
            files.append((path, pruned_text(pruning, path, dropped)))
        elif path not in pruning.trees:
            near, far = closeness(path, visible_texts), closeness(path, hidden_texts)
            # Through a folder that both kinds of test name, a hidden one may read any file.
            far = max(far, min(closeness(path, shared_texts), 1))
            if near > far or near == far > 1 or path in (folder.setup["ini"], "Makefile"):
                files.append((path, None))
    return files


def main(folder: Folder) -> dict[str, object]:
    try:
        files = visible_files(folder)
        for path, text in files:
            compile(text or "", path, "exec", dont_inherit=True)
    except (Refusal, SyntaxError, tokenize.TokenError) as cause:
        return {"Err": str(cause)}
    return {"Ok": files}
