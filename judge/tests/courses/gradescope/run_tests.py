import unittest

from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

with open("/autograder/results/results.json", "w") as file:
    suite = unittest.defaultTestLoader.discover("tests")
    JSONTestRunner(visibility="visible", stream=file).run(suite)
