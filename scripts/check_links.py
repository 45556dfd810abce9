#!/usr/bin/env python3
"""Checks that what the project points to is there.

That is each relative link and anchor in the Markdown files, and each path under
docs/ that any file names, as a message or a comment may.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
FENCED = re.compile(r"^ *```.*?^ *```$", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
DOCS_PATH = re.compile(r"(?<![\w/.-])docs/[\w/-]+\.(?:md|png)(?:#[\w-]+)?")


def prose(text: str) -> str:
    """The Markdown without its blocks of code, and with its lines where they were."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), text)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    seen: Counter[str] = Counter()
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(page.read_text()), re.MULTILINE):
        words = LINK.sub("", heading).strip().lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def references(file: Path) -> Iterator[tuple[int, Path, str]]:
    """Each reference's line, the folder that it starts from, and its text."""
    text = file.read_text(errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        for path in DOCS_PATH.findall(line):
            yield number, ROOT, path
    if file.suffix == ".md":
        for number, line in enumerate(prose(text).split("\n"), 1):
            for link in LINK.findall(CODE.sub("", line)):
                if not re.match(r"[a-z]+:", link):
                    yield number, file.parent, link


def faults(file: Path) -> Iterator[str]:
    for number, folder, reference in references(file):
        path, _, anchor = unquote(reference).partition("#")
        target = folder / path if path else file
        place = f"{file.relative_to(ROOT)}:{number}"
        if not target.exists():
            yield f"{place}: there is no {path}"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{place}: {target.name} has no heading #{anchor}"


def main() -> None:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    files = [ROOT / name for name in names.split("\0")]
    found = {fault for file in files if file.is_file() for fault in faults(file)}
    if found:
        sys.exit("\n".join(sorted(found)))


if __name__ == "__main__":
    main()
