# The built-in languages. docs/languages.md explains each key.

- id: c
  name: C
  extensions: [c]
  tools: [gcc, clang, cc]
  compile: ["{tool}", -O2, -std=gnu17, -pipe, -DONLINE_JUDGE, -I., "{flags}", -o, "{binary}", "{files}", -lm, -pthread]
  sanitize: [-O1, -g, "-fsanitize=address,undefined", -fno-sanitize-recover=all, -fno-omit-frame-pointer]
  run: ["{program}/{binary}"]
  env: &sanitizers
    # The leak check needs ptrace, and a leak is no fault in a solution.
    ASAN_OPTIONS: detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:color=never
    UBSAN_OPTIONS: print_stacktrace=1:color=never
  sample: "int main(void) { return 0; }"
  flush: fflush(stdout)
  buffer: plain
  install: install gcc

- id: cpp
  name: C++
  aliases: [c++, cppgmp]
  extensions: [cpp, cc, cxx, c++, cp, C]
  tools: [g++, clang++, c++]
  compile: ["{tool}", -O2, -std=gnu++2a, -pipe, -DONLINE_JUDGE, -pthread, -I., "{flags}", -o, "{binary}", "{files}"]
  sanitize: [-O1, -g, "-fsanitize=address,undefined", -fno-sanitize-recover=all, -fno-omit-frame-pointer, -D_GLIBCXX_ASSERTIONS]
  precompile: bits/stdc++.h
  run: ["{program}/{binary}"]
  env: *sanitizers
  sample: "#include <cstdio>\nint main() {}"
  flush: std::cout << std::flush, std::endl or fflush(stdout)
  buffer: plain
  install: install g++

- id: rust
  name: Rust
  extensions: [rs]
  tools: [rustc]
  locate: [--print, sysroot]
  needs: [c]
  compile: ["{tool}", -O, --edition=2021, --crate-name=solution, --color=never, -Cstrip=debuginfo, "{flags}", -o, "{binary}", "{main}"]
  sanitize: [-g, -Cstrip=none, -Copt-level=1, -Cdebug-assertions=on, -Coverflow-checks=on]
  run: ["{program}/{binary}"]
  main_marker: fn main
  sample: "fn main() {}"
  flush: out.flush() on your writer
  buffer: plain
  install: install Rust with rustup

- id: python
  name: Python
  aliases: [python3, py, cpython, python3numpy]
  extensions: [py, py3]
  tools: [python3]
  locate: &python_paths [-I, -c, "import sys; print(sys.executable); print(sys.base_prefix)"]
  compile: ["{tool}", -I, -m, py_compile, "{main}"]
  run: ["{tool}", "{program}/{main}"]
  main_marker: __main__
  flush: print(..., flush=True) or sys.stdout.flush()
  buffer: pieces
  install: install python3

- id: pypy
  name: PyPy
  aliases: [pypy3, python3]
  extensions: [py, py3]
  tools: [pypy3]
  locate: *python_paths
  compile: ["{tool}", -I, -m, py_compile, "{main}"]
  run: ["{tool}", "{program}/{main}"]
  # Left alone, the nursery takes half of the processor's largest cache.
  env: { PYPY_GC_NURSERY: 4MB }
  main_marker: __main__
  flush: print(..., flush=True) or sys.stdout.flush()
  buffer: pieces
  install: install pypy3

- id: python2
  name: Python 2
  extensions: [py2, py]
  tools: [python2, python2.7, pypy2]
  locate: [-E, -c, "import sys; print(sys.executable); print(sys.prefix)"]
  run: ["{tool}", "{program}/{main}"]
  flush: sys.stdout.flush()
  buffer: pieces
  install: install python2

- id: java
  name: Java
  extensions: [java]
  tools: [javac]
  compile: ["{tool}", -J-XX:+UseSerialGC, -J-XX:-UsePerfData, -J-XX:TieredStopAtLevel=1, -encoding, UTF-8, -proc:none, -d, ., "{files}"]
  # The collector is named, since the JVM would choose by the number of cores it is given.
  run: &jvm [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:NewRatio=7, "-Xmx{heap_mib}m", "-Xss{stack_kib}k", -Dfile.encoding=UTF-8, -Djava.io.tmpdir=., -DONLINE_JUDGE=true, -cp, "{program}:{program}/main.jar", "{class}"]
  sample: "class Main { public static void main(String[] args) {} }"
  out_of_memory: java.lang.OutOfMemoryError
  quiet_threads: &jvm_threads [VM Thread, VM Periodic, C1 Compiler, C2 Compiler, Sweeper, Service Thread, Monitor Deflati, Common-Cleaner, Signal Dispatch, Finalizer, Reference Handl, Notification Th]
  flush: System.out.flush(), or flush() on your writer
  buffered_by: &jvm_writers [Writer, "writer(", BufferedOutputStream, ".buffered("]
  install: install a JDK, such as default-jdk

- id: kotlin
  name: Kotlin
  extensions: [kt]
  tools: [kotlinc]
  needs: [java]
  compile: ["{tool}", -J-XX:+UseSerialGC, -J-XX:-UsePerfData, -J-XX:TieredStopAtLevel=1, -J-Djava.io.tmpdir=., -nowarn, -include-runtime, -d, main.jar, "{files}"]
  run: *jvm
  env: { JAVA_OPTS: -Xmx1g }
  sample: "fun main(args: Array<String>) {}"
  out_of_memory: java.lang.OutOfMemoryError
  quiet_threads: *jvm_threads
  flush: System.out.flush(), or flush() on your writer
  buffered_by: *jvm_writers
  install: install kotlin

- id: javascript
  name: JavaScript
  aliases: [js, node]
  extensions: [js, mjs, cjs]
  tools: [node, nodejs]
  locate: [-p, process.execPath]
  compile: ["{tool}", --check, "{main}"]
  run: ["{tool}", "--stack-size={stack_kib}", "--max-old-space-size={heap_mib}", --no-memory-reducer, "{program}/{main}"]
  out_of_memory: heap out of memory
  flush: console.log, one line at a time
  buffer: plain
  install: install nodejs

- id: go
  name: Go
  aliases: [golang]
  extensions: [go]
  tools: [go]
  locate: [env, GOROOT]
  compile: ["{tool}", build, -o, "{binary}", "{files}"]
  run: ["{program}/{binary}"]
  env: { GO111MODULE: "off", CGO_ENABLED: "0", GOTOOLCHAIN: local }
  sample: "package main\nfunc main() {}"
  flush: Flush() on your bufio.Writer
  buffered_by: [Writer]
  install: install golang

- id: shell
  name: Shell
  aliases: [bash, sh]
  extensions: [sh, bash]
  tools: [bash, sh]
  run: ["{tool}", "{program}/{main}"]
  buffer: plain
  install: install bash

- id: ctd
  name: checktestdata
  extensions: [ctd]
  tools: [checktestdata, pyctd]
  run: ["{tool}", "{program}/{main}"]
  install: pip install checktestdata
