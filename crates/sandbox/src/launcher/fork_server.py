"""Forks a ready CPython for each run. `fork_server.rs` starts it and describes what it is sent.

It reads no order itself, so it never holds a program's source, input or output. Whatever goes
wrong before a fork has answered only makes the run start cold.
"""

import sys

MAIN_GLOBALS = {name: value for name, value in globals().items() if name.startswith("__")}
for name in ["__file__", "__cached__"]:
    MAIN_GLOBALS.pop(name, None)
COLD_MODULES = set(sys.modules)
del sys.path[0]

import _socket
import _thread
import atexit
import ctypes
import gc
import io
import itertools
import os
import resource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SYS_CLONE, SYS_LANDLOCK_RESTRICT_SELF, MAX_ORDER = map(int, sys.argv[1:4])
OWN_PID = int(sys.argv[4]).to_bytes(4, sys.byteorder)
# CLONE_PARENT makes the fork the launcher's child. The others are those of glibc's `fork`.
CLONE_FLAGS = 0x8000 | 0x200000 | 0x1000000 | 17
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_GET_TID_ADDRESS = 1, 22, 40
SIGINT, SIGKILL = 2, 9

c = ctypes.pythonapi
word = ctypes.c_long
c.fopen.restype = c.fmemopen.restype = ctypes.c_void_p
c.PyRun_SimpleFileExFlags.argtypes = [ctypes.c_void_p, ctypes.c_char_p, word, ctypes.c_void_p]
for looked_up_once in ["pthread_attr_setstacksize", "pthread_setattr_default_np", "syscall"]:
    getattr(c, looked_up_once)
THREAD_ATTRIBUTES = ctypes.create_string_buffer(256)
c.pthread_attr_init(THREAD_ATTRIBUTES)
c.PyOS_AfterFork_Child.restype = None


class Filter(ctypes.Structure):
    _fields_ = (("steps", ctypes.c_ushort), ("code", ctypes.c_char_p))


def must(returned: int) -> None:
    if returned != 0:
        raise OSError("a system call failed")


def free_depth(depth: int = 0) -> int:
    try:
        return free_depth(depth + 1)
    except RecursionError:
        return depth


def receive(socket: _socket.socket, size: int) -> "tuple[bytes, list[int]]":
    message, attached, _, _ = socket.recvmsg(size, 64)
    return message, [number for _, _, data in attached for number in memoryview(data).cast("i")]


def serve() -> int:
    """Returns only in a fork, with the socket that holds its order."""
    thread_id = ctypes.POINTER(ctypes.c_int)()
    must(c.prctl(PR_GET_TID_ADDRESS, ctypes.byref(thread_id)))
    if thread_id[0] != os.getpid() or len(os.listdir("/proc/self/task")) > 1:
        raise OSError("this interpreter cannot be forked")
    if OLD_STREAMS["stdout"].write_through:
        raise OSError("unbuffered streams are not made again")
    # Forks could pass messages through the pipe that brought this script.
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    # Architectures differ in which of the last two is the thread id's place.
    clone = word(SYS_CLONE), word(CLONE_FLAGS), None, None, thread_id, thread_id
    sys.stdout.flush()
    control = _socket.socket(fileno=os.dup(1))
    control.send(b"ready")
    while channels := receive(control, 1)[1]:
        c.PyOS_BeforeFork()
        if c.syscall(*clone) == 0:
            c.PyOS_AfterFork_Child()
            control.close()
            return channels[0]
        c.PyOS_AfterFork_Parent()
        os.close(channels[0])
    os._exit(0)


def take_surroundings(descriptors: "list[int]", limits: bytes, core: bytes, filters: bytes) -> None:
    """The steps of `Child::execute` in `spawn.rs`."""
    os.setpgid(0, 0)
    must(c.prctl(PR_SET_PDEATHSIG, word(SIGKILL)))
    for stream in range(3):
        os.dup2(descriptors[stream], stream)
    os.chdir(HOME)
    numbers = map(int, limits.split())
    for kind, soft, hard in zip(numbers, numbers, numbers):
        resource.setrlimit(kind, (soft, hard))
    # The C library read this limit when the server started.
    stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    c.pthread_attr_setstacksize(THREAD_ATTRIBUTES, word(stack))
    must(c.pthread_setattr_default_np(THREAD_ATTRIBUTES))
    if core:
        os.sched_setaffinity(0, [int(core)])
    for ruleset in descriptors[3:]:
        must(c.syscall(word(SYS_LANDLOCK_RESTRICT_SELF), word(ruleset), word(0)))
    for digits in filters.decode().split():
        code = bytes.fromhex(digits).replace(OWN_PID, os.getpid().to_bytes(4, sys.byteorder))
        must(c.prctl(PR_SET_SECCOMP, word(2), ctypes.byref(Filter(len(code) // 8, code))))
    for descriptor in descriptors:
        os.close(descriptor)


def renew_streams() -> None:
    """The old ones remember what kind of file they were opened on."""
    for number, (name, old) in enumerate(OLD_STREAMS.items()):
        raw = io.FileIO(number, old.mode, closefd=False)
        raw.name = old.name
        size = raw._blksize  # type: ignore[attr-defined]
        buffer = io.BufferedWriter(raw, size) if number else io.BufferedReader(raw, size)
        stream = io.TextIOWrapper(buffer, old.encoding, old.errors, "\n", number == 2)
        stream.mode = old.mode  # type: ignore[misc]
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def become_fresh_process(channel: int) -> "list[str]":
    """Returns the command line."""
    socket = _socket.socket(fileno=channel)
    order, descriptors = receive(socket, MAX_ORDER)
    limits, core, filters, *words = order.split(b"\0")
    take_surroundings(descriptors, limits, core, filters)
    renew_streams()
    socket.send(b"%d" % os.getpid())
    socket.close()
    return [os.fsdecode(word) for word in words]


def check_syntax(code: str, path: str) -> None:
    sys.argv = ["-c", path]
    exec(code, {"__name__": "__main__"})  # noqa: S102
    os._exit(0)


def preload() -> None:
    """Imports what `JUDGE_PRELOAD` names: modules, a colon, and perhaps a folder to look in first.

    They run outside every limit, so the variable names only the engine's and the standard library's.
    """
    names, _, folder = os.environ.pop("JUDGE_PRELOAD", "").partition(":")
    if not names:
        return
    sys.dont_write_bytecode, usual = True, (sys.dont_write_bytecode, sys.path)
    sys.path = [folder, *sys.path] if folder else sys.path
    for name in names.split():
        __import__(name)
    sys.dont_write_bytecode, sys.path = usual
    COLD_MODULES.update(sys.modules)


def hide_server() -> None:
    """Leaves the interpreter as a cold start would find it."""
    # These must not hide a program's own files of the same names.
    for name in set(sys.modules) - COLD_MODULES - set(sys.builtin_module_names) | {
        "gc",
        "__main__",
    }:
        HIDDEN.append(sys.modules.pop(name))
    sys.modules["__main__"] = type(sys)("__main__")
    vars(sys.modules["__main__"]).update(MAIN_GLOBALS, __doc__=None)
    c.clearerr(ctypes.c_void_p.in_dll(c, "stdin"))
    # The collector would copy every page that it visits. At exit it must see all again.
    gc.collect()
    atexit.register(gc.unfreeze)
    gc.freeze()


def exit_if_nothing_to_finalize(blocks: int, callbacks: int, streams: "list[int]") -> None:
    """Taking the interpreter apart costs more than a small run, and is skipped where none can tell."""
    if _thread._count() or atexit._ncallbacks() != callbacks or "gc" in sys.modules:
        return
    if sys.getallocatedblocks() > blocks + 50_000 or streams != stream_ids():
        return
    if any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        return
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    c.exit(0)


def stream_ids() -> "list[int]":
    """A reference would keep a stream that the program replaces from being flushed at exit."""
    return [id(vars(sys).get(name)) for name in OLD_STREAMS]


def scripts() -> "Iterator[tuple[int, bytes, int, None]]":
    """Yields the files to run, and goes on after one that raised nothing."""
    probe = b"warm_depth = free_depth()"
    yield c.fmemopen(probe, word(len(probe)), b"r"), b"probe", 0, None
    for _ in range(cold_depth - warm_depth):
        c.Py_LeaveRecursiveCall()
    # Its first call sets up much.
    compile("", "", "exec")
    preload()
    hide_server()
    blocks, callbacks = sys.getallocatedblocks(), atexit._ncallbacks()

    command = become_fresh_process(serve())
    if command[1] == "-I":
        check_syntax(*command[3:])
    sys.argv = command[1:]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv = command
    path = os.fsencode(command[1])
    sys.path.insert(0, os.path.dirname(os.path.realpath(command[1])))
    streams = stream_ids()
    gc.freeze()
    try:
        yield c.fopen(path, b"rb"), path, 1, None
    except GeneratorExit:
        # A cold start ends by the signal itself.
        if vars(sys).get("last_type") is KeyboardInterrupt:
            c["__cxa_atexit"](c["raise"], word(SIGINT), None)
        return
    try:
        exit_if_nothing_to_finalize(blocks, callbacks, streams)
    except Exception:  # noqa: BLE001
        # The program may have changed anything, and the interpreter's own ending copes.
        return


HOME = os.environ["HOME"]
HIDDEN: "list[object]" = []
OLD_STREAMS = {name: getattr(sys, name) for name in ["stdin", "stdout", "stderr"]}
cold_depth = warm_depth = free_depth()


class Serve(SystemExit):
    """The interpreter asks for `code` once no frame is left, and C alone then calls each script."""

    code = property(any)

    def __iter__(self) -> "Iterator[int]":
        return itertools.starmap(c.PyRun_SimpleFileExFlags, scripts())


raise Serve
