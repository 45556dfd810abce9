"""The part of `bench.py` that times a new program, from its source to the verdict on one test."""

import http.client
import json
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from bench_common import Command, ms, run, write

# A folder with one test, which `bench.py` writes.
PROBLEM = "one"
STANDARD_HEADER = "#include <bits/stdc++.h>\n"
CPP_MAIN = """using namespace std;
int main() { vector<int> v(1); cin >> v[0]; sort(v.begin(), v.end()); cout << v[0] << endl; }
"""
CPP_BY_HAND = "g++ -O2 -std=gnu++20"


@dataclass
class Language:
    name: str
    id: str
    file: str
    source: str
    # The first word of each command is a program on PATH, or one that the command before it made.
    by_hand: list[str]
    comment: str = "//"
    # How many programs a server gets before it is timed.
    warm_ups: int = 1


LANGUAGES = [
    Language(
        "C",
        "c",
        "new.c",
        '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("%d\\n", n); }',
        ["gcc -O2 new.c -o new", "./new"],
    ),
    Language(
        "C++ with `bits/stdc++.h`",
        "cpp",
        "new.cpp",
        STANDARD_HEADER + CPP_MAIN,
        [f"{CPP_BY_HAND} new.cpp -o new", "./new"],
    ),
    Language(
        "Rust",
        "rust",
        "new.rs",
        'fn main() { print!("{}", std::io::read_to_string(std::io::stdin()).unwrap()); }',
        ["rustc -O new.rs", "./new"],
    ),
    Language(
        "Go",
        "go",
        "new.go",
        'package main\nimport "fmt"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(n) }',
        ["go build -o new new.go", "./new"],
    ),
    Language(
        "Java",
        "java",
        "Main.java",
        "class Main { public static void main(String[] args) {\n"
        "System.out.println(new java.util.Scanner(System.in).nextInt()); } }",
        ["javac Main.java", "java Main"],
        warm_ups=5,
    ),
    Language(
        "Kotlin",
        "kotlin",
        "new.kt",
        "fun main(args: Array<String>) { println(readLine()!!.toInt()) }",
        ["kotlinc new.kt -include-runtime -d new.jar", "java -jar new.jar"],
        warm_ups=3,
    ),
    Language(
        "C#",
        "csharp",
        "new.cs",
        "class P { static void Main() { System.Console.WriteLine(System.Console.ReadLine()); } }",
        ["mcs -optimize+ new.cs", "mono new.exe"],
    ),
    Language(
        "Pascal",
        "pascal",
        "new.pas",
        "var n: longint; begin read(n); writeln(n) end.",
        ["fpc -O2 new.pas", "./new"],
    ),
    Language("Python", "python", "new.py", "print(int(input()))", ["python3 new.py"], "#"),
    Language("PyPy", "pypy", "new.py", "print(int(input()))", ["pypy3 new.py"], "#"),
    Language(
        "JavaScript",
        "javascript",
        "new.js",
        "console.log(Number(require('fs').readFileSync(0, 'utf8')));",
        ["node new.js"],
    ),
    Language("Ruby", "ruby", "new.rb", "puts gets.to_i", ["ruby new.rb"], "#"),
    Language("PHP", "php", "new.php", '<?php echo (int) fgets(STDIN), "\\n";', ["php new.php"]),
    Language("Perl", "perl", "new.pl", 'print <STDIN> + 0, "\\n";', ["perl new.pl"], "#"),
]

# A name, the source's first lines, and the flags.
CPP_STYLES = [
    ("`-std=c++17 -g -O0`", STANDARD_HEADER, "-std=c++17 -g -O0"),
    (
        "sanitizers and `_GLIBCXX_DEBUG`",
        STANDARD_HEADER,
        "-O0 -fsanitize=address,undefined -D_GLIBCXX_DEBUG",
    ),
    ("`#pragma GCC optimize` first", '#pragma GCC optimize("O3")\n' + STANDARD_HEADER, ""),
    ("a large library of one's own", STANDARD_HEADER + "#include <library/all.h>\n", "-Iinclude"),
]


def real_tool(name: str) -> str:
    """Looks past a version manager's shim, as `judge` does."""
    if name == "python3":
        return run([name, "-c", "import sys; print(sys.executable)"]).stdout.strip()
    if name == "rustc":
        return run([name, "--print", "sysroot"]).stdout.strip() + "/bin/rustc"
    return name


def by_hand(commands: list[Command]) -> float:
    # With a program already there, Go could skip the linker.
    Path("new").unlink(missing_ok=True)
    runs = [run(command, stdin=f"{PROBLEM}/0.in") for command in commands]
    if runs[-1].stdout != "1\n":
        sys.exit(f"{commands} printed {runs[-1].stdout!r}")
    return sum(each.seconds for each in runs)


def in_bubblewrap(command: Command) -> Command:
    """The lightest sandbox by hand. It sets no limit, and hides no file."""
    places = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    places += ["--bind", str(Path.cwd()), str(Path.cwd())]
    return ["bwrap", "--unshare-all", "--die-with-parent", *places, *command]


def expect_accepted(report: bytes) -> None:
    if json.loads(report).get("verdict") != "AC":
        sys.exit(f"not accepted: {report!r}")


def large_library() -> str:
    """Templates and inline functions that the program does not use, as in a contestant's library."""
    part = """template <class T> struct TreeN { std::vector<T> sums; T sum(int end) const {
    T all{}; for (; end > 0; end -= end & -end) all += sums[end - 1]; return all; } };
inline long totalN(const std::map<int, TreeN<long>> &trees) {
    long all = 0; for (auto &[end, tree] : trees) all += tree.sum(end); return all; }
"""
    return "#pragma once\n" + "".join(part.replace("N", str(number)) for number in range(80))


@dataclass
class NewPrograms:
    judge: Callable[..., Command]
    repeats: int
    with_bubblewrap: bool

    def compare(self, repeats: int, *ways: Callable[[], float]) -> list[str]:
        """The first way's median, and each other's with its ratio to that. They take turns."""
        rounds = [[way() for way in ways] for _ in range(repeats)]
        plain, *others = (statistics.median(times) for times in zip(*rounds, strict=True))
        return [ms(plain), *(f"{ms(other)}, {other / plain:.2f}×" for other in others)]

    def wait_for_headers(self) -> None:
        """Until nothing is being built in the background."""
        time.sleep(0.1)
        while any(Path("cache").glob("*/drafts/headers-*")):
            time.sleep(0.1)

    def languages(self) -> Iterator[list[str]]:
        with self.server() as address:
            for language in LANGUAGES:
                if shutil.which(language.by_hand[0].split()[0]):
                    yield [language.name, *self.language(language, address)]

    def language(self, language: Language, address: str) -> list[str]:
        words = [shlex.split(command) for command in language.by_hand]
        commands = [[real_tool(first), *rest] for first, *rest in words]

        def new_source() -> str:
            source = f"{language.source}\n{language.comment} {time.time_ns()}\n"
            write(Path(language.file), source)
            return source

        def plainly() -> float:
            new_source()
            return by_hand(commands)

        def sandboxed() -> float:
            new_source()
            return by_hand([in_bubblewrap(command) for command in commands])

        def through_run() -> float:
            new_source()
            return run(self.judge("run", PROBLEM, language.file, "--language", language.id)).seconds

        def through_server() -> float:
            body = json.dumps({"problem": PROBLEM, "language": language.id, "source": new_source()})
            started = time.perf_counter()
            with closing(http.client.HTTPConnection(address)) as server:
                server.request("POST", "/api/v1/submissions?wait=true", body)
                answer = server.getresponse().read()
            seconds = time.perf_counter() - started
            expect_accepted(answer)
            return seconds

        # The first builds fill the caches on both sides. Quick languages then get more rounds.
        is_quick = plainly() < 0.3
        through_run()
        for _ in range(language.warm_ups):
            through_server()
        repeats = self.repeats * (5 if is_quick else 1)
        peers = [sandboxed] if self.with_bubblewrap else []
        return self.compare(repeats, plainly, through_run, through_server, *peers)

    @contextmanager
    def server(self) -> Iterator[str]:
        """Gives its address."""
        command = self.judge("serve", PROBLEM, "--listen", "0", "--data", "data", jobs=2)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout
                yield urlsplit(json.loads(server.stdout.readline())["url"]).netloc
            finally:
                server.terminate()

    def cpp_styles(self) -> Iterator[list[str]]:
        write(Path("include/library/all.h"), large_library())
        for name, prelude, flags in CPP_STYLES:
            yield [name, *self.cpp_style(prelude + CPP_MAIN, flags)]

    def cpp_style(self, source: str, flags: str) -> list[str]:
        def save(path: str) -> None:
            write(Path(path), f"{source}// {time.time_ns()}\n")

        def judging(path: str, *more: str) -> Command:
            return self.judge("run", PROBLEM, path, f"--compile-flags={flags}", *more, jobs=2)

        def plainly() -> float:
            save("new.cpp")
            return by_hand([shlex.split(f"{CPP_BY_HAND} {flags} new.cpp -o new"), ["./new"]])

        def through_run() -> float:
            save("new.cpp")
            return run(judging("new.cpp")).seconds

        save("watched/saved.cpp")
        command = judging("watched/saved.cpp", "--watch")
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watch:

            def through_watch() -> float:
                assert watch.stdout
                started = time.perf_counter()
                save("watched/saved.cpp")
                expect_accepted(watch.stdout.readline())
                return time.perf_counter() - started

            try:
                assert watch.stdout
                expect_accepted(watch.stdout.readline())
                self.wait_for_headers()
                return self.compare(self.repeats, plainly, through_run, through_watch)
            finally:
                watch.terminate()
