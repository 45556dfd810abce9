"""One end of the channel between the tests and the submission.

A frame is its length in four bytes, and then `[VERB, FLAG, VALUES, NODES]` in JSON. The verb is
an operation on the first value, or an answer: `return`, `same` (as that argument) or `raise`.
While one side waits for an answer, it serves the other's requests, so callbacks nest.
"""

from __future__ import annotations

import _thread
import json
import os
import sys
import time
import types
import weakref

from . import kinds
from .handles import OPERATIONS, Handle
from .values import Codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

    from .changes import Shared

MAX_REPLY_MIB = 256
# So many exceptions are kept, in case they come back through the other side's code.
MAX_KEPT_ERRORS = 16
# Shared values are forgotten after so many calls, or each call would look at all that came before.
# They stay while the tests hold an object of the submission's, which may still change them.
MAX_SHARING_CALLS = 64
# Through these, the test's text and constants could be reached.
NEVER_LENT = (types.FrameType, types.CodeType, types.TracebackType, types.ModuleType)
ANSWERS = ("return", "same", "raise")
MAX_CAUSES = 3
# What the submission can do with a standard stream that a test has replaced.
STREAMS = {"stdin": ("read", "readline"), "stdout": ("write",), "stderr": ("write",)}

# A frame's flag. In the tests' request: no value that crossed before is shared any more.
FORGET = 1
# In the tests' answer: the callback can get at no shared value but through its arguments. In the
# submission's request: so only the changes within the arguments have been sent.
ISOLATED = 2
# Below this weight, a look at all shared values is quicker than finding what a callback can get at.
LIGHT = 500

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
        # The standard streams as they were at first, and as the submission knows them.
        self.usual_streams: tuple[Any, ...] = ()
        self.streams: tuple[Any, ...] | None = None
        # The flag of the last frame that came, and how many have come.
        self.flag = self.frames = 0
        # By their numbers, the callbacks that the tests have last said to be isolated.
        self.isolated: set[int] = set()
        # It is told the CPU time of each request whose cost the tests have chosen.
        self.count_work: Callable[[float], None] | None = None

    @classmethod
    def over_standard_streams(cls, is_tester: bool) -> Link:
        """Takes stdin and stdout for itself. Whatever this side then prints is dropped."""
        link = cls(os.dup(0), os.dup(1), is_tester)
        silence_standard_streams()
        return link

    def close(self) -> None:
        # A handle that outlives the link must not write to the descriptor's next owner.
        self.loss = self.loss or ""
        self.input.close()
        os.close(self.output)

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

    def encode(
        self, verb: str, values: Any, suspects: list[Shared] | None = None, flag: int = 0
    ) -> bytes:
        return body_of(verb, flag, *self.codec.write(values, suspects))

    def decode(self, body: bytes) -> tuple[str, list[Any]]:
        try:
            verb, self.flag, values, nodes = loads(body.decode("utf-8", "surrogatepass"))[0]
            self.frames += 1
            if self.flag == FORGET and not self.is_tester:
                self.codec.forget()
            if self.flag != ISOLATED:
                self.isolated.clear()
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
        if self.streams is not None and self.streams != (sys.stdin, sys.stdout, sys.stderr):
            self.lend_streams()
        self.sharing_calls += 1
        is_shared = self.has_live_handles or not self.codec.watch.by_id.keys().isdisjoint(
            map(id, values)
        )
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
        if type(value) is Handle and value._judge_kind == "coroutine":
            return self.result_of(value)
        return value

    def share_streams(self) -> None:
        """From now on, a standard stream that the tests replace is the submission's in a call."""
        self.streams = self.usual_streams = (sys.stdin, sys.stdout, sys.stderr)

    def lend_streams(self) -> None:
        self.streams = (sys.stdin, sys.stdout, sys.stderr)
        lent = [
            None if stream is usual else tuple(getattr(stream, name, None) for name in names)
            for names, stream, usual in zip(STREAMS.values(), self.streams, self.usual_streams)
        ]
        self.request("streams", *lent)

    async def result_of(self, coroutine: Handle) -> Any:
        """The other side runs it to its end, in an event loop of its own."""
        return self.request("await", coroutine)

    def request(self, verb: str, *values: Any, forget: bool = False) -> Any:
        with self.lock:
            self.send_request(verb, values, forget)
            self.depth += 1
            try:
                value = self.await_answer(self.receive_frame(), values)
                if self.flag == ISOLATED and not self.is_tester:
                    self.isolated.add(values[0]._judge_number)
                if verb in ("evaluate", "function") and type(value) is Handle:
                    self.idle.add(value._judge_number)
                return value
            except StopIteration:
                if verb == "next" and values[0]._judge_kind == "generator":
                    self.idle.add(values[0]._judge_number)
                raise
            finally:
                self.depth -= 1

    def send_request(self, verb: str, values: tuple[Any, ...], forget: bool) -> None:
        codec = self.codec
        if not self.is_tester:
            suspects = None
            if verb == "call" and values[0]._judge_number in self.isolated:
                suspects = codec.watch.within_reach(values[1:], codec.classes)
            flag = 0 if suspects is None else ISOLATED
            return self.send_frame(self.encode(verb, values, suspects, flag))
        # The submission chooses how many callbacks and steps of a generator there are.
        is_chosen = not self.depth and (verb != "next" or codec.own_weight > LIGHT)
        if self.count_work is None or not is_chosen:
            return self.send_frame(self.encode(verb, values, None, FORGET * forget))
        start = time.thread_time()
        frame = self.encode(verb, values, None, FORGET * forget)
        own_share = (codec.own_weight + 1) / (codec.weight + 1)
        self.count_work((time.thread_time() - start) * own_share)
        return self.send_frame(frame)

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
        is_callback = self.is_tester and verb == "call" and self.codec.weight > LIGHT
        watch, classes, frames = self.codec.watch, self.codec.classes, self.frames
        suspects = None
        if is_callback and self.flag == ISOLATED:
            suspects = watch.within_reach(values[1:], classes)
        try:
            value = self.operations[verb](*values)
            same = [at for at, given in enumerate(values) if given is value]
            answer, said = ("same", same[:1]) if same else ("return", [value])
            # A callback that has called the submission may have been given anything.
            if is_callback and self.frames == frames:
                body = self.encode_after_callback(answer, said, values[0], suspects)
            else:
                body = self.encode(answer, said)
        except Lost:
            raise
        except BaseException as error:  # noqa: BLE001
            body = self.encode_error(error)
        self.send_frame(body)

    def encode_after_callback(
        self, answer: str, said: list[Any], callback: Any, suspects: list[Shared] | None
    ) -> bytes:
        written, nodes = self.codec.write(said, suspects)
        # This is asked only now, since what it has returned is shared too.
        is_isolated = self.codec.watch.within_reach([callback], self.codec.classes) == []
        return body_of(answer, ISOLATED * is_isolated, written, nodes)

    def encode_error(self, error: BaseException) -> bytes:
        try:
            return self.encode("raise", self.error_parts(error, MAX_CAUSES))
        except Exception:  # noqa: BLE001
            # It holds something that cannot cross.
            return self.encode("raise", self.error_parts(error, 0))

    def error_parts(self, error: BaseException, depth: int) -> tuple[Any, ...]:
        """The arguments of `error_of`. At a `depth` of 0, nothing but its text goes with it."""
        kind = type(error)
        try:
            text = str(error)
        except Exception:  # noqa: BLE001
            text = ""
        arguments, fields, cause = (text,), [], None
        if depth:
            arguments = error.args
            fields = kinds.error_fields(error, with_private=not self.is_tester)
            cause = (
                None if error.__cause__ is None else self.error_parts(error.__cause__, depth - 1)
            )
        names = kinds.builtin_error(kind).__name__, kind.__name__
        family = tuple((str(it.__module__), it.__name__) for it in kind.__mro__)
        self.error_count += 1
        self.sent_errors[self.error_count] = error
        self.sent_errors.pop(self.error_count - MAX_KEPT_ERRORS, None)
        numbers = self.error_count, vars(error).get("remote_number")
        place = self.describe(error)
        return (*names, text, arguments, *place, family, *numbers, tuple(fields), cause)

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
        fields: Any = (),
        cause: Any = None,
    ) -> BaseException:
        """`own_number` is that of this side's exception, if the other side only passes it on."""
        if not all(type(it) is str for it in (text, place, trace)):
            raise TypeError("an exception is described by texts")
        if own_number in self.sent_errors:
            error = self.sent_errors[own_number]
            # The submission may have added to it, but cannot change what the test put there.
            fields = kinds.pairs(
                {n: it for n, it in kinds.unpaired(fields) if not hasattr(error, n)}
            )
        else:
            kind: Any = self.error_class(base, name, family)
            error = kind.__new__(kind)
            try:
                kinds.builtin_error(kind).__init__(error, *arguments)  # type: ignore[misc]
            except TypeError:
                error.args = arguments
            vars(error)["remote_number"] = number
            if cause is not None:
                error.__cause__ = self.error_of(*cause)
        kinds.fill_error(error, fields)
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


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    os.close(null)


def body_of(*message: Any) -> bytes:
    return dumps(message).encode("utf-8", "surrogatepass")


def refuse_private(name: str) -> None:
    if type(name) is not str or name.startswith("_"):
        raise AttributeError("a private attribute of the tests cannot be reached")


def call(function: Any, names: tuple[str, ...], *values: Any) -> Any:
    count = len(values) - len(names)
    return function(*values[:count], **dict(zip(names, values[count:])))
