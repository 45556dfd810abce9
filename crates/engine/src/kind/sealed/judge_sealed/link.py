"""One end of the channel between the tests and the submission.

A frame is its length in four bytes, and then `[VERB, FORGET, VALUES, NODES]` in JSON. The verb is
an operation on the first value, or an answer: `return`, `same` (as that argument) or `raise`.
While one side waits for an answer, it serves the other's requests, so callbacks nest.
"""

from __future__ import annotations

import _thread
import json
import os
import types
import weakref

from . import kinds
from .handles import OPERATIONS, Handle
from .values import VERBATIM, Codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

MAX_REPLY_MIB = 256
# So many exceptions are kept, in case they come back through the other side's code.
MAX_KEPT_ERRORS = 16
# Shared values are forgotten after so many calls, or each call would look at all that came before.
# They stay while the tests hold an object of the submission's, which may still change them.
MAX_SHARING_CALLS = 64
# Through these, the test's text and constants could be reached.
NEVER_LENT = (types.FrameType, types.CodeType, types.TracebackType, types.ModuleType)
ANSWERS = ("return", "same", "raise")

dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
loads = json.JSONDecoder().raw_decode


class Lost(BaseException):
    """The other side has ended or broken the protocol. The link stays lost, whoever catches this."""


class Link:
    def __init__(self, reading: int, writing: int, is_tester: bool) -> None:
        self.input = open(reading, "rb", 1 << 16)  # noqa: SIM115
        self.output = writing
        self.is_tester = is_tester
        self.codec = Codec(1 if is_tester else -1, self.write_other, self.read_other)
        self.operations: dict[str, Callable[..., Any]] = dict(OPERATIONS)
        self.operations.update(call=call, getattr=self.get, setattr=self.set)
        # Where a failure lies in this side's code, and its traceback, if the other side may know.
        self.describe: Callable[[BaseException], tuple[str, str]] = lambda _: ("", "")
        self.lent: list[Any] = []
        self.lent_numbers: dict[int, int] = {}
        self.handles: weakref.WeakValueDictionary[int, Handle] = weakref.WeakValueDictionary()
        # Handles that hold no argument: those asked for by name, and generators that have ended.
        self.idle: set[int] = set()
        self.sent_errors: dict[int, BaseException] = {}
        self.error_count = 0
        # How often a handle to one of the submission's objects has crossed, new or not.
        self.loans = 0
        self.error_classes: dict[tuple[type, str], type] = {}
        self.lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]
        self.depth = 0
        self.sharing_calls = 0
        self.has_live_handles = False
        # Why the link is lost; empty if the other side just ended.
        self.loss: str | None = None
        self.last_call: tuple[Any, ...] = ()

    @classmethod
    def over_standard_streams(cls, is_tester: bool) -> Link:
        """Takes stdin and stdout for itself. Whatever this side then prints is dropped."""
        link = cls(os.dup(0), os.dup(1), is_tester)
        null = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(null, stream)
        os.close(null)
        return link

    def lose(self, cause: str) -> NoReturn:
        if self.loss is None:
            self.loss = cause
        raise Lost(self.loss)

    def send_frame(self, body: bytes) -> None:
        if self.loss is not None:
            self.lose(self.loss)
        frame = len(body).to_bytes(4, "little") + body
        try:
            sent = os.write(self.output, frame)
            while sent < len(frame):
                sent += os.write(self.output, memoryview(frame)[sent:])
        except OSError:
            self.lose("")

    def receive_frame(self) -> bytes:
        head = self.input.read(4)
        size = int.from_bytes(head, "little")
        if self.is_tester and size > MAX_REPLY_MIB << 20:
            self.lose(f"sent the tests something that is not a value of up to {MAX_REPLY_MIB} MiB")
        body = self.input.read(size)
        if len(head) < 4 or len(body) < size:
            self.lose("")
        return body

    def encode(self, verb: str, values: Any, all_changes: bool, forget: bool = False) -> bytes:
        written, nodes = self.codec.write(values, all_changes)
        return dumps([verb, int(forget), written, nodes]).encode("utf-8", "surrogatepass")

    def decode(self, body: bytes) -> tuple[str, list[Any]]:
        try:
            verb, forget, values, nodes = loads(body.decode("utf-8", "surrogatepass"))[0]
            if forget and not self.is_tester:
                self.codec.forget()
            values = self.codec.read(values, nodes)
            if values and (verb in ANSWERS or verb in self.operations):
                return verb, values
        except Exception:  # noqa: BLE001, S110
            pass
        self.lose("sent the tests something that is not a value, or is nested too deeply")

    def call(self, function: Handle, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        values = (function, tuple(named), *arguments, *named.values())
        if not self.is_tester or self.depth:
            return self.request("call", *values)
        self.sharing_calls += 1
        is_shared = self.has_live_handles or any(id(it) in self.codec.numbers for it in values)
        forget = not is_shared or (
            self.sharing_calls > MAX_SHARING_CALLS and self.idle.issuperset(self.handles)
        )
        if forget:
            self.codec.forget()
            self.sharing_calls = 0
        self.last_call = ()
        loans = self.loans
        try:
            value = self.request("call", *values, forget=forget)
        except StopIteration as error:
            # It would end a `map` of the test's early, as if every case had passed.
            raise RuntimeError("the function raised StopIteration") from error
        self.has_live_handles |= self.loans > loans
        self.last_call = (value,)
        return value

    def request(self, verb: str, *values: Any, forget: bool = False) -> Any:
        with self.lock:
            if self.codec.is_comparing:
                raise TypeError("a handle cannot be compared while a message is written")
            self.send_frame(self.encode(verb, values, False, forget))
            self.depth += 1
            try:
                value = self.await_answer(self.receive_frame(), values)
                if verb in ("evaluate", "function") and type(value) is Handle:
                    self.idle.add(value._judge_number)
                return value
            except StopIteration:
                if verb == "next" and values[0]._judge_kind == "generator":
                    self.idle.add(values[0]._judge_number)
                raise
            finally:
                self.depth -= 1

    def await_answer(self, frame: bytes, asked: tuple[Any, ...]) -> Any:
        verb, values = self.decode(frame)
        while verb not in ANSWERS:
            self.serve(verb, values)
            verb, values = self.decode(self.receive_frame())
        if verb == "return":
            return values[0]
        try:
            if verb == "same":
                return asked[values[0]]
            error = self.error_of(*values)
        except Exception:  # noqa: BLE001
            self.lose("sent the tests an answer to nothing that they asked")
        raise error

    def serve(self, verb: str, values: list[Any]) -> None:
        if self.is_tester and id(values[0]) not in self.lent_numbers:
            self.lose("asked the tests for something that they had not given it")
        is_outermost = not self.is_tester and not self.depth
        try:
            value = self.operations[verb](*values)
            same = [at for at, given in enumerate(values) if given is value]
            answer, said = ("same", same[:1]) if same else ("return", [value])
            body = self.encode(answer, said, is_outermost and verb == "call")
        except Lost:
            raise
        except BaseException as error:  # noqa: BLE001
            body = self.encode_error(error, is_outermost)
        self.send_frame(body)

    def encode_error(self, error: BaseException, all_changes: bool) -> bytes:
        kind = type(error)
        try:
            text = str(error)
        except Exception:  # noqa: BLE001
            text = ""
        is_plain = all(type(it) in VERBATIM or type(it) is int for it in error.args)
        arguments = error.args if is_plain else (text,)
        base = kinds.builtin_error(kind).__name__
        parts: list[Any] = [base, kind.__name__, text, arguments, *self.describe(error)]
        family = tuple((str(it.__module__), it.__name__) for it in kind.__mro__)
        self.error_count += 1
        self.sent_errors[self.error_count] = error
        self.sent_errors.pop(self.error_count - MAX_KEPT_ERRORS, None)
        parts += [family, self.error_count, vars(error).get("remote_number")]
        return self.encode("raise", parts, all_changes)

    def error_of(
        self,
        base: str,
        name: str,
        text: str,
        arguments: Any,
        place: str,
        trace: str,
        family: Any,
        number: int,
        own_number: int | None,
    ) -> BaseException:
        """`own_number` is that of this side's exception, if the other side only passes it on."""
        if not all(type(it) is str for it in (text, place, trace)):
            raise TypeError("an exception is described by texts")
        if own_number in self.sent_errors:
            error = self.sent_errors[own_number]
        else:
            kind: Any = self.error_class(base, name, family)
            error = kind.__new__(kind)
            try:
                kinds.builtin_error(kind).__init__(error, *arguments)  # type: ignore[misc]
            except TypeError:
                error.args = (text,)
            vars(error)["remote_number"] = number
        vars(error).update(remote_text=text, remote_place=place, remote_trace=trace)
        return error

    def error_class(self, base: str, name: str, family: Any = ()) -> type:
        own = self.codec.classes.get(name)
        if own is not None and issubclass(own, BaseException):
            return own
        if name == base:
            return kinds.ERRORS[base]
        known = filter(None, (kinds.library_error(*names) for names in family))
        parent = next(known, kinds.ERRORS[base])
        if (parent, name) not in self.error_classes:
            methods = {"__str__": lambda error: vars(error).get("remote_text", "")}
            self.error_classes[parent, name] = type(name, (parent,), methods)
        return self.error_classes[parent, name]

    def write_other(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind is Handle:
            return ["yours", value._judge_number]
        if issubclass(kind, type) and issubclass(value, BaseException):
            self.error_classes[kinds.builtin_error(value), value.__name__] = value
            return ["error", kinds.builtin_error(value).__name__, value.__name__]
        if self.is_tester and issubclass(kind, NEVER_LENT):
            raise TypeError(f"a {kind.__name__} of the tests cannot be given to the submission")
        if id(value) not in self.lent_numbers:
            self.lent_numbers[id(value)] = len(self.lent)
            self.lent.append(value)
        self.loans += not self.is_tester
        return ["mine", self.lent_numbers[id(value)], kind.__name__]

    def read_other(self, tag: str, parts: list[Any]) -> Any:
        if tag == "yours":
            return self.lent[parts[0]]
        if tag == "error":
            return self.error_class(*parts)
        number, kind = parts
        if (tag, type(number), type(kind)) != ("mine", int, str):
            raise ValueError("not a handle")
        self.loans += self.is_tester
        return self.handles.setdefault(number, Handle(self, number, kind))

    def get(self, owner: Any, name: str) -> Any:
        if self.is_tester and name != "__name__":
            refuse_private(name)
        return getattr(owner, name)

    def set(self, owner: Any, name: str, value: Any) -> None:
        if self.is_tester:
            refuse_private(name)
            if isinstance(owner, type):
                raise AttributeError("a class of the tests cannot be changed")
        setattr(owner, name, value)


def refuse_private(name: str) -> None:
    if type(name) is not str or name.startswith("_"):
        raise AttributeError("a private attribute of the tests cannot be reached")


def call(function: Any, names: tuple[str, ...], *values: Any) -> Any:
    count = len(values) - len(names)
    return function(*values[:count], **dict(zip(names, values[count:])))
