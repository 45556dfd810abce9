"""Runs the tests sealed, with the submission at the other end of stdin and stdout.

It reads its order from a file and reports on stderr, in the words of `kind/unit/protocol.rs`.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import re
import sys

from . import failures, sources
from .cases import Case
from .folder import Folder
from .handles import extend_handles, see_through_handles
from .plain import is_plain_test, tests_identity
from .remote import Remote
from .run import Run
from .surroundings import content_of

ORDER = ".judge-order"
PR_SET_DUMPABLE = 4
# With one of these, two runs of an honest submission may differ.
UNSTEADY = {"random", "secrets", "uuid", "time", "datetime", "threading", "numpy", "logging"}
# A sealed run may cause these by itself.
OWN_ERRORS: tuple[type[Exception], ...] = (
    RecursionError,
    MemoryError,
    OSError,
    ImportError,
    EOFError,
)
OWN_ERRORS += (AttributeError, TypeError)

prctl = ctypes.CDLL(None).prctl


def names_withheld_module(folder: Folder) -> bool:
    """Whether a file that the tests expect imports one with answers in it."""
    withheld = folder.module_names(set(folder.withheld) - set(folder.test_files))
    own = (it for it in folder.students if it in folder.student_files and it.endswith(".py"))
    for path in own if withheld else []:
        if withheld & sources.imported_names(sources.parse(folder, path)):
            return True
    return False


class Tester(Run):
    def __init__(self, folder: Folder, order: bytes) -> None:
        super().__init__(folder, order, os.dup(2))
        link = Remote.over_standard_streams(is_tester=True)
        assert isinstance(link, Remote)
        self.link = link
        self.case: Case | None = None
        self.has_plain_imports = False
        self.names_withheld_module = names_withheld_module(folder)
        # The link's counts when the current test, or the import of the tests, began.
        self.requests = self.objects = self.side_effects = 0

    def before_import(self) -> None:
        super().before_import()
        extend_handles()
        # No message of this run is shown, so pytest need not rewrite the assertions.
        sys.meta_path[:] = [it for it in sys.meta_path if not hasattr(it, "mark_rewrite")]
        self.link.start(self.folder)

    def choose(self, cases: list[Case]) -> list[Case]:
        cases += [
            self.doctest(key, *json.loads(it))
            for key, it in self.extras.items()
            if it and key in self.wanted
        ]
        link = self.link
        self.has_plain_imports = (
            not link.objects
            and not link.hides_names
            and link.explain(link.requests) == "plain_values"
        )
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if self.folder.within(file) in self.folder.test_files:
                see_through_handles(vars(module))
        return super().choose(cases)

    def doctest(self, key: str, module_name: str, docstring: str, flags: int) -> Case:
        """The teacher's examples, whatever the student has made of the docstring."""
        doctest, module = importlib.import_module("doctest"), importlib.import_module(module_name)
        used = set(dir(module)) & set(re.findall(r"\w+", docstring))
        names = {name: getattr(module, name) for name in used}
        test = doctest.DocTestParser().get_doctest(docstring, names, key, None, None)
        case = Case(key.partition("::")[0], key, None, [], doctest.DocTestCase(test, flags))
        case.key = key
        return case

    def start(self, case: Case) -> None:
        link, self.case = self.link, case
        self.requests, self.objects = link.requests, link.objects
        self.side_effects = link.side_effects
        super().start(case)

    def conclude(self, key: str, error: BaseException | None, printed: str = "") -> None:
        # The judge takes the test that was running for unfinished, and starts again for the rest.
        if self.link.loss is not None:
            os._exit(0)
        self.say(key, "cause", self.cause_of(error))
        self.say(key, "pass" if error is None else "fail")
        del self.wanted[key]

    def cause_of(self, error: BaseException | None) -> str:
        link = self.link
        # A program that a test starts is not sealed from the tests' files.
        if self.names_withheld_module or self.has_changed_code():
            return "imports_tests"
        if link.requests == self.requests:
            return "untouched"
        if error is None and link.objects == self.objects:
            return ""
        cause = link.explain(link.requests - self.requests)
        if cause in ("equals_anything", "imports_tests", "own_object"):
            return str(cause)
        if error is None or link.objects > self.objects:
            return "own_object"
        if cause != "plain_values":
            return ""
        is_students = "remote_text" in vars(error) and not isinstance(error, OWN_ERRORS)
        if not is_students and not failures.is_assertion(error):
            return ""
        return "plain_values" if self.shares_only_values() else ""

    def has_changed_code(self) -> bool:
        own = (it for it in self.folder.withheld if it in self.folder.teachers)
        return any(content_of(self.folder.full(it)) != self.folder.contents[it] for it in own)

    def shares_only_values(self) -> bool:
        link = self.link
        if link.side_effects > self.side_effects or not self.has_plain_imports:
            return False
        # A set may have another order once it has crossed.
        if UNSTEADY & link.students_imports or {set, frozenset} & link.codec.ways.keys():
            return False
        if any(map(tests_identity, link.students_sources)):
            return False
        return self.case is not None and is_plain_test(self.folder, self.case)


def main(folder: Folder) -> None:
    # A test may start the student's program, which must not get at this process's memory or files.
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    with open(ORDER, "rb") as file:
        order = file.read()
    os.remove(ORDER)
    Tester(folder, order).run()
