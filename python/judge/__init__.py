"""Judges a model's code on a data set's row, for a training loop.

with judge.Judge() as j:
    reward = j.run(row, code).passed
"""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Union

from ._child import Child
from ._remote import Remote
from ._result import JudgeError, Result

__all__ = ["Judge", "JudgeError", "Result"]

# A row, or the id of one that the server has.
Row = Union[Mapping[str, Any], str, int]


class Judge:
    """One `judge` child, which ends with this object or this process, or else a server at `url`.

    Any number of threads may use it at once.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        jobs: int | None = None,
        flags: Sequence[str] = (),
        binary: str | None = None,
    ) -> None:
        """`jobs` samples are judged at once. `flags` are for the child, such as `--time-limit=5`."""
        self._door: Child | Remote
        if url is None and token is None:
            self._door = Child(binary, [*flags, *([f"--jobs={jobs}"] if jobs else [])])
        elif url is None:
            raise ValueError("a token is for a server; give its url too")
        elif flags or binary:
            raise ValueError("a server has its own flags and binary")
        else:
            self._door = Remote(url, token, jobs or 16)

    def run(
        self,
        row: Row,
        code: str | None,
        *,
        language: str | None = None,
        extract: bool = False,
        fail_fast: bool = False,
    ) -> Result:
        """`code` is a whole program or continues the prompt; with `extract`, it is a whole reply."""
        return self.map([(row, code)], language=language, extract=extract, fail_fast=fail_fast)[0]

    def map(
        self,
        pairs: Iterable[tuple[Row, str | None]],
        *,
        language: str | None = None,
        extract: bool = False,
        fail_fast: bool = False,
    ) -> list[Result]:
        """Judges pairs of a row and code side by side, and gives the results in their order."""
        options = {"language": language, "extract": extract, "fail_fast": fail_fast}
        futures: list[Future[Result]] = []
        room = self._door.room
        waiting: deque[Future[Result]] = deque()
        for row, code in pairs:
            request = {"problem": row, "source": code, **options}
            body = json.dumps(request, default=_plain).encode()
            room.acquire()
            try:
                future = self._door.submit(body)
            except BaseException:
                room.release()
                raise
            future.add_done_callback(lambda _: room.release())
            futures.append(future)
            waiting.append(future)
            # A row that is refused ends the call soon, and not after all the others.
            while waiting and waiting[0].done():
                waiting.popleft().result()
        return [future.result() for future in futures]

    def close(self) -> None:
        self._door.close()

    def __enter__(self) -> Judge:  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _plain(value: Any) -> Any:
    """Rows from a table library hold its own mappings, arrays and dates."""
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
