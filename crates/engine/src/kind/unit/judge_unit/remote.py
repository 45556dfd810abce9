"""The tests' side of a sealed run, where each of the student's modules is only a stand-in."""

from __future__ import annotations

import builtins
import importlib.machinery
import os
import random
import re
import sys
import tempfile
import types
from typing import Any, NoReturn

from judge_sealed.handles import Handle
from judge_sealed.link import Link

from .folder import Folder
from .surroundings import Patches, WrittenFiles

IMPORT_LINE = re.compile(rb"(?m)^[ \t]*(?:import|from) +([\w., ]+)")
# Tests replace its streams and its list of modules all the time, and those are no patches.
UNWATCHED = {"sys"}
CODE_KINDS = {"function", "builtin_function_or_method", "module", "type", "_lru_cache_wrapper"}
# The import system and the frameworks look for these, and they stay on this side.
OWN_ATTRIBUTES = {"__spec__", "__loader__", "__name__", "__package__", "__path__", "__file__"}
OWN_ATTRIBUTES |= {"__cached__", "__builtins__"}


class NeedsOneProcess(BaseException):
    """A test has tried to take the submission's code into its own process."""


class Remote(Link):
    """Before each request, it brings the submission's surroundings into line with the tests'."""

    def start(self, folder: Folder) -> None:
        self.folder = folder
        self.files = WrittenFiles()
        self.patches = Patches()
        self.process: tuple[Any, ...] = self.process_now()
        self.seeds: list[Any] = []
        # Counts since the run began: requests, and signs that more than plain values were shared.
        self.requests = self.objects = self.side_effects = 0
        self.compiled_from_students = ""
        # Whether `import *` would have replaced a name that the tests have.
        self.hides_names = False
        self.students_sources = {
            folder.contents[it] for it in folder.students if it.endswith(".py")
        }
        self.students_sources -= {b"", b"\n", *(folder.contents[it] for it in folder.teachers)}
        self.students_imports = {
            word.decode()
            for source in self.students_sources
            for line in IMPORT_LINE.findall(source)
            for word in re.split(rb"[, ]+", line)
        }
        self.patches.watch("builtins", builtins)
        libraries = (
            (self.students_imports | {"os.path"}) - UNWATCHED - folder.module_names(folder.contents)
        )
        for name in libraries & sys.modules.keys():
            self.patches.watch(name, sys.modules[name])
        super().request("meet", self.hear_of, self.read)
        sys.meta_path.insert(0, Finder(self))
        sys.addaudithook(self.keep_code_out)
        self.share_seeds()

    def share_seeds(self) -> None:
        usual = random.seed

        def seed(a: Any = None, version: int = 2) -> None:
            usual(a, version)
            self.seeds = [] if a is None else [a]

        vars(random)["seed"] = seed
        if "random" in self.patches.modules:
            self.patches.watch("random", random)

    def process_now(self) -> tuple[Any, ...]:
        folder = getcwd()
        variables = getattr(os.environ, "_data", os.environ)
        return folder, tuple(sys.argv), variables.copy(), sys.getrecursionlimit()

    def call(self, function: Handle, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        # No shared value is forgotten, since a test may hold one of a module's own lists.
        return self.request("call", function, tuple(named), *arguments, *named.values())

    def request(self, verb: str, *values: Any, **options: Any) -> Any:
        with self.lock:
            self.requests += 1
            self.side_effects += verb in ("setattr", "delattr")
            self.send_surroundings()
            return super().request(verb, *values, **options)

    def send_surroundings(self) -> None:
        files, patches, now = self.files.changes(), self.patches.changes(), self.process_now()
        process: tuple[Any, ...] = ()
        # pytest names the current test in a variable.
        now[2].pop(b"PYTEST_CURRENT_TEST", None)
        if now != self.process:
            self.process = now
            process = (
                (self.folder.within(now[0] + "/x") or now[0] + "/x")[:-1],
                now[1],
                tuple(os.environ.items()),
                now[3],
            )
        seeds, self.seeds = tuple(self.seeds), []
        if files or patches or process or seeds:
            self.side_effects += 1
            super().request("surround", files, patches, process, seeds)

    def hear_of(self, printed: Any, files: Any) -> None:
        self.side_effects += bool(files)
        for stream, text in printed:
            (sys.stdout if stream == "stdout" else sys.stderr).write(text)
        self.files.apply(files, self.may_change)

    def read(self, method: str, size: int) -> Any:
        self.side_effects += 1
        return sys.stdin.read(size) if method == "read" else sys.stdin.readline(size)

    def may_change(self, path: str) -> bool:
        own = self.folder.within(os.path.realpath(path))
        is_scratch = own is not None or path.startswith(("/tmp/", tempfile.gettempdir() + "/"))
        return (
            is_scratch
            and own not in self.folder.teachers
            and not path.endswith((".py", ".pyc", ".so"))
        )

    def read_other(self, tag: str, parts: list[Any]) -> Any:
        self.objects += tag == "mine" and parts[-1] not in CODE_KINDS
        return super().read_other(tag, parts)

    def write_other(self, value: Any) -> list[Any]:
        self.side_effects += type(value) is not Handle
        return super().write_other(value)

    def keep_code_out(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "compile" and isinstance(arguments[0], (bytes, str)):
            source = arguments[0] if isinstance(arguments[0], bytes) else arguments[0].encode()
            self.compiled_from_students = str(arguments[1]) * (source in self.students_sources)
        elif event == "exec":
            file = getattr(arguments[0], "co_filename", None)
            if (
                file == self.compiled_from_students
                or self.folder.within(file) in self.folder.students
            ):
                self.intrude()

    def exported(self, module: RemoteModule, importers: dict[str, Any]) -> list[str]:
        """What `import *` takes. The tests keep their own `abs` and their own `math`."""
        names = []
        for name in self.request("export", module._judge_module):
            is_library = type(sys.modules.get(name)) is types.ModuleType
            if is_library:
                vars(module)[name] = sys.modules[name]
            is_own = name in importers and type(importers[name]) is not Handle
            if is_own or hasattr(builtins, name):
                self.hides_names |= not is_library
            else:
                names.append(name)
        return names

    def intrude(self) -> NoReturn:
        raise NeedsOneProcess

    def explain(self, requests: int) -> Any:
        return super().request("explain", requests)


getcwd = os.getcwd


class RemoteModule(types.ModuleType):
    _judge_module: Handle

    def __getattr__(self, name: str) -> Any:
        handle = vars(self).get("_judge_module")
        if handle is None or name in OWN_ATTRIBUTES:
            raise AttributeError(name)
        if name == "__all__":
            return handle._judge_link.exported(self, sys._getframe(1).f_globals)
        value = handle._judge_link.request("getattr", handle, name)
        # The link looks here for the class of an exception that the submission raises.
        if type(value) is type and issubclass(value, BaseException):
            vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in OWN_ATTRIBUTES or isinstance(value, types.ModuleType):
            vars(self)[name] = value
        else:
            setattr(self._judge_module, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._judge_module, name)

    def __dir__(self) -> Any:
        return dir(self._judge_module)


class Finder:
    """Lets no file in the folder be imported here but the teacher's."""

    def __init__(self, link: Remote) -> None:
        self.link = link
        self.folder = link.folder
        self.expected = {
            it.partition(".")[0] for it in self.folder.module_names(self.folder.student_files)
        }

    def find_spec(self, name: str, path: Any = None, target: object = None) -> Any:
        roots = [self.folder.full(root) for root in self.folder.roots()]
        is_expected = path is None and name in self.expected
        spec = importlib.machinery.PathFinder.find_spec(name, roots if is_expected else path)
        file = self.folder.within(spec.origin) if spec and spec.origin else None
        if spec is None or file is None:
            return None
        if file in self.folder.teachers:
            is_helper = file not in self.folder.test_files and not file.endswith("conftest.py")
            spec.loader = Helper(self.link, name, file)
            return spec if is_helper else None
        if path is None and not is_expected:
            outside = [it for it in sys.path if self.folder.within(it + "/x") is None]
            library = importlib.machinery.PathFinder.find_spec(name, outside)
            if library or name in sys.builtin_module_names:
                return library
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: Any) -> RemoteModule:
        return RemoteModule(spec.name)

    def exec_module(self, module: RemoteModule) -> None:
        handle = self.link.request("load", module.__name__, "_judge_module" in vars(module))
        vars(module).update(_judge_module=handle, __doc__=handle.__doc__)


class Helper(importlib.machinery.SourceFileLoader):
    """Loads one of the teacher's modules as it arrived, whatever a program has written since."""

    def __init__(self, link: Remote, name: str, file: str) -> None:
        super().__init__(name, link.folder.full(file))
        self.link = link
        self.file = file

    def get_code(self, fullname: str) -> types.CodeType:
        return compile(self.link.folder.contents[self.file], self.path, "exec", dont_inherit=True)

    def exec_module(self, module: types.ModuleType) -> None:
        super().exec_module(module)
        is_shared = not self.link.students_imports.isdisjoint([self.name, self.name.split(".")[-1]])
        if is_shared and self.file not in self.link.folder.withheld:
            self.link.patches.watch(self.name, module)
