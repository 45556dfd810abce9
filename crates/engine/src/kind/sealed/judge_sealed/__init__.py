"""Tests that run in one sandbox, on Python code that runs in another.

`values` and `link` are the protocol, and know nothing of tests. `submission` answers calls in the
submission's sandbox. `tester` runs in the problem's, with one of the `*_tests` modules.
"""
