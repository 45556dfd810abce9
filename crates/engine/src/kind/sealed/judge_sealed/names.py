"""Which names a piece of compiled code may look up."""

from __future__ import annotations

import types


def names_in(code: types.CodeType) -> set[str]:
    """Its global names, and those of attributes too."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if type(constant) is types.CodeType:
            names |= names_in(constant)
    return names
