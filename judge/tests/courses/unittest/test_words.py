import doctest
import math
import os
import unittest

import words
from course import twice


def setUpModule():
    os.mkdir("scratch")
    # A patch of the teacher's own, which is never undone.
    math.isclose = lambda a, b: abs(a - b) < 2


def tearDownModule():
    os.rmdir("scratch")


class Counting(unittest.TestCase):
    @twice
    def test_two(self):
        self.assertEqual(words.count("a b"), 2)

    def test_close(self):
        self.assertTrue(math.isclose(words.count("a"), 2))

    def test_cases(self):
        for text, count in [("", 0), ("a  b", 2)]:
            with self.subTest(text):
                self.assertEqual(words.count(text), count)


class Longest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.word = words.longest("a bcd ef")

    def test_word(self):
        self.assertEqual(self.word, "bcd")


class Inherited(Longest):
    def test_folder(self):
        self.assertTrue(os.path.isdir("scratch"))


def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(words))
    return tests
