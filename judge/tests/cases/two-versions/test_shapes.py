import unittest

from shapes import area


class T(unittest.TestCase):
    def test_small(self):
        self.assertEqual(area(2, 3), 6)
