import unittest

import words
from gradescope_utils.autograder_utils.decorators import hide_errors, leaderboard, weight


class More(unittest.TestCase):
    @weight(16)
    @hide_errors("Try two spaces")
    def test_quiet(self):
        self.assertEqual(words.count("4711  4712"), 2)

    @weight(32)
    @leaderboard("speed")
    def test_leaderboard(self, set_leaderboard_value):
        set_leaderboard_value(words.count("a"))
