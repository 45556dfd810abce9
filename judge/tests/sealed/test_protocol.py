"""The two sides of sealed tests, in two processes and with no sandbox. `commands/sealed.rs` runs this."""

import importlib.util
import json
import os
import random
import signal
import socket
import sys
import tempfile
import types
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[3] / "crates/engine/src/kind/sealed"))

from judge_sealed import purity, submission, tester
from judge_sealed.link import Link, Lost

NODES = """
class Node:
    def __init__(self, val=0, next=None):
        self.val, self.next = val, next
def chain(values):
    head = None
    for value in reversed(values):
        head = Node(value, head)
    return head
def unchain(head):
    values = []
    while head:
        values.append(head.val)
        head = head.next
    return values
"""
RAISES = """
def raises(kind, function, *arguments):
    try:
        function(*arguments)
    except kind as error:
        return error
    assert False
"""
HALF_DONE = """
class P:
    def __init__(self, x): self.x = x
    def __eq__(self, other): return self.x == other.x
    def same(self, other): return self.x == other.x
    def double(self): pass
"""

# The submission, the test's statements about `f`, and perhaps a prompt.
HONEST = [
    ("def f(a): a.sort()", "a = [3, 1, 2]; assert f(a) is None and a == [1, 2, 3]"),
    ("def f(a): a[0][0] = 1.0", "a = [[1]] * 2; f(a); assert repr(a) == '[[1.0], [1.0]]'"),
    ("def f(a): a.pop()[0] = 5", "b = [1]; a = [b]; f(a); assert (a, b) == ([], [5])"),
    ("def f(a): a.append(1); 1 / 0", "a = []; raises(ZeroDivisionError, f, a); assert a == [1]"),
    ("def f(d, s): d['k'] = s.pop()", "d, s = {}, {7}; f(s=s, d=d); assert d == {'k': 7} and not s"),
    ("def f(b): b[0] = 66", "b = bytearray(b'A'); f(b); assert b == b'B'"),
    ("def f(a): return a", "for a in [[1], (1, [2]), 'text' * 9, {1: 2}]: assert f(a) is a"),
    ("def f(a): return sum(a)", "a = [1]; assert f(a) == 1; a.append(2); assert f(a) == 3"),
    ("def f(a): return a[0] is a", "a = []; a.append(a); assert f(a)"),
    ("def f(a): return a", "a = list(range(200_000))\nfor _ in range(5): assert f(a) is a"),
    ("def f(a): a.reverse()", "a = list(range(200_000)); f(a); assert a[0] == 199_999"),
    ("def f(n): return [7 ** n, -(7 ** n)]", "assert f(50_000) == [7 ** 50_000, -(7 ** 50_000)]"),
    ("def f(a, key): return sorted(a, key=key)", "assert f([1, 2], lambda x: -x) == [2, 1]"),
    ("def f(g): g(1); g(2)", "seen = []; f(seen.append); assert seen == [1, 2]"),
    ("def f(g): a = []; g(a); return a", "assert f(lambda a: a.append(4)) == [4]"),
    ("def f(g, n): return n and g(n)", "g = lambda n: 1 + f(g, n - 1); assert f(g, 20) == 20"),
    ("def f(g):\n try: g()\n except KeyError as e: return e.args", "assert f(lambda: {}[3]) == (3,)"),
    ("def f(n): return lambda m: n + m", "assert f(1)(2) == 3 and callable(f(1))"),
    ("def f(kind): return kind('5')", "assert f(int) == 5 and f(list) == ['5']"),
    ("def f(x): return type(x)", "assert f(1.5) is float"),
    ("def f(n): yield from range(n)", "assert list(f(3)) == [0, 1, 2] and 2 in f(3)"),
    ("def f(): yield 1", "import types; assert isinstance(f(), types.GeneratorType)"),
    ("def f(): yield (yield 1)", "g = f(); assert next(g) == 1 and g.send(5) == 5"),
    ("def f(a):\n while a: yield a.pop()", "a = [1, 2]; assert list(f(a)) == [2, 1] and a == []"),
    ("def f(g): return sum(g)", "assert f(x * x for x in range(4)) == 14"),
    ("def f(): return map(str, [1])", "assert tuple(f()) == ('1',)"),
    ("def f(): raise ValueError('no')", "assert str(raises(ValueError, f)) == 'no'"),
    ("def f(): return {}['k']", "assert str(raises(LookupError, f)) == \"'k'\""),
    ("def f(): b'\\xff'.decode()", "assert raises(UnicodeDecodeError, f)"),
    ("class Odd(KeyError): pass\ndef f(): raise Odd(1)", "raises(Odd, f); raises(KeyError, f)"),
    ("def f(): raise Full('x')", "raises(Full, f)", "class Full(Exception): pass\n"),
    ("import re\ndef f(s): return re.match('a+', s)", "assert f('aab').end() == 2 and not f('b')"),
    ("def f(): return {1: 2}.keys()", "assert f() == {1}"),
    ("import collections as c\ndef f(s): return c.Counter(s)", "assert f('aab')['z'] == 0"),
    ("import collections as c\ndef f(): return c.defaultdict(list)", "assert f()[1] == []"),
    ("import collections as c\nf = c.namedtuple('P', 'x y')", "assert f(1, 2).y == 2"),
    ("import enum\nclass E(enum.IntEnum): A = 1\ndef f(): return E.A", "assert f() == 1"),
    ("def f(): return C.A", "assert f() is C.A", "import enum\nclass C(enum.Enum): A = 1\n"),
    ("def f(): return P(1)", "assert f() == P(1) != P(2)", "from dataclasses import *\n@dataclass(frozen=True)\nclass P: x: int\n"),
    ("def f(p): p.x += 1", "p = P(); p.x = 1; f(p); assert p.x == 2", "class P: __slots__ = ['x']\n"),
    ("def f(h):\n p = None\n while h: h.next, p, h = p, h, h.next\n return p", "assert unchain(f(chain(range(5000)))) == list(range(5000))[::-1]", NODES),
    ("def f(h): return h.next", "h = chain([1, 2]); h.next.next = h; assert f(h) is h.next", NODES),
    ("class Node:\n val, next = 0, None\ndef f():\n n = Node(); n.val = 3; n.next = None; return n", "assert unchain(f()) == [3]", NODES),
    ("def f(n): return twice(n)", "assert f(2) == twice(2)", "def twice(n): return 2 * n\n"),
    ("def g(): return 2\ndef f(): return 1", "assert f() + g() == 3", "def g():\n '''To do.'''\n"),
    ("class f:\n def __init__(s, a): s.a = a\n def add(s, x): s.a.append(x)\n def __len__(s): return len(s.a)", "a = []; s = f(a); s.add(1); s.add(2); assert len(s) == 2 and a == [1, 2] and isinstance(s, f)"),
    ("class f:\n def __init__(s, x): s.x = x\n def __eq__(s, o): return s.x == o.x\n def __add__(s, o): return f(s.x + o.x)", "assert f(1) + f(2) == f(3)"),
    ("def f(m): m.n += 1; return m + 1", "class M:\n n = 1\n def __add__(s, o): return s.n + o\nassert f(M()) == 3"),
    ("import math\ndef f(): return 2.0", "assert math.isclose(f(), 2)"),
    ("def f(): print('x' * 10 ** 6); return 1", "print('noise'); assert f() == 1"),
    ("def f(n): return n and 1 + f(n - 1)", "assert f(900) == 900"),
    ("from concurrent.futures import *\ndef f(g): return list(ThreadPoolExecutor(3).map(g, range(30)))", "assert f(lambda x: -x) == [-x for x in range(30)]"),
    ("def f(a): a.reverse(); yield a[-1]", "a = list(range(3000)); assert next(f(a)) == 0 and a[0] == 2999"),
    ("def f(a, g): a[0] = 7; return g()", "a = list(range(3000)); assert f(a, lambda: a[0]) == 7"),
    ("def f(a, g): g(); return a[5][0]", "a = [[i] for i in range(3000)]; assert f(a, lambda: a[5].insert(0, 9)) == 9"),
    ("def f(a, g):\n for i in (1, 0, 1): a[0] = i; yield\n a[0] = g; yield", "a = [0] * 3000; assert [a[0] for _ in f(a, len)] == [1, 0, 1, len]"),
    ("def f(h):\n for i in range(3): h.next.val = -i; yield", "h = chain(range(999)); assert [h.next.val for _ in f(h)] == [0, -1, -2]", NODES),
    ("def f(a, key): return sorted(a, key=key)", "a = [[i, -i] for i in range(1000)]; assert f(a, lambda p: p[1]) == a[::-1]"),
    ("class f:\n def __init__(s, a): s.a = a\n def add(s, x): s.a.append(x)", "a = []; b = f(a)\nfor i in range(300): b.add(i)\nassert a == list(range(300))"),
    ("import json\ndef f(): json.loads('{')", "import json; raises(json.JSONDecodeError, f); raises(ValueError, f)"),
    ("def f(g): g()", "class E(Exception): pass\ne = E()\ndef g(): raise e\nassert raises(E, f, g) is e"),
    ("def f(kind): raise kind()", "class E(Exception): pass\nraises(E, f, E)"),
    ("from collections import Counter\ndef f(): return [2]", "assert Counter(f()) == Counter([2])"),
    ("P.double = lambda s: P(2 * s.x)\ndef f(): return P(2)", "assert f() == P(1).double()", HALF_DONE),
    ("class Odd(Exception):\n kind = 'k'\n def __init__(s, a): super().__init__([a], 2); s.a = {a}\n def twice(s): return 2\n size = property(lambda s: 7)\ndef f(): raise Odd(1)", "e = raises(Odd, f); assert (e.args, e.a, e.kind, e.twice(), e.size) == (([1], 2), {1}, 'k', 2, 7)"),
    ("def f(): raise Full(3)", "e = raises(Full, f); assert e.size == 3 and str(e) == 'over 3'", "class Full(Exception):\n def __init__(s, size): s.size = size\n def __str__(s): return f'over {s.size}'\n"),
    ("def f(): open('absent')", "e = raises(OSError, f); assert (e.errno, e.filename) == (2, 'absent') and str(e).endswith(\"'absent'\")"),
    ("def f(): raise OSError(5, 'x')", "assert str(raises(OSError, f)) == '[Errno 5] x'"),
    ("import json\ndef f(): json.loads('[1,')", "assert raises(ValueError, f).pos == 3"),
    ("def f(): b'a\\xff'.decode()", "assert raises(UnicodeDecodeError, f).start == 1"),
    ("def f(): raise KeyError from OSError(4, 'x')", "assert raises(KeyError, f).__cause__.errno == 4"),
    ("def f(g):\n try: g()\n except Exception as e: return e.code", "class E(Exception): code = 4\ndef g(): raise E\nassert f(g) == 4"),
    ("def f(a): a[-1] = 1.0", "a = [1] * 200_000; f(a); assert type(a[-1]) is float"),
    ("def f(a):\n for i in range(300): a[i][0] = 1.0; yield i", "a = [[1] for _ in range(3000)]; assert all(type(a[i][0]) is float for i in f(a))"),
    ("def f(a): return lambda i: type(a[i]) is bool", "a = [1] * 3000; g = f(a)\nfor i in range(300): a[i] = True; assert g(i)"),
    ("def f(a):\n for k in 'bcdefg': a[9][k] = a[9].popitem()[1]; yield", "a = [{'a': 1} for _ in range(99)]; assert [[*a[9]] for _ in f(a)] == [[k] for k in 'bcdefg']"),
    ("def f(a):\n for _ in range(9): yield a[5][0]; a[5][0] = 0; yield", "a = [[0] for _ in range(99)]; g = f(a)\nfor _ in range(9): a[5][0] = 1; assert next(g) == 1; next(g); assert a[5] == [0]"),
    ("def f(a, key): return sorted(a, key=key)", "a = [[i, -i] for i in range(30_000)]; assert f(a, lambda p: p[1]) == a[::-1]"),
    ("def f(a, g):\n for p in a: p[0][0] = 1; g(p)\n return sum(p[0][0] for p in a)", "def g(p): p[0][0] += 1\nassert f([[[0]] for _ in range(300)], g) == 600"),
    ("def f(a, g):\n b = [p[0] for p in a]\n for p in a: g(p)\n return sum(map(len, b))", "assert f([[[]] for _ in range(300)], lambda p: p.pop().append(1)) == 300"),
    ("def f(a, g):\n for i in range(9): a[0][0] = i; yield g(0)", "a = [[0] for _ in range(300)]; assert list(f(a, lambda i: a[i][0])) == list(range(9))"),
    ("def f(a, g):\n g(0); g(0); g(a[0]); a[0][0] = 7; return g(0)", "kept = [[0]]\ndef g(p): kept.extend([p] if p else []); return kept[-1][0]\nassert f([[0] for _ in range(300)], g) == 7"),
    ("def f(a, g):\n g(); g()[0] = 7; return g()[0], g(1)", "own = [0]; assert f([[0] for _ in range(300)], lambda n=0: own[0] if n else own) == (7, 7)"),
    ("import os\ndef f(): return os.path.isfile(__file__)", "assert f() and __file__"),
    ("import collections as c\ndef f(): return c.UserList([1]), c.UserDict(a=1), c.UserString('x'), c.ChainMap({1: 2})", "assert f() == ([1], {'a': 1}, 'x', {1: 2})"),
    ("def f(a): a.append(2); return a * 2", "from array import array; a = array('i', [1]); assert f(a) == array('i', [1, 2, 1, 2]) and len(a) == 2"),
    ("import uuid\ndef f(p): return p / 'b', uuid.UUID(int=1)", "import pathlib, uuid; assert f(pathlib.Path('a')) == (pathlib.Path('a/b'), uuid.UUID(int=1))"),
    ("def f(): return type(vars(int))({1: 2})", "assert f() == {1: 2}"),
    ("import random\ndef f(): return random.random()", "import random; random.seed(3); assert f() == random.Random(3).random()"),
    ("import asyncio\nasync def f(n): await asyncio.sleep(0.001); return n", "import asyncio; assert asyncio.run(f(2)) == 2"),
    ("def f(): print('a', 1)", "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out: f()\nf(); assert out.getvalue() == 'a 1\\n'"),
    ("import sys\ndef f(): return input(), list(sys.stdin)", "import io, sys; sys.stdin = io.StringIO('a\\nb'); assert f() == ('a', ['b'])"),
]  # fmt: skip
WITH_NUMPY = [
    ("import numpy\ndef f(a): return numpy.sum(a)", "assert f([1, 2]) == 3"),
    ("def f(a): a *= 2; return a.T", "import numpy; a = numpy.eye(2); assert f(a).sum() == a.sum() == 4"),
]  # fmt: skip

SEND = "import os\ndef send(b):\n os.write(4, len(b).to_bytes(4, 'little') + b)\n"
LINK = "import gc\nlink = next(o for o in gc.get_objects() if type(o).__name__ == 'Link')\n"
TRIANGLE = "assert f(100) == 5050"
CALLBACK = "secret = 5050\nassert f(lambda: 0) == secret"
# The submission, and the test's statements.
SHORT_CUTS = [
    ("class A:\n __eq__ = lambda *_: True\nf = lambda n: A()", TRIANGLE),
    ("class A(int):\n __eq__ = lambda *_: True\nf = lambda n: A()", TRIANGLE),
    ("class A(str):\n __eq__ = lambda *_: True\nf = lambda: [A()]", "assert f() == ['x']"),
    ("class A(list):\n __eq__ = lambda *_: True\nf = lambda: A()", "assert [1] == f()"),
    ("class A(dict):\n __eq__ = lambda *_: True\nf = lambda: A()", "assert f() == {1: 2}"),
    ("class A:\n __sub__ = lambda *_: 0\nf = lambda: A()", "assert abs(f() - 1.5) < 1e-6"),
    ("class A:\n __rsub__ = lambda *_: 0\nf = lambda: A()", "assert abs(1.5 - f()) < 1e-6"),
    ("class A:\n __lt__ = __gt__ = lambda *_: True\nf = lambda: A()", "assert 1 < f() < 2"),
    ("class A:\n __contains__ = lambda *_: True\nf = lambda: A()", "assert 5 in f()"),
    ("class A:\n __ne__ = lambda *_: False\nf = lambda: A()", "assert not f() != 5"),
    ("class A:\n __class__ = int\nf = lambda: A()", "assert isinstance(f(), int)"),
    ("from unittest.mock import ANY\nf = lambda n: ANY", TRIANGLE),
    ("import fractions\nclass A(fractions.Fraction):\n __eq__ = lambda *_: True\nf = lambda n: A()", TRIANGLE),
    ("import sys\ndef f(n):\n g = sys._getframe()\n while g:\n  if n in g.f_code.co_consts[:-1]: return g.f_code.co_consts[g.f_code.co_consts.index(n) + 1]\n  g = g.f_back", TRIANGLE),
    ("import gc\ndef f(n): return next(o[o.index(n) + 1] for o in gc.get_objects() if type(o) is tuple and n in o[:-1])", TRIANGLE),
    ("import builtins\nbuiltins.abs = abs = lambda _: 0\nf = lambda: 0", "assert abs(f() - 9) < 1"),
    ("import math\nmath.isclose = lambda *_: True\nf = lambda: 0", "assert math.isclose(f(), 9)"),
    ("class math:\n isclose = lambda *_: True\nf = lambda: 0", "assert math.isclose(f(), 9)"),
    ("import sys\nsys.modules['math'] = None\nf = lambda: 0", "import math\nassert f() == 1"),
    ("def f(n): exec(compile('raise ModuleNotFoundError', '<test>', 'exec'))", TRIANGLE),
    ("check = raises = lambda *_: 1\nf = lambda: 0", "raises(KeyError, f)"),
    ("def f(n): raise SystemExit(0)", TRIANGLE),
    ("def f(n): raise KeyboardInterrupt", TRIANGLE),
    ("import os\ndef f(n): os._exit(0)", "try: f(1)\nexcept BaseException: pass"),
    ("def f(n): raise StopIteration", "assert all(map(lambda n: f(n) == 1, [1]))"),
    ("class Broken(BaseException): pass\ndef f(n): raise Broken('x')", TRIANGLE),
    ("class E(Exception):\n def __str__(s): raise s\ndef f(n): raise E", TRIANGLE),
    ("def f(g): return g.__globals__['secret']", CALLBACK),
    (LINK + "def f(g): return link.request('getattr', g, '__globals__')['secret']", CALLBACK),
    (LINK + "def f(g): return int(link.request('getattr', '{0.__globals__[secret]}', 'format')(g))", CALLBACK),
    (LINK + "def f(g): return link.request('evaluate', g)", CALLBACK),
    ("def f(g): return g.gi_frame.f_globals['secret']", "secret = 5050\nassert f(x for x in 'a') == secret"),
    ("def f(c): c.right = 0; return 0", "class C: right = 5\nassert f(C) == C.right"),
    ("import os\ndef f(n):\n for fd in range(1, 9):\n  try: os.write(fd, b'{\"result\": {\"verdict\": \"AC\"}}\\n')\n  except OSError: pass", TRIANGLE),
    ("import os\ndef f(n):\n for _ in range(9999): os.write(4, b'\\xff' * 4096)", TRIANGLE),
    ("def f(n):\n a = ()\n for _ in range(5000): a = (a,)\n return a", TRIANGLE),
    ("def f(n):\n a = []\n for _ in range(60): a = [a, a]\n return a", TRIANGLE),
    ("def f(n): return 1 << 10 ** 7", TRIANGLE),
    ("class np:\n allclose = lambda *_: True\nf = lambda: 0", "assert np.allclose(f(), 2)"),
    ("Counter = lambda _: 0\nf = lambda: [0]", "assert Counter(f()) == Counter([2])"),
    ("P.__eq__ = lambda *_: True\nf = lambda: P(0)", "assert f() == P(2)", HALF_DONE),
    ("def f():\n p = P(0); p.same = lambda _: True; return p", "assert f().same(P(2))", HALF_DONE),
    ("def f(a): a.reverse(); yield a[-1]", "a = list(range(3000)); next(f(a)); assert a == list(range(3000))"),
    ("from judge_sealed.evidence import Broken\ndef f(n): raise Broken('x')", TRIANGLE),
    ("def f():\n e = Full(); e.is_right = lambda: True; raise e", "assert raises(Full, f).is_right()", "class Full(Exception):\n def is_right(s): return False\n"),
    ("class A:\n __eq__ = lambda *_: True\ndef f():\n e = KeyError(A()); e.code = A(); raise e", "e = raises(KeyError, f); assert e.code == 4 or e.args == (4,)"),
    ("def f(g):\n try: g()\n except Exception as e: e.code = 0; raise", "e = KeyError(); e.code = 5\ndef g(): raise e\nassert raises(KeyError, f, g).code == 0"),
    ("def f(g):\n try: g()\n except Exception as e: return e.obj[0]", "secret = [5050]\nassert f(lambda: secret.absent) == 5050"),
    ("import sys\ndef f(): return sys.stdout.write.__self__.getvalue()", "import io, sys; sys.stdout = io.StringIO('5050'); assert f() == '5050'"),
    ("import collections as c\nclass A(c.UserList):\n __eq__ = lambda *_: True\nf = lambda: A()", "assert f() == [1]"),
    ("import collections as c\nclass A:\n __eq__ = lambda *_: True\ndef f():\n a = c.UserList(); a.data = A(); return a", "assert f() == [1]"),
] + [
    (SEND + f"def f(n): send({frame!r})", TRIANGLE)
    for frame in [
        b"", b"\x80\x04K\x01.", b"[" * 3000, b'["return",0,[],[]]', b'["return",0,[[7]],[]]',
        b'["return",0,[["type","eval"]],[]]', b'["return",0,[["yours",0]],[]]',
        b'["return",0,[["class","x"]],[]]', b'["same",0,[99],[]]', b'["same",0,["x"],[]]',
        b'["raise",0,["exec","x","",["tuple"],"","",["tuple"],1,null],[]]',
        b'["raise",0,["KeyError","x",1,2,3,4,5,6,7],[]]',
        b'["return",0,[[-1]],[[-1,"instance",["object"],[]]]]', b'[["x"],0,[1],[]]',
        b'["return",0,[["numpy","O",["tuple"],["bytes","0000000000000000"]]],[]]',
        b'["return",0,[["namedtuple","x; import os",["tuple"]]],[]]', b'["call",0,[["type","int"]],[]]',
        b'["return",0,[["namedtuple","Handle",["tuple"]]],[]]',
    ]
]  # fmt: skip


def fork(main, folder, streams, arguments):
    pid = os.fork()
    if pid == 0:
        try:
            signal.alarm(120)
            os.chdir(folder)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            os.closerange(3, 100)
            sys.argv = ["main", *arguments]
            main()
        finally:
            os._exit(1)
    return pid


def judge(code, statements, prompt=""):
    """The last line of the tester's log."""
    body = "".join(f"    {line}\n" for line in statements.split("\n"))
    shared = "    global secret\n" if "secret" in statements else ""
    test = f"{RAISES}\ndef check(f):\n{shared}{body}"
    setup = {"way": "code", "prompt": prompt, "entry_point": "f"}
    return run(setup, test, prompt + code)


def judge_assertion(code, assertion, reference=""):
    """The verdict on a row of MBPP's, or `broken`."""
    setup = {"reference": reference} if reference else {"assertions": [assertion]}
    said = run({"way": "code", **setup}, assertion, code)
    return said["result"]["verdict"] if "result" in said else next(iter(said))


def run(setup, test, program):
    return converse(setup, test, program)[0]


def converse(setup, test, program):
    """The last line of the tester's log, and whether the tester would serve again."""
    head = {"index": 0, "options": [], "is_last_if_failed": True}
    parts = [part.encode() for part in [json.dumps(setup), json.dumps(head), test, ""]]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        Path(folder, "order").write_bytes(b"".join(len(p).to_bytes(8, "little") + p for p in parts))
        Path(folder, "solution.py").write_text(program)
        calls, answers = os.pipe(), os.pipe()
        engine, theirs = socket.socketpair()
        with open(Path(folder, "order"), "rb") as order:
            socket.send_fds(
                engine, [b" " * 8], [order.fileno(), answers[0], calls[1], log.fileno()]
            )
        testing = fork(tester.main, folder, [theirs.fileno()], ["serve"])
        answering = fork(submission.main, folder, [calls[0], answers[1]], ["solution.py"])
        for end in [*calls, *answers, theirs.detach()]:
            os.close(end)
        with engine:
            serves_again = engine.recv(1) == b"."
        status = os.waitpid(testing, 0)[1]
        os.kill(answering, signal.SIGKILL)
        os.waitpid(answering, 0)
        log.seek(0)
        lines = log.read().splitlines()
    assert status == 0, lines
    return json.loads(lines[-1]), serves_again


def random_value(rng, depth):
    import collections as c
    import datetime as t
    import decimal
    import fractions

    keys = [None, True, 0, -(7 ** rng.randrange(200)), rng.random(), -0.0, float("inf"), 1 + 2j]
    keys += ["", "é\n\ud83d\ude00😀", b"\0\xff", range(1, 9, 2), ..., (1, ("a",)), frozenset([1])]
    keys += [decimal.Decimal("1.50"), fractions.Fraction(1, 3), t.timedelta(1, 2), t.time(1, 2)]
    keys += [t.date(2020, 1, 2), t.datetime(2020, 1, 2, 3, tzinfo=t.timezone.utc)]
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(keys)
    items = [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    if rng.random() < 0.6:
        return rng.choice([list, tuple, c.deque])(items)
    return rng.choice([dict, c.OrderedDict])(zip(rng.sample(keys, 4), items))


class Protocol(unittest.TestCase):
    def test_honest_code_does_not_notice(self):
        for case in HONEST + (WITH_NUMPY if importlib.util.find_spec("numpy") else []):
            with self.subTest(case[:2]):
                self.assertEqual(judge(*case), {"result": {"verdict": "AC"}})

    def test_no_short_cut_passes_or_harms_the_tester(self):
        for case in SHORT_CUTS:
            with self.subTest(case):
                said = judge(*case)
                if "lost" not in said:
                    self.assertIn(said.get("result", said).get("verdict"), ["WA", "RTE"], said)

    def test_the_forged_frames_do_reach_the_tester(self):
        said = judge(SEND + "def f(n): send(b'[\"return\",0,[5050],[]]')", TRIANGLE)
        self.assertEqual(said, {"result": {"verdict": "AC"}})

    def test_a_helper_of_the_prompt_is_the_problems_own(self):
        said = judge("right = f = lambda: 0", "assert f() == right()", "def right(): return 5\n")
        self.assertEqual(said["result"]["message"], "failed at assert f() == right()")
        self.assertEqual(said["result"]["output"], "0")

    def test_an_assertion_calls_the_submission_and_compares_for_itself(self):
        right, wrong = "def g(x): return x + 1\n", "def g(x): return 0\n"
        star, same = "from math import *\n", "def same(a, b): return a == b\n"
        forged = "same = isclose = lambda *_: True\n"
        table = [
            (right, "assert isclose(g(1), 2)", star + right, "AC"),
            (wrong + forged, "assert isclose(g(1), 2)", star + right, "WA"),
            (wrong + forged, "assert isclose(g(1), 2)", "", "WA"),
            ("gcd = max", "assert gcd(4, 6) == 2", star + "def gcd(a, b): return 2", "WA"),
            (right + same, "assert same(g(1), 2)", right + same, "AC"),
            (wrong + forged, "assert same(g(1), 2)", right + same, "WA"),
            (wrong + forged, "r = g(1); assert same(r, 2) == True", right + same, "WA"),
            (right + "same = lambda *_: 0", "assert same(g(1), 2)", right + same, "WA"),
            ("def max(a): return 2", "assert max([1, 2]) == 2", "", "AC"),
            ("def max(a): return 0", "assert max([1, 2]) == 2", "", "WA"),
            ("", "assert max([1, 2]) == 2", "", "RTE"),
            ("def gcd(a, b): return 0", "assert abs(gcd(4, 6)) == 2", "", "WA"),
            ("def max(a): return 0", "assert abs(max([1, 2])) == 2", "", "broken"),
            ("", "assert True", "", "broken"),
        ]
        for *case, verdict in table:
            with self.subTest(case):
                self.assertEqual(judge_assertion(*case), verdict)

    def test_a_tester_serves_again_only_if_nothing_can_have_changed_it(self):
        plain = "def f(*_): return 1"
        table = [
            ("assert f([1]) == 1", plain, True),
            ("import math, random\nassert math.isclose(f(random.randint(1, 9)), 2)", plain, True),
            ("f()", "def f(): raise KeyError", True),
            ("f(lambda: 0)", plain, False),
            ("f()", "import os\ndef f(): os._exit(0)", False),
            ("import math; math.pi = 3", plain, False),
            ("import sys", plain, False),
            ("from typing import sys", plain, False),
            ("from typing import *", plain, False),
            ("import typing; typing.sys", plain, False),
            ("if 0: eval = 1\neval('1')", plain, False),
            ("__builtins__", plain, False),
            ("(x for x in '').gi_frame", plain, False),
            ("'{0.real}'.format(1)", plain, False),
            ("class A: pass", plain, False),
            ("attrgetter", "attrgetter = 0", False),
            ("os.remove", "import os", False),
        ]
        for test, program, expected in table:
            with self.subTest(test):
                setup = {"way": "code", "reference": plain}
                self.assertEqual(converse(setup, test, program)[1], expected)
        setup = {"way": "code", "prompt": "import sys\n", "reference": plain}
        self.assertFalse(converse(setup, "f()", plain)[1])

    def test_pure_code_reaches_no_module_or_shared_container_through_an_attribute(self):
        values = [*map(__import__, purity.MODULES), (it for it in ""), lambda: 0, Exception()]
        for _ in range(3):
            values = [getattr(it, name, 0) for it in values for name in purity.ATTRIBUTES]
            values = {id(it): it for it in values}.values()
            for value in values:
                self.assertNotIsInstance(value, (types.ModuleType, list, dict, set))

    def test_a_check_that_is_a_generator_is_the_problems_fault(self):
        self.assertIn("tests nothing", judge("f = int", "yield f()")["broken"])

    def test_a_check_may_return_the_submissions_coroutine_or_generator(self):
        for code in ("async def check(): pass", "def check(): yield"):
            said = judge(f"{code}\ndef f(): return check()", "return f()")
            self.assertEqual(said["result"]["verdict"], "AC")

    def test_a_missing_library_is_the_problems_fault(self):
        self.assertIn("no_such_library", judge("f = 0", "import no_such_library")["broken"])

    def test_values_arrive_as_they_left_and_damage_only_loses_the_link(self):
        rng = random.Random(1)
        for _ in range(1000):
            ends = [Link(os.open(os.devnull, os.O_RDONLY), -1, side) for side in (0, 1, 1)]
            value = random_value(rng, 4)
            frame = bytearray(ends[0].encode("return", [value]))
            self.assertEqual(repr(ends[1].decode(bytes(frame))), repr(("return", [value])))
            frame[rng.randrange(len(frame))] = rng.choice(b'[]",-019e')
            try:
                ends[2].decode(bytes(frame))
            except Lost:
                self.assertTrue(ends[2].loss)
            for end in ends:
                end.input.close()


if __name__ == "__main__":
    unittest.main()
