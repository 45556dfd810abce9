//! Precompiled headers, warm compilers and Go's shared library give what a cold build gives.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use judge::engine::{Config, Engine, ExecRequest, ExecResult, SourceFile, Submission, Verdict};
use tempfile::TempDir;

use crate::block_on;
use crate::support::{Scratch, have, skip};

/// The oldest standard has the smallest headers, which keeps these tests quick.
const CPP_FLAGS: &str = "-std=c++11 -Wall -Winvalid-pch";
/// Prints whether the compile that made it was given a precompiled header.
const TELLS_OF_HEADER: &str = r#"
#if __has_include("precompiled-prelude.h") || __has_include(<bits/stdc++.h.gch>)
int main() { puts("precompiled"); }
#else
int main() { puts("plain"); }
#endif
"#;

/// An engine with a cache of its own.
struct Builder {
    engine: Engine,
    cache: TempDir,
}

impl Builder {
    async fn new(change: impl FnOnce(&mut Config)) -> Self {
        let (mut config, cache) = (Config::default(), TempDir::new().unwrap());
        config.environment = std::env::vars_os().collect();
        config.cache = Some(cache.path().to_owned());
        change(&mut config);
        Self { engine: Engine::start(config).await.unwrap(), cache }
    }

    /// `files` is each file after a line `--- NAME`.
    async fn exec(&self, files: &str, flags: &str) -> ExecResult {
        self.engine.exec(request(files, flags)).await.unwrap()
    }

    async fn prints(&self, files: &str, flags: &str) -> String {
        let result = self.exec(files, flags).await;
        assert_eq!(result.verdict, Verdict::Ac, "{files}\n{result:?}");
        String::from_utf8(result.stdout).unwrap().trim().to_owned()
    }

    fn entries(&self, kind: &str) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.engine.store().root().join(kind));
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    /// The ids of the processes that have loaded this cache's compile server.
    fn servers(&self) -> Vec<OsString> {
        let sign = format!("-javaagent:{}", self.cache.path().canonicalize().unwrap().display());
        let is_server = |process: &std::fs::DirEntry| {
            let command = std::fs::read(process.path().join("cmdline")).unwrap_or_default();
            String::from_utf8_lossy(&command).contains(&sign)
        };
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.filter(is_server).map(|process| process.file_name()).collect()
    }
}

struct Pair {
    warm: Builder,
    cold: Builder,
}

impl Pair {
    async fn new(tool: &str) -> Option<Self> {
        if !have(&[tool]) || !Scratch::new().has_full_sandbox() {
            return None;
        }
        let cold = Builder::new(|config| config.cold = true).await;
        Some(Self { warm: Builder::new(|_| {}).await, cold })
    }

    /// Gives what both ended with, which must be this verdict.
    async fn agree(&self, verdict: Verdict, files: &str, flags: &str) -> ExecResult {
        self.agree_on(verdict, request(files, flags)).await
    }

    async fn agree_on(&self, verdict: Verdict, request: ExecRequest) -> ExecResult {
        let warm = self.warm.engine.exec(request.clone()).await.unwrap();
        let cold = self.cold.engine.exec(request).await.unwrap();
        let seen = |it: &ExecResult| (it.verdict, it.compiler_output.clone(), it.stdout.clone());
        assert_eq!(seen(&warm), seen(&cold));
        assert_eq!(warm.verdict, verdict, "{warm:?}");
        warm
    }
}

fn request(files: &str, flags: &str) -> ExecRequest {
    let files = files.split("--- ").filter_map(|file| file.split_once('\n'));
    let files = files.map(|(name, text)| SourceFile::new(name, text)).collect();
    let mut request = ExecRequest::new(Submission::new("s", files));
    request.limits.time = Duration::from_secs(60);
    request.flags = flags.split_whitespace().map(str::to_owned).collect();
    request
}

/// A program that prints the hash of its own machine code and data.
fn hashes_itself(prelude: &str) -> String {
    format!(
        r#"--- a.cpp
{prelude}
int main(int count, char **) {{
    std::vector<double> values(100, count);
    std::sort(values.begin(), values.end());
    double sum = std::accumulate(values.begin(), values.end(), 0.0);
    std::ifstream own("/proc/self/exe");
    std::string bytes(std::istreambuf_iterator<char>(own), {{}});
    std::cout << std::hash<std::string>()(bytes) << std::isnan(sum) << std::bitset<99>(count).count();
    return bytes.empty();
}}"#
    )
}

pub(super) fn standard_header_changes_nothing() {
    block_on(async {
        let Some(pair) = Pair::new("g++").await else { return };
        let (include, flags) =
            ("#include <bits/stdc++.h>", format!("{CPP_FLAGS} -D_GLIBCXX_DEBUG"));
        let tells = format!("--- a.cpp\n{include}{TELLS_OF_HEADER}");
        for save in ["-DSAVE=1", "-DSAVE=2"] {
            assert_eq!(pair.warm.prints(&tells, &format!("{flags} {save}")).await, "precompiled");
        }
        pair.agree(Verdict::Ac, &hashes_itself(include), &flags).await;
        let mistake = format!("--- a.cpp\n\n// A\n{include}\nint main() {{ std::min(1, 2L); }}");
        let words = pair.agree(Verdict::Ce, &mistake, &flags).await.compiler_output;
        assert!(words.contains("from ./a.cpp:3:"), "{words}");
        let macro_first = format!("--- a.cpp\n#define private public\n{include}\nint main() {{}}");
        pair.agree(Verdict::Ce, &macro_first, &flags.replace("-Winvalid-pch", "")).await;
        let own_header = "--- fenv.h\n#include_next <fenv.h>\n#define OWN 1\n";
        let uses_it = format!("--- a.cpp\n{include}\nint main() {{ return !OWN; }}\n{own_header}");
        pair.agree(Verdict::Ac, &uses_it, &flags).await;
        assert_eq!(pair.warm.entries("headers").len(), 1);

        // The header and the rest together need more than this.
        let mut tight = request(&format!("{tells}// tight"), &flags);
        tight.limits.compilation_memory_mib = 100;
        assert_eq!(pair.warm.engine.exec(tight).await.unwrap().verdict, Verdict::Ce);
        let small_cache = Builder::new(|config| config.cache_max_mib = 100).await;
        assert_eq!(small_cache.prints(&tells, &flags).await, "plain");
    });
}

pub(super) fn prelude_changes_nothing() {
    block_on(async {
        let Some(pair) = Pair::new("g++").await else { return };
        let target =
            if cfg!(target_arch = "x86_64") { "#pragma GCC target(\"popcnt\")" } else { "" };
        let prelude = format!(
            "#pragma GCC optimize(\"Ofast,unroll-loops\")\n{target}\n#include <bits/stdc++.h>"
        );
        let tells = format!("--- other.cpp\n/* by me */\n{prelude}{TELLS_OF_HEADER}");
        assert_eq!(pair.warm.prints(&tells, CPP_FLAGS).await, "precompiled");
        pair.agree(Verdict::Ac, &hashes_itself(&prelude), CPP_FLAGS).await;
        let mistake = format!("--- b.cpp\n\n{prelude}\nint main() {{ int n; std::min(1, 2L); }}");
        pair.agree(Verdict::Ce, &mistake, CPP_FLAGS).await;
        let asks = "\nint main() {\n#ifdef __FAST_MATH__\nputs(\"fast\");\n#endif\n}";
        pair.agree(Verdict::Ac, &format!("--- a.cpp\n{prelude}{asks}"), CPP_FLAGS).await;
        // It defines functions that the prelude has declared.
        let allocator = "\nstatic char pool[1 << 16];\nvoid *operator new(size_t) { return pool; }\n\
            void operator delete(void *) noexcept {}";
        let allocates = format!("--- a.cpp\n{prelude}{allocator}{TELLS_OF_HEADER}");
        assert_eq!(pair.warm.prints(&allocates, CPP_FLAGS).await, "precompiled");

        // Each of these could tell a prelude from the source's own lines, so none gets one.
        let library = "#include <cstdio>\n#include <ext/numeric>";
        let fast = format!("--- a.cpp\n#pragma GCC optimize(\"Ofast\")\n{library}");
        for files in [
            format!("{fast}\n#define FAST __FAST_MATH__\n#include <cstdlib>{TELLS_OF_HEADER}"),
            format!("{fast}{TELLS_OF_HEADER}#include \"t.inc\"\n--- t.inc\n#if __AVX2__\n#endif\n"),
            format!("{fast}{TELLS_OF_HEADER}#include <cmath>\n"),
            format!(
                "--- a.cpp\n{library}\n#ifndef A\n#define A\n#include __FILE__{TELLS_OF_HEADER}#endif"
            ),
            format!(
                "--- a.cpp\n{library}\n#ifndef A\n#define A\n#include \"a.cpp\"{TELLS_OF_HEADER}#endif"
            ),
        ] {
            assert_eq!(pair.warm.prints(&files, CPP_FLAGS).await, "plain", "{files}");
        }
        assert_eq!(pair.warm.entries("headers").len(), 1);

        let cache = pair.warm.cache.path().to_owned();
        let cold = Builder::new(|config| (config.cold, config.cache) = (true, Some(cache))).await;
        assert_eq!(cold.prints(&tells, CPP_FLAGS).await, "plain");
        // The second try, in the newer standard, is not worth a header.
        let refused = pair.warm.exec(&format!("--- a.cpp\n{library}\nmistake"), "").await;
        assert_eq!((refused.verdict, pair.warm.entries("headers").len()), (Verdict::Ce, 2));
    });
}

pub(super) fn library_in_the_background() {
    block_on(async {
        let Some(mut pair) = Pair::new("g++").await else { return };
        pair.warm.engine = pair.warm.engine.for_saves();
        let bulk: String =
            (0..900).map(|it| format!("inline int f{it}() {{ return {it}; }}\n")).collect();
        let program = |main: &str, library: &str| {
            let includes = "#include <cstdio>\nusing namespace std;\n#include <lib/all.h>";
            format!("--- a.cpp\n{includes}\n{main}\n--- lib/all.h\n{bulk}{library}\n")
        };
        let wait_for_headers = async |count| {
            let started = Instant::now();
            while pair.warm.entries("headers").len() < count {
                assert!(started.elapsed() < Duration::from_secs(180), "no header came");
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        assert_eq!(pair.warm.prints(&program(TELLS_OF_HEADER, ""), CPP_FLAGS).await, "plain");
        wait_for_headers(1).await;
        let second = program(&format!("{TELLS_OF_HEADER}// second"), "");
        assert_eq!(pair.warm.prints(&second, CPP_FLAGS).await, "precompiled");
        pair.agree(Verdict::Ce, &program("int main() { f1(2); }", ""), CPP_FLAGS).await;
        pair.agree(Verdict::Ce, &program("int main() { std::vector<int> v; }", ""), CPP_FLAGS)
            .await;

        // An edited library is another header, and one that draws a warning is not used.
        let warns = "inline int g() { int unused; return 7; }";
        for save in ["first", "second"] {
            let main = format!("int main() {{ printf(\"%d\", g()); }} // {save}");
            let result = pair.agree(Verdict::Ac, &program(&main, warns), CPP_FLAGS).await;
            assert!(result.compiler_output.contains("unused"), "{result:?}");
            wait_for_headers(2).await;
        }
        let packed = "struct S { char c; int i; }; int main() { printf(\"%zu\", sizeof(S)); }";
        let result = pair.agree(Verdict::Ac, &program(packed, "#pragma pack(1)"), CPP_FLAGS).await;
        assert_eq!((&*result.stdout, pair.warm.entries("headers").len()), (&b"5"[..], 2));
    });
}

fn java(members: &str, main: &str) -> String {
    let start = "public static void main(String[] args) throws Exception";
    format!(
        "--- Main.java\nimport java.util.*;\nclass Main {{ {members}\n{start} {{ {main} }} }}\n"
    )
}

pub(super) fn javac_answers_as_it_does_cold() {
    block_on(async {
        let Some(mut pair) = Pair::new("javac").await else { return };
        pair.warm.engine = pair.warm.engine.for_many_programs();
        let helper =
            "--- p/Secret.java\npackage p; public class Secret { public static int n = 7; }\n";
        let uses_helper = java("", "System.out.println(p.Secret.n + \"é\");");
        pair.agree(Verdict::Ac, &format!("{uses_helper}{helper}"), "").await;
        let first = pair.warm.servers();
        assert_eq!(first.len(), 1);
        // Nothing of the last program is left to be found.
        pair.agree(Verdict::Ce, &uses_helper, "").await;
        pair.agree(Verdict::Ce, &java("int é = \"ü\";", "missing();"), "").await;
        for flags in ["", "-Xlint:all"] {
            let raw = java("", "List list = new ArrayList(); list.add(1);");
            assert_ne!(pair.agree(Verdict::Ac, &raw, flags).await.compiler_output, "");
        }
        // A flag that could run code goes to a cold compiler.
        pair.agree(Verdict::Ce, &java("", ""), "-Xplugin:Main").await;
        assert_eq!(pair.warm.servers(), first);

        // The compiler's stack overflows, after which it is replaced.
        let deep = format!("int n = {}1{};", "(".repeat(50_000), ")".repeat(50_000));
        assert_eq!(pair.warm.exec(&java("", &deep), "").await.verdict, Verdict::Ce);
        pair.agree(Verdict::Ac, &java("", "System.out.println(2);"), "").await;
        assert!(pair.warm.servers().iter().any(|server| !first.contains(server)));

        let mut hurried = request(&java("", "// hurried\n"), "");
        hurried.limits.compilation_time = Duration::from_millis(20);
        let mut cramped = request(&java("", "// cramped\n"), "");
        cramped.limits.compilation_memory_mib = 20;
        for request in [hurried, cramped] {
            assert_eq!(pair.warm.engine.exec(request).await.unwrap().verdict, Verdict::Ce);
        }
    });
}

pub(super) fn kotlinc_answers_as_it_does_cold() {
    block_on(async {
        let Some(mut pair) = Pair::new("kotlinc").await else { return };
        pair.warm.engine = pair.warm.engine.for_many_programs();
        let main = "--- a.kt\nfun main(args: Array<String>) { println(secret() + \"é\") }\n";
        pair.agree(Verdict::Ac, &format!("{main}fun secret() = \"a\""), "").await;
        let first = pair.warm.servers();
        assert!(!first.is_empty());
        pair.agree(Verdict::Ce, main, "").await;
        assert_eq!(pair.warm.prints(&format!("{main}fun secret() = \"b\""), "").await, "bé");
        assert_eq!(pair.warm.servers(), first);
    });
}

/// The folder of a `go` that has no compiled library: that in `JUDGE_TEST_GO`, or the one on `PATH`.
fn recent_go() -> Option<PathBuf> {
    let go = std::env::var_os("JUDGE_TEST_GO").unwrap_or("go".into());
    let said = Command::new(go).args(["env", "GOVERSION", "GOROOT"]).output().ok()?.stdout;
    let (version, root) = str::from_utf8(&said).ok()?.trim().split_once('\n')?;
    let minor: u32 = version.split('.').nth(1)?.parse().ok()?;
    (minor >= 20).then(|| Path::new(root).join("bin"))
}

pub(super) fn go_shares_its_library_read_only() {
    let Some(folder) = recent_go() else {
        return skip("there is no Go 1.20 or later on PATH or in JUDGE_TEST_GO");
    };
    block_on(async {
        let go =
            Builder::new(|config| drop(config.environment.insert("PATH".into(), folder.into())));
        let go = go.await;
        // With `-v`, Go names each package that it compiles.
        let compiled = async |files: &str| {
            let result = go.exec(files, "-v").await;
            assert_eq!((result.verdict, &*result.stdout), (Verdict::Ac, &b"3\n"[..]), "{result:?}");
            result.compiler_output
        };
        let program = |import: &str, value: &str| {
            let imports = format!("import (\"fmt\"; \"{import}\")");
            format!(
                "--- main.go\npackage main\n{imports}\nfunc main() {{ fmt.Println({value}) }}\n"
            )
        };
        assert_eq!(compiled(&program("math/big", "big.NewInt(3)")).await, "command-line-arguments");
        let package = "--- go.mod\nmodule m\ngo 1.20\n--- k/k.go\npackage k\nconst K = 3\n";
        let module = compiled(&(program("m/k", "k.K") + package)).await;
        assert_eq!(module, "m/k\ncommand-line-arguments");
        // A package that the library lacks is compiled for that build alone.
        let rare = compiled(&program("hash/adler32", "adler32.Size - 1")).await;
        assert_eq!(rare, "hash/adler32\ncommand-line-arguments");
        let mistake = go.exec(&program("os", "missing"), "").await;
        assert!(mistake.verdict == Verdict::Ce && mistake.compiler_output.contains("missing"));

        let [library] = &go.entries("go-libraries")[..] else { panic!("not one library") };
        let archive = library.join("files/pkg/fmt.a");
        let before = std::fs::read(&archive).unwrap();
        if Scratch::new().has_full_sandbox() {
            let flags = format!("-debug-actiongraph={}", archive.display());
            let refused = go.exec(&program("os", "len(os.Args)"), &flags).await;
            assert_eq!(refused.verdict, Verdict::Ce, "{refused:?}");
        }
        assert!(std::fs::read(&archive).unwrap() == before);
    });
}
