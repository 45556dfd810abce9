"""A `judge serve` elsewhere."""

from __future__ import annotations

import http.client
import json
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from urllib.parse import urlsplit

from ._result import JudgeError, Result

# While the server is busy or restarts, a request is sent again after each of these.
PAUSES = [0, 0.5, 1, 2, 4, 8]
TIMEOUT_SECONDS = 3600


class Remote:
    def __init__(self, url: str, token: str | None, jobs: int) -> None:
        self.url = urlsplit(url)
        if self.url.scheme not in ("http", "https") or not self.url.hostname:
            raise ValueError("the url must start with http:// or https://")
        self.headers = {"Content-Type": "application/json"}
        if token:
            self.headers["Authorization"] = f"Bearer {token}"
        self.room = threading.Semaphore(2 * jobs)
        self.threads = ThreadPoolExecutor(jobs, "judge")
        self.idle: list[http.client.HTTPConnection] = []

    def submit(self, body: bytes) -> Future[Result]:
        try:
            return self.threads.submit(self.judge, body)
        except RuntimeError as error:
            raise JudgeError("this Judge is closed") from error

    def judge(self, body: bytes) -> Result:
        cause = ""
        for pause in [0, *PAUSES]:
            time.sleep(pause)
            try:
                status, text = self.post(body)
            except (OSError, http.client.HTTPException) as error:
                cause = str(error)
                continue
            try:
                answer = dict(json.loads(text))
            except (ValueError, TypeError):
                answer = {}
            if status == 201 and "report" in answer:
                tests = answer["report"]["tests"]
                return Result.of(answer["report"], sum(it["verdict"] == "AC" for it in tests))
            cause = answer.get("error", f"status {status}, with no report")
            if status not in (201, 429, 502, 503, 504):
                break
        raise JudgeError(f"{self.url.hostname}: {cause}")

    def post(self, body: bytes) -> tuple[int, bytes]:
        try:
            connection = self.idle.pop()
        except IndexError:
            is_secure = self.url.scheme == "https"
            kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
            connection = kind(self.url.hostname or "", self.url.port, timeout=TIMEOUT_SECONDS)
        try:
            path = f"{self.url.path.rstrip('/')}/api/v1/submissions?wait=true"
            connection.request("POST", path, body, self.headers)
            response = connection.getresponse()
            text = response.read()
        except BaseException:
            connection.close()
            # The others have been idle for longer.
            self.close_idle()
            raise
        self.idle.append(connection)
        return response.status, text

    def close_idle(self) -> None:
        try:
            while True:
                self.idle.pop().close()
        except IndexError:
            return

    def close(self) -> None:
        self.threads.shutdown(cancel_futures=True)
        self.close_idle()
