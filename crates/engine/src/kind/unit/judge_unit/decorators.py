"""What the decorators of gradescope-utils and jmu_pytest_utils say of a test."""

from __future__ import annotations

import sys
from typing import Any

from .cases import Case
from .folder import Refusal

GRADESCOPES = ["__weight__", "__visibility__", "__hide_errors__"]


def uses_jmu(case: Case) -> bool:
    """Its plug-in is loaded wherever it is installed, so the test's own file must name it."""
    names = vars(sys.modules.get(getattr(case.function, "__module__", ""), sys))
    modules = (getattr(it, "__module__", None) for it in names.values() if callable(it))
    return any(str(it).startswith("jmu_pytest_utils") for it in modules)


def jmu_attribute(case: Case, name: str) -> Any:
    value = getattr(case.function, "__dict__", {}).get(name)
    return value if value is not None and uses_jmu(case) else None


def refuse_on_classes(case: Case) -> None:
    for owner in case.classes:
        for name in (it.strip("_") for it in GRADESCOPES if hasattr(owner, it)):
            cause = "Gradescope ignores it there; put it on each test"
            raise Refusal(f"{case.path}: @{name} is on the class {owner.__name__}, and {cause}")


def is_leaderboard(case: Case) -> bool:
    """Gradescope gives such a test no result."""
    return bool(getattr(case.function, "__leaderboard_column__", None))


def weight_of(case: Case, cases_of_function: int) -> object:
    """The points of all the function's cases together."""
    each = jmu_attribute(case, "weight")
    return getattr(case.function, "__weight__", each and each * cases_of_function)


def score_of(case: Case) -> float | None:
    """The score that the test has set for itself."""
    score = getattr(case.function, "__score__", jmu_attribute(case, "score"))
    return float(score) if isinstance(score, (int, float)) else None


def is_partial(case: Case, score: float) -> bool:
    """Whether Gradescope's runner calls the test failed for that score."""
    weight = getattr(case.function, "__weight__", None)
    return isinstance(weight, (int, float)) and score < weight


def is_required(case: Case) -> bool:
    """Whether the tests after it count only if it passes."""
    return bool(jmu_attribute(case, "required"))


def hint_of(case: Case) -> str:
    return str(getattr(case.function, "__hide_errors__", None) or "")


def is_hidden(case: Case, usual_visibility: str) -> bool:
    visibility = getattr(case.function, "__visibility__", None) or usual_visibility
    return visibility != "visible" or bool(hint_of(case))
