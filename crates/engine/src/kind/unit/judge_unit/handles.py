"""What course tests ask of a student's objects and classes, and a data set's tests never do."""

from __future__ import annotations

from typing import Any

from judge_sealed.handles import Handle


class TypeOfType(type):
    def __call__(cls, *arguments: Any) -> Any:
        if len(arguments) == 1 and type(arguments[0]) is Handle:
            return arguments[0]._judge_link.request("type", arguments[0])
        return type(*arguments)

    def __instancecheck__(cls, value: Any) -> bool:
        return (
            value._judge_kind in ("type", "ABCMeta")
            if type(value) is Handle
            else isinstance(value, type)
        )


class Type(metaclass=TypeOfType):
    """Stands for `type` in the tests, and gives the class that a handle's object has on its own side."""


def is_subclass(kind: Any, base: Any) -> bool:
    if type(kind) is Handle:
        return bool(kind._judge_link.request("issubclass", kind, base))
    return type(base) is not Handle and issubclass(kind, base)


def see_through_handles(names: dict[str, Any]) -> None:
    """`names` are those of a module of tests."""
    names.setdefault("type", Type)
    names.setdefault("issubclass", is_subclass)


def extend_handles() -> None:
    def derive(handle: Any, bases: object) -> None:
        handle._judge_link.intrude()

    type.__setattr__(Handle, "__mro_entries__", derive)
    # `mock.patch` reads a function's code, to see whether it is a coroutine.
    type.__setattr__(Handle, "__code__", derive.__code__)
    type.__setattr__(
        Handle, "__delattr__", lambda it, name: it._judge_link.request("delattr", it, name)
    )
    type.__setattr__(Handle, "__dir__", lambda it: it._judge_link.request("dir", it))
    type.__setattr__(
        Handle, "__doc__", property(lambda it: it._judge_link.request("getattr", it, "__doc__"))
    )
