# The built-in languages. docs/reference/languages.md explains each key.

- id: c
  name: C
  judge0_ids: [50, 48, 49, 75, 103, 104, 110]
  # What GCC 9 did unasked, and later releases do not.
  judge0_compile: ["{tool}", -std=gnu17, -fsigned-char, -fcommon, -Wno-error=implicit-function-declaration, -Wno-error=implicit-int, -Wno-error=int-conversion, -Wno-error=incompatible-pointer-types, -pipe, "{flags}", -o, "{binary}", "{files}", -lm, -pthread]
  judge0_flags: { 48: [-std=gnu11], 75: [-std=gnu11] }
  judge0_optional_flags: [-Wno-error=return-mismatch]
  extensions: [c]
  tools: [gcc, clang, cc]
  compile: ["{tool}", -O2, -std=gnu17, -fsigned-char, -pipe, -DONLINE_JUDGE, -I., "{flags}", -o, "{binary}", "{files}", -lm, -pthread]
  sanitize: [-O1, -g, "-fsanitize=address,undefined", -fno-sanitize-recover=all, -fno-omit-frame-pointer]
  run: ["{program}/{binary}"]
  env: &sanitizers
    # The leak check needs ptrace, and a leak is no fault in a solution.
    ASAN_OPTIONS: detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:color=never
    UBSAN_OPTIONS: print_stacktrace=1:color=never
  sample: "int main(void) { return 0; }"
  flush: fflush(stdout)
  buffer: plain
  sources: &c_sources
    family: cpp
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"'], raw_strings: [['R"(', ')"']] }
    main_function: main
    imports: headers
    links_all_files: true
    build_products: ["*.gch"]
  install: install gcc

- id: cpp
  name: C++
  judge0_ids: [54, 52, 53, 76, 105]
  judge0_compile: ["{tool}", -std=gnu++14, -fsigned-char, -pipe, -pthread, "{flags}", -o, "{binary}", "{files}"]
  judge0_flags: { 105: [-std=gnu++17] }
  # GCC 13 and Clang would end a program at a missing `return`.
  judge0_optional_flags: [-fno-unreachable-traps, -fno-strict-return]
  aliases: [c++, cppgmp]
  extensions: [cpp, cc, cxx, c++, cp, C]
  tools: [g++, clang++, c++]
  compile: ["{tool}", -O2, -std=gnu++2a, -fsigned-char, -pipe, -DONLINE_JUDGE, -pthread, -I., "{flags}", -o, "{binary}", "{files}"]
  sanitize: [-O1, -g, "-fsanitize=address,undefined", -fno-sanitize-recover=all, -fno-omit-frame-pointer, -D_GLIBCXX_ASSERTIONS]
  standards: { cpp11: -std=gnu++11, cpp14: -std=gnu++14, cpp17: -std=gnu++17, cpp20: -std=gnu++2a, cpp23: -std=gnu++2b }
  newer_standard: cpp23
  precompile: bits/stdc++.h
  run: ["{program}/{binary}"]
  env: *sanitizers
  sample: "#include <cstdio>\nint main() {}"
  flush: std::cout << std::flush, std::endl or fflush(stdout)
  buffer: plain
  sources: *c_sources
  install: install g++

- id: rust
  name: Rust
  judge0_ids: [73, 108]
  judge0_compile: ["{tool}", --color=never, -Cstrip=debuginfo, "{flags}", -o, "{binary}", "{main}"]
  extensions: [rs]
  tools: [rustc]
  locate: [--print, sysroot]
  needs: [c]
  compile: ["{tool}", -O, --edition=2021, --crate-name=solution, --color=never, -Cstrip=debuginfo, "{flags}", -o, "{binary}", "{main}"]
  sanitize: [-g, -Cstrip=none, -Copt-level=1, -Cdebug-assertions=on, -Coverflow-checks=on]
  run: ["{program}/{binary}"]
  sample: "fn main() {}"
  flush: out.flush() on your writer
  buffer: plain
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], long_strings: ['"'], raw_strings: [['r#"', '"#'], ['r"', '"']] }
    main_function: main
    import_lines: ["mod "]
  install: install Rust with rustup

- id: python
  name: Python
  judge0_ids: [71, 92, 100, 109, 113]
  judge0_compile: []
  aliases: [python3, py, cpython, python3numpy]
  extensions: [py, py3]
  tools: [python3]
  locate: &python_paths [-I, -c, "import site, sys; print(sys.executable, sys.base_prefix, *site.getsitepackages(), sep=chr(10))"]
  # py_compile only words the error, and must not repeat the warnings. By itself, it refuses deeply
  # nested code that can run. Warm Python knows this check by its first line.
  compile: &python_check
    - "{tool}"
    - -I
    - -c
    - |
      # judge's syntax check
      import sys
      try: compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')
      except (RecursionError, MemoryError): pass
      except (SyntaxError, ValueError):
        import runpy, warnings
        warnings.simplefilter('ignore')
        runpy.run_module('py_compile', run_name='__main__')
    - "{main}"
  run_checks_syntax: true
  # A run may skip what follows a NUL, and decodes the lines before an encoding's name in another way.
  checks_syntax_first_for: &python_oddities ["\0", "coding:", "coding="]
  run: ["{tool}", "{program}/{main}"]
  warm: cpython
  main_marker: __main__
  flush: print(..., flush=True) or sys.stdout.flush()
  buffer: pieces
  sources: &python_sources
    family: python
    program_lines: [if __name__, "main(", "solve(", "print("]
    import_lines: ["^import ", "^from "]
    imported_by_name: true
  install: install python3

- id: pypy
  name: PyPy
  aliases: [pypy3, python3]
  extensions: [py, py3]
  tools: [pypy3]
  locate: *python_paths
  compile: *python_check
  run_checks_syntax: true
  checks_syntax_first_for: *python_oddities
  run: ["{tool}", "{program}/{main}"]
  # Left alone, the nursery takes half of the processor's largest cache.
  env: { PYPY_GC_NURSERY: 4MB }
  low_memory_env: { PYPY_GC_MAJOR_COLLECT: "1.1", PYPY_GC_INCREMENT_STEP: 1GB }
  main_marker: __main__
  flush: print(..., flush=True) or sys.stdout.flush()
  buffer: pieces
  sources: *python_sources
  install: install pypy3

- id: python2
  name: Python 2
  judge0_ids: [70]
  extensions: [py2, py]
  tools: [python2, python2.7, pypy2, pypy]
  locate: [-E, -c, "import sys; print(sys.executable); print(sys.prefix)"]
  run: ["{tool}", "{program}/{main}"]
  flush: sys.stdout.flush()
  buffer: pieces
  sources: *python_sources
  judge0_name: Python
  install: install python2

- id: java
  name: Java
  judge0_ids: [62, 91]
  judge0_run: [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:NewRatio=7, "-Xmx{heap_mib}m", "-Xss{stack_kib}k", -Dfile.encoding=UTF-8, -Djava.io.tmpdir=., -cp, "{program}", Main]
  version: [-version]
  extensions: [java]
  tools: [javac]
  compile: ["{tool}", -J-XX:+UseSerialGC, -J-XX:-UsePerfData, -J-XX:TieredStopAtLevel=1, -encoding, UTF-8, -proc:none, "{flags}", -d, ., "{files}"]
  known_compiler: javac
  # The collector is named, since the JVM would choose by the number of cores it is given.
  run: &jvm [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:NewRatio=7, "-Xmx{heap_mib}m", "-Xss{stack_kib}k", -Dfile.encoding=UTF-8, -Djava.io.tmpdir=., -DONLINE_JUDGE=true, -cp, "{program}:{program}/main.jar", "{class}"]
  warm: jvm
  sample: "class Main { public static void main(String[] args) {} }"
  out_of_memory: java.lang.OutOfMemoryError
  quiet_threads: &jvm_threads [VM Thread, VM Periodic, C1 Compiler, C2 Compiler, Sweeper, Service Thread, Monitor Deflati, Common-Cleaner, Signal Dispatch, Finalizer, Reference Handl, Notification Th]
  flush: System.out.flush(), or flush() on your writer
  buffered_by: &jvm_writers [Writer, "writer(", BufferedOutputStream, ".buffered("]
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"'], long_strings: ['"""'] }
    main_function: main
    imports: classes
    named_after_class: true
    build_products: [main.jar]
  # To walk a deep stack, the collector was seen to take ten times its size.
  low_memory_stack_percent: 4
  judge0_file: Main
  install: install a JDK, such as default-jdk

- id: kotlin
  name: Kotlin
  judge0_ids: [78, 111]
  judge0_run: [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:NewRatio=7, "-Xmx{heap_mib}m", "-Xss{stack_kib}k", -Dfile.encoding=UTF-8, -Djava.io.tmpdir=., -cp, "{program}/main.jar", "{class}"]
  version: [-version]
  extensions: [kt]
  tools: [kotlinc]
  needs: [java]
  compile: ["{tool}", -J-XX:+UseSerialGC, -J-XX:-UsePerfData, -J-XX:TieredStopAtLevel=1, -J-Djava.io.tmpdir=., -nowarn, -include-runtime, "{flags}", -d, main.jar, "{files}"]
  known_compiler: kotlinc
  run: *jvm
  warm: jvm
  env: { JAVA_OPTS: -Xmx1g }
  sample: "fun main(args: Array<String>) {}"
  out_of_memory: java.lang.OutOfMemoryError
  quiet_threads: *jvm_threads
  flush: System.out.flush(), or flush() on your writer
  buffered_by: *jvm_writers
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"'], raw_strings: [['"""', '"""']] }
    main_function: main
    imports: classes
    build_products: [main.jar, "*Kt.class"]
  low_memory_stack_percent: 4
  judge0_file: Main
  install: install kotlin

- id: javascript
  name: JavaScript
  judge0_ids: [63, 93, 97, 102]
  judge0_compile: []
  aliases: [js, node]
  extensions: [js, mjs, cjs]
  tools: [node, nodejs]
  locate: [-p, process.execPath]
  compile: ["{tool}", --check, "{main}"]
  run_checks_syntax: true
  run: ["{tool}", "--stack-size={stack_kib}", "--max-old-space-size={heap_mib}", --no-memory-reducer, "{program}/{main}"]
  out_of_memory: heap out of memory
  flush: console.log, one line at a time
  buffer: plain
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"', "'"], long_strings: ["`"] }
    program_lines: ["if (require.main", "main(", "solve(", "console.log("]
    import_lines: ["^import ", "} from ", "require("]
  low_memory_stack_percent: 15
  install: install nodejs

- id: typescript
  name: TypeScript
  judge0_ids: [74, 94, 101]
  judge0_compile: ["{tool}", --strict, "false", --skipLibCheck, --module, commonjs, "{flags}", "{main}"]
  judge0_file: script
  aliases: [ts]
  extensions: [ts]
  tools: [tsc]
  needs: [javascript]
  # Node's own types are seldom installed, so its modules and globals are declared as `any`.
  compile: [sh, -c, 'echo "declare module \"*\"; declare var require: any, process: any, module: any, Buffer: any;" > .node.d.ts && exec "$@" .node.d.ts', sh, "{tool}", --strict, "false", --skipLibCheck, --target, es2021, --module, commonjs, --moduleDetection, force, "{flags}", "{main}"]
  run: [node, "--stack-size={stack_kib}", "--max-old-space-size={heap_mib}", --no-memory-reducer, "{program}/{stem}.js"]
  sample: "let n: number = 0;"
  out_of_memory: heap out of memory
  flush: console.log, one line at a time
  buffer: plain
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"', "'"], long_strings: ["`"] }
    program_lines: ["main(", "solve(", "console.log("]
    import_lines: ["^import ", "} from ", "require("]
    skipped_names: ["*.d.ts"]
  low_memory_stack_percent: 15
  install: install node-typescript, or run `npm install -g typescript`

- id: go
  name: Go
  judge0_ids: [60, 95, 106, 107]
  judge0_compile: ["{tool}", build, -ldflags=-w, -o, "{binary}", "{flags}", "{files}"]
  version: [version]
  aliases: [golang]
  extensions: [go]
  tools: [go]
  locate: [env, GOROOT]
  # Go's own tracebacks need no DWARF, which takes a third of the linker's time.
  compile: ["{tool}", build, -ldflags=-w, "{flags}", -o, "{binary}", "{files}"]
  known_compiler: go
  run: ["{program}/{binary}"]
  env: { GO111MODULE: "off", CGO_ENABLED: "0", GOTOOLCHAIN: local }
  low_memory_env: { GOMEMLIMIT: "{heap_mib}MiB" }
  sample: "package main\nfunc main() {}"
  flush: Flush() on your bufio.Writer
  buffered_by: [Writer]
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"'], raw_strings: [["`", "`"]] }
    main_function: main
    import_lines: []
    links_all_files: true
    skipped_names: ["_*", "*_test.go"]
    module_file: go.mod
    module_env: { GO111MODULE: "on", GOPROXY: "off" }
  install: install golang

- id: ruby
  name: Ruby
  judge0_ids: [72]
  judge0_compile: []
  extensions: [rb]
  tools: [ruby]
  locate: [-rrbconfig, -e, "puts RbConfig.ruby, Gem.default_dir"]
  compile: ["{tool}", --disable-gems, -c, "{main}"]
  run_checks_syntax: true
  run: ["{tool}", "-I{program}", "{program}/{main}"]
  # Loading RubyGems takes four fifths of a start. It also adds "Did you mean?" to errors.
  quick_start:
    flags: [--disable-gems]
    not_for: [require, load, gem, Gem, GEM, RbConfig, Monitor, DidYouMean, ErrorHighlight, SyntaxSuggest, CROSS_COMPILING, rescue, $!, Thread]
    lacks: [uninitialized constant, LoadError]
  # In bytes. The interpreter's own stack would end at about 10,000 calls.
  env: { RUBY_THREAD_VM_STACK_SIZE: "{stack_kib}000" }
  low_memory_env: { RUBY_GC_MALLOC_LIMIT: "4000000", RUBY_GC_MALLOC_LIMIT_MAX: "4000000", RUBY_GC_OLDMALLOC_LIMIT: "8000000", RUBY_GC_OLDMALLOC_LIMIT_MAX: "8000000" }
  out_of_memory: failed to allocate memory
  flush: $stdout.flush, or set $stdout.sync = true
  buffer: plain
  sources:
    program_lines: []
    import_lines: [^require, ^load]
    loads_from_working_folder: true
  low_memory_stack_percent: 15
  install: install ruby

- id: php
  name: PHP
  judge0_ids: [68, 98]
  judge0_compile: []
  extensions: [php]
  tools: [php]
  readable: [/etc/php, /etc/php.ini, /etc/php.d, /usr/local/etc/php]
  compile: ["{tool}", -dshort_open_tag=1, -ddisplay_errors=stderr, -dlog_errors=0, -l, "{main}"]
  run_checks_syntax: true
  # Left alone, it stops at 128 MiB and prints its warnings into the answer.
  run: ["{tool}", -dshort_open_tag=1, -ddisplay_errors=stderr, -dlog_errors=0, -dmemory_limit=-1, "{program}/{main}"]
  out_of_memory: "Fatal error: Out of memory"
  flush: ob_flush()
  buffered_by: [ob_start]
  sources:
    syntax: { line_comments: [//, "#"], block_comments: [["/*", "*/"]], strings: ['"', "'"] }
    program_lines: []
    import_lines: [^require, ^include, "<?php require", "<?php include", "<? require", "<? include"]
    loads_from_working_folder: true
  install: install php-cli

- id: perl
  name: Perl
  judge0_ids: [85]
  judge0_compile: []
  extensions: [pl]
  # Prolog has the same extension.
  never_holds: [":- ", ":-\n", ":-\r"]
  tools: [perl]
  # The check runs `use` and BEGIN without the input. If their code dies, only a run can tell why.
  compile:
    - "{tool}"
    - -I.
    - >-
      -M5; BEGIN { $SIG{'__DIE__'} = sub { exit 0 if $_[0] =~ /^BEGIN failed/m
      && $_[0] !~ /Can't (locate|continue)|syntax error|Global symbol/ } }
    - -c
    - "{main}"
  run_checks_syntax: true
  # These run code while the script is parsed, or after that has failed.
  checks_syntax_first_for: [BEGIN, CHECK, END, ATTRIBUTES, use, "no"]
  run: ["{tool}", "-I{program}", "{program}/{main}"]
  out_of_memory: Out of memory
  flush: STDOUT->flush, or set $| = 1
  buffer: plain
  sources:
    program_lines: []
    import_lines: [^require, "^do "]
    loads_from_working_folder: true
  install: install perl

- id: pascal
  name: Pascal
  judge0_ids: [67]
  judge0_compile: ["{tool}", -Sgic, -l-, -v0ew, "{flags}", -FE., "-o{binary}", "{main}"]
  version: [-iV]
  extensions: [pas, pp]
  tools: [fpc]
  readable: [/etc/fpc.cfg]
  compile: ["{tool}", -O2, -Sgic, -l-, -v0ew, -dONLINE_JUDGE, "{flags}", -FE., "-o{binary}", "{main}"]
  standards: { delphi: -Mdelphi, objfpc: -Mobjfpc }
  run: ["{program}/{binary}"]
  sample: "uses math; begin end."
  flush: flush(output)
  buffer: plain
  sources:
    syntax: { line_comments: [//], block_comments: [["{", "}"], ["(*", "*)"]], raw_strings: [["'", "'"]] }
    module_lines: ["unit "]
    import_lines: []
    imported_by_name: true
  install: install fp-compiler

- id: csharp
  name: C#
  judge0_ids: [51]
  judge0_compile: ["{tool}", -codepage:utf8, "{flags}", "-out:{binary}", "{files}"]
  aliases: [c#, cs]
  extensions: [cs]
  tools: [mcs]
  readable: [/etc/mono]
  compile: ["{tool}", -optimize+, -unsafe, -codepage:utf8, -define:ONLINE_JUDGE, -r:System.Numerics, "{flags}", "-out:{binary}", "{files}"]
  run: [mono, "{program}/{binary}"]
  # Mono logs to stdout, as when the sandbox refuses a thread its priority.
  env: { MONO_LOG_DEST: /dev/null }
  low_memory_env: { MONO_GC_PARAMS: "major=marksweep,soft-heap-limit={heap_mib}m" }
  sample: "class Program { static void Main() {} }"
  out_of_memory: System.OutOfMemoryException
  quiet_threads: [SGen worker, Finalizer]
  flush: Flush() on your StreamWriter
  buffered_by: [StreamWriter, BufferedStream]
  sources:
    syntax: { line_comments: [//], block_comments: [["/*", "*/"]], strings: ['"'], raw_strings: [['@"', '"']] }
    main_function: Main
    imports: classes
  judge0_file: Main
  install: install mono-mcs

- id: shell
  name: Shell
  judge0_ids: [46]
  aliases: [bash, sh]
  extensions: [sh, bash]
  tools: [bash, sh]
  run: ["{tool}", "{program}/{main}"]
  buffer: plain
  sources: { calls_tools: true, loads_from_working_folder: true }
  judge0_name: Bash
  install: install bash

- id: sql
  name: SQL
  judge0_ids: [82]
  judge0_run: [sh, -c, 'exec "$0" db.sqlite < "$1"', "{tool}", "{program}/{main}"]
  aliases: [sqlite]
  extensions: [sql]
  # Beside a program in another language, such files are its data.
  yields: true
  tools: [sqlite3]
  # The input is SQL too, which makes the tables that the solution asks about.
  run: [sh, -c, '{ cat; printf "\n;\n"; cat "$1"; } | "$0" -bail', "{tool}", "{program}/{main}"]
  buffer: plain
  install: install sqlite3

- id: ctd
  name: checktestdata
  extensions: [ctd]
  tools: [checktestdata, pyctd]
  run: ["{tool}", "{program}/{main}"]
  install: pip install checktestdata
