"""Tests that are data: a list of arguments and the expected value, both in JSON."""

from __future__ import annotations

import json
import sys

from .calls import Tests
from .evidence import Broken, shown_call, wrong_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


USUAL_DIGITS = getattr(sys, "get_int_max_str_digits", int)()
limit_digits = getattr(sys, "set_int_max_str_digits", int)


class ValueTests(Tests):
    def close(self) -> None:
        limit_digits(USUAL_DIGITS)

    def read(self, given: bytes, answer: bytes, options: list[str]) -> None:
        limit_digits(0)
        try:
            self.arguments = list(json.loads(given))
            self.expected = json.loads(answer)
        except (ValueError, TypeError, RecursionError) as error:
            raise Broken(f"the problem's test cannot be read: {error}") from None
        self.options = self.setup["options"] + options
        if "integer_keys" in self.options:
            self.arguments[:1] = map(with_integer_keys, self.arguments[:1])

    def load(self) -> None:
        self.load_submission(self.setup["scope"], {})
        self.function = self.link.request("function", self.setup["function"])

    def run(self) -> None:
        self.start_calls(self.function, [self.arguments])
        value = self.value_in(self.link.receive_frame())
        if type(value) is tuple:
            value = list(value)
        if not any(self.equals(it, right) for it in self.forms(value) for right in self.answers()):
            raise wrong_value(value, self.expected)

    def current_input(self) -> str:
        return shown_call(self.setup["function"], self.arguments)

    def answers(self) -> list[Any]:
        answers = [self.expected]
        if "may_unwrap" in self.options:
            answers.append(self.expected[0])
        if "integer_keys" in self.options:
            answers += [with_integer_keys(it) for it in answers if type(it) is dict]
        return answers

    def forms(self, value: Any) -> list[Any]:
        if "rows_may_be_tuples" in self.options and type(value) is list:
            return [value, [list(row) if type(row) is tuple else row for row in value]]
        return [value]

    def equals(self, value: Any, expected: Any) -> bool:
        try:
            if value == expected:
                return True
        except ValueError:
            # An array of NumPy's has no truth.
            return False
        if isinstance(value, list) and type(expected) is list:
            return len(value) == len(expected) and all(map(self.equals, value, expected))
        if isinstance(value, dict) and type(expected) is dict:
            same_keys = value.keys() == expected.keys()
            return same_keys and all(self.equals(value[key], expected[key]) for key in expected)
        if type(value) is str and type(expected) is str:
            return "ignore_case" in self.options and value.lower() == expected.lower()
        if isinstance(value, (int, float)) and isinstance(expected, (int, float)):
            return self.is_close(value, expected)
        return False

    def is_close(self, value: float, expected: float) -> bool:
        if "float_tolerance" not in self.options:
            # JSON has no other way to say that NaN is expected.
            return repr(expected) == "nan" and type(value) is float and repr(value) == "nan"
        tolerance = float(self.options[self.options.index("float_tolerance") + 1])
        return abs(value - expected) <= tolerance * max(1, abs(expected))


def with_integer_keys(value: Any) -> Any:
    """JSON has made texts of a dictionary's keys."""
    try:
        return {int(key): item for key, item in value.items()}
    except (AttributeError, ValueError):
        return value
