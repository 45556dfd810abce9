"""Importing this starts a pytest session that has collected nothing yet.

Starting is most of the cost of a short run, and a warm interpreter pays it once. The session serves
tests that have no settings, and no `conftest.py` with a hook for the start.
"""

from __future__ import annotations

import contextlib
import io
import os

import pytest

from .with_pytest import CONFIG, parse

# The working folder, which is still empty in a warm interpreter.
ROOT = os.environ["HOME"]
NAMES = "python_files=test*.py *_test.py *_tests.py"

with contextlib.redirect_stdout(io.StringIO()):
    parse(ROOT, os.devnull, ["--noconftest", "-o", NAMES, ROOT])
    CONFIG.pluginmanager._noconftest = False
    SESSION = pytest.Session.from_config(CONFIG)
    CONFIG._do_configure()
    CONFIG.hook.pytest_sessionstart(session=SESSION)
