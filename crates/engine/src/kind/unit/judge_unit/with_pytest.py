"""Has pytest collect and run the tests. Importing this loads pytest and its installed plug-ins."""

from __future__ import annotations

import importlib
import inspect
import os
import pathlib
from collections.abc import Generator
from typing import Any

import _pytest.config
import pytest

from .cases import Case, Listener, give_keys
from .folder import Folder

# These would reorder the tests, or spread them over processes.
UNWANTED = ["randomly", "random_order", "xdist", "xdist.looponfail"]
# It would keep a descriptor of the warm interpreter's.
UNWANTED += ["faulthandler"]
OPTIONS = ["-s", "-qq", "--tb=no", "--continue-on-collection-errors"]
OPTIONS += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
NO_AUTOLOAD = "PYTEST_DISABLE_PLUGIN_AUTOLOAD"

CONFIG = _pytest.config.get_config([f"-pno:{name}" for name in UNWANTED])
CONFIG.pluginmanager.load_setuptools_entrypoints("pytest11")


def cause_of(error: BaseException) -> BaseException:
    """pytest wraps what an import raised."""
    is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
    return error.__cause__ or error if is_wrapper else error


class Plugin:
    def __init__(self, folder: Folder, listener: Listener) -> None:
        self.folder = folder
        self.listener = listener
        self.cases: dict[str, Case] = {}
        self.running: Case | None = None
        self.raised: BaseException | None = None
        self.error: BaseException | None = None
        self.has_passed = False

    def case_of(self, item: Any) -> Case:
        path, _, name = item.nodeid.partition("::")
        around = [node for node in reversed(item.listchain()) if isinstance(node, pytest.Class)]
        classes = [node.obj for node in around if inspect.isclass(node.obj)]
        return Case(path, name, getattr(item, "function", None), classes, item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        cases = list(map(self.case_of, items))
        give_keys(cases)
        chosen = self.listener.choose(cases)
        self.cases = {case.item.nodeid: case for case in chosen}
        items[:] = [case.item for case in chosen]

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect":
            self.listener.cannot_load(node.nodeid.partition("::")[0], cause_of(call.excinfo.value))

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            skip = pytest.skip.Exception(report.longrepr[-1])
            self.listener.cannot_load(report.nodeid.partition("::")[0], skip)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.running, self.error, self.has_passed = self.cases[nodeid], None, False
        self.listener.start(self.running)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        yield
        self.raised = call.excinfo and call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.passed:
            self.has_passed |= report.when == "call"
        # A plug-in may run a failed test again.
        elif report.outcome != "rerun":
            self.error = self.error or self.raised or AssertionError(str(report.longrepr))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""

    def pytest_runtest_logfinish(self) -> None:
        if self.error is not None or self.has_passed:
            self.stop(self.error)

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.stop(excinfo.value)

    pytest_keyboard_interrupt = pytest_internalerror

    def stop(self, error: BaseException | None) -> None:
        if self.running is not None:
            case, self.running = self.running, None
            self.listener.end(case, error)
        elif error is not None and not self.cases:
            self.listener.cannot_load("", cause_of(error))


def parse(root: str, ini: str, arguments: list[str]) -> None:
    object.__setattr__(CONFIG.invocation_params, "dir", pathlib.Path(root))
    arguments = ["-c", ini, "--rootdir", root, "--confcutdir", root, *OPTIONS, *arguments]
    # A student's folder may hold what looks like an installed plug-in.
    os.environ[NO_AUTOLOAD] = "1"
    CONFIG.hook.pytest_cmdline_parse(pluginmanager=CONFIG.pluginmanager, args=arguments)
    del os.environ[NO_AUTOLOAD]


def run(folder: Folder, listener: Listener) -> None:
    session = None
    if folder.setup["has_usual_start"]:
        session = importlib.import_module("judge_unit.pytest_session").SESSION
    plugin = Plugin(folder, listener)
    CONFIG.pluginmanager.register(plugin)
    files = [folder.full(path) for path in folder.test_files if path in folder.teachers]
    listener.before_import()
    try:
        if session is None:
            parse(folder.root, folder.setup["ini"] or os.devnull, files)
            CONFIG.hook.pytest_cmdline_main(config=CONFIG)
        else:
            CONFIG.args = files
            CONFIG.hook.pytest_collection(session=session)
            CONFIG.hook.pytest_runtestloop(session=session)
    except BaseException as error:  # noqa: BLE001
        plugin.stop(error)
