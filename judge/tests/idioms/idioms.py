"""What Python solutions do. Each idiom prints the number that follows its name."""

import atexit
import concurrent.futures
import getpass
import io
import mmap
import multiprocessing
import os
import pathlib
import pickle
import pwd
import random
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time


def number() -> int:
    return int(input())


def dive(depth: int) -> int:
    # Through `map`, so that it takes the machine's stack and not only the interpreter's.
    return 1 + sum(map(dive, [depth - 1])) if depth else 0


def descend(depth: int) -> int:
    return 1 + descend(depth - 1) if depth else 0


def recurse() -> None:
    sys.setrecursionlimit(10**6)
    print(number() + descend(20_000) - 20_000 + dive(300) - 300)


def stack_unlimited() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (resource.RLIM_INFINITY,) * 2)
    recurse()


def stack_raised() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (2**29, -1))
    recurse()


def thread_stack() -> None:
    threading.stack_size(2**28)
    threading.Thread(target=recurse).start()


def stdin_by_number() -> None:
    with open(0) as stdin:
        print(stdin.read())


def stdin_by_size() -> None:
    os.write(1, io.BytesIO(os.read(0, os.fstat(0).st_size)).readline())


def stdin_mapped() -> None:
    print(int(mmap.mmap(0, 0, access=mmap.ACCESS_READ).read().split()[-1]))


def streams_by_name() -> None:
    words = pathlib.Path("/dev/stdin").read_text().split()
    pathlib.Path("/dev/stdout").write_text(words[-1])


def print_at_exit() -> None:
    atexit.register(print, number())


def exit_early() -> None:
    print(number())
    sys.exit()


def round_trip(path: pathlib.Path) -> None:
    path.write_text(str(number()))
    print(path.read_text())
    path.unlink()


def own_file() -> None:
    round_trip(pathlib.Path("notes.txt"))


def home_file() -> None:
    round_trip(pathlib.Path.home() / ".notes")


def temp_file() -> None:
    with tempfile.TemporaryDirectory() as folder:
        round_trip(pathlib.Path(folder, "notes"))


def slash_tmp() -> None:
    round_trip(pathlib.Path(f"/tmp/judge-idiom-{random.getrandbits(64)}"))


def truncate() -> None:
    with open("notes", "w+") as notes:
        print(number(), "and more", file=notes, flush=True)
        notes.truncate(6)
        notes.seek(0)
        print(notes.read())


def truncate_by_name() -> None:
    pathlib.Path("notes").write_text(f"{number()} and more")
    os.truncate("notes", 6)
    print(pathlib.Path("notes").read_text())


def move_file() -> None:
    os.makedirs("done/today")
    pathlib.Path("notes").write_text(str(number()))
    os.rename("notes", "done/notes")
    os.rename("notes", "today/notes", src_dir_fd=(done := os.open("done", 0)), dst_dir_fd=done)
    os.replace("done/today", pathlib.Path.cwd() / "today")
    print(pathlib.Path("today/notes").read_text())


def stop_child() -> None:
    sleeper = subprocess.Popen(["sleep", "20"])
    sleeper.terminate()
    assert sleeper.wait() == -signal.SIGTERM
    print(number())


def file_mode() -> None:
    pathlib.Path("script").write_text(f"#!/bin/sh\necho {number()}")
    os.chmod("script", 0o755)
    subprocess.run("./script", check=True)


def login_name() -> None:
    assert getpass.getuser()
    print(number())


def user_name() -> None:
    assert pwd.getpwuid(os.getuid()).pw_name
    print(number())


def process_pool() -> None:
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(sum(pool.map(abs, [number(), 0])))


def thread_pool() -> None:
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        print(pool.submit(number).result())


def child() -> None:
    program = [sys.executable, "-c", f"print({number()})"]
    print(subprocess.check_output(program, text=True))


def fork() -> None:
    if os.fork() == 0:
        print(number())
    else:
        os.wait()


def nice() -> None:
    os.nice(1)
    print(number())


def alarm() -> None:
    signal.signal(signal.SIGALRM, lambda *_: exit_early())
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    time.sleep(60)


def own_name() -> None:
    assert "own_name" in pathlib.Path(__file__).read_text()
    print(pickle.loads(pickle.dumps(number))())


def garbage() -> None:
    kept = [[0]] * 1500
    for turn in range(6000):
        kept[turn % 1500] = [turn] * 12_500
    print(number())


if __name__ == "__main__":
    # The name fills 20 bytes, so that the rest of the input stays unread.
    globals()[os.read(0, 20).decode().strip()]()
