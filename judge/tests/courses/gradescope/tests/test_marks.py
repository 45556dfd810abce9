import unittest

import words
from gradescope_utils.autograder_utils import decorators as marks
from gradescope_utils.autograder_utils.files import check_submitted_files


class Marks(unittest.TestCase):
    @marks.weight(0)
    def test_files(self):
        self.assertEqual(check_submitted_files(["words.py", "absent.txt"]), ["absent.txt"])

    @marks.weight(1.5)
    @marks.number("1.1")
    @marks.tags("easy")
    def test_count(self):
        """Counts two words"""
        self.assertEqual(words.count("a  b"), 2)

    @marks.weight(2)
    @marks.visibility("after_published")
    def test_longest(self):
        self.assertEqual(words.longest("a bc"), "bc")

    @marks.partial_credit(4)
    def test_partial(self, set_score):
        set_score(sum(words.count(it) == len(it.split()) for it in ["a", "a b", "a  b", " "]))

    @marks.partial_credit(8)
    def test_score_then_error(self, set_score):
        set_score(3)
        words.longest("a")
        set_score(8)

    def test_unweighted(self):
        self.assertEqual(words.count("a"), 1)
