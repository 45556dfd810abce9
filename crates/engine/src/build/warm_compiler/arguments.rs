//! Which compiles a warm compiler may take: those in which nothing can make it run a submission's code.

use judge_model::SourceFile;

use crate::language::KnownCompiler;

const JAVAC_SWITCHES: [&str; 12] = [
    "-proc:none",
    "-g",
    "-Xlint",
    "-Xdiags:",
    "-Xprefer:",
    "-XDrawDiagnostics",
    "-implicit:",
    "-nowarn",
    "-deprecation",
    "-parameters",
    "-Werror",
    "--enable-preview",
];
const JAVAC_OPTIONS: [&str; 18] = [
    "-d",
    "-encoding",
    "-cp",
    "-classpath",
    "--class-path",
    "-sourcepath",
    "--source-path",
    "-p",
    "--module-path",
    "--add-modules",
    "--add-reads",
    "--add-exports",
    "--limit-modules",
    "--release",
    "-source",
    "-target",
    "-Xmaxerrs",
    "-Xmaxwarns",
];
const KOTLINC_SWITCHES: [&str; 3] = ["-nowarn", "-include-runtime", "-Werror"];
/// No class path, since the compiler keeps the index of each jar that it has read.
const KOTLINC_OPTIONS: [&str; 4] = ["-d", "-jvm-target", "-language-version", "-api-version"];

/// The arguments to send for those of the command, or `None` if it must run cold.
pub(super) fn for_job(
    compiler: KnownCompiler,
    args: &[String],
    files: &[SourceFile],
) -> Option<Vec<String>> {
    let (switches, options, extension) = match compiler {
        KnownCompiler::Javac => (&JAVAC_SWITCHES[..], &JAVAC_OPTIONS[..], ".java"),
        KnownCompiler::Kotlinc => (&KOTLINC_SWITCHES[..], &KOTLINC_OPTIONS[..], ".kt"),
        KnownCompiler::Go => return None,
    };
    // A launcher would expand these, and the sandbox fills in braces.
    let is_expanded = |arg: &String| arg.starts_with('@') || arg.contains(['*', '{']);
    if args.iter().any(is_expanded) || files.iter().any(names_plugin) {
        return None;
    }
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        let is_source = arg.starts_with("./") && arg.ends_with(extension);
        if options.contains(&arg.as_str()) {
            let value = rest.next().filter(|value| !value.starts_with('-'))?;
            // The server empties only its working folder.
            if arg == "-d" && (value.starts_with('/') || value.contains("..")) {
                return None;
            }
        } else if !is_source && !switches.iter().any(|switch| arg.starts_with(switch)) {
            return None;
        }
    }
    let mut args = args.to_vec();
    if compiler == KnownCompiler::Javac {
        if !args.iter().any(|arg| arg == "-proc:none") {
            return None;
        }
        // Even so, javac would start plugins that it finds on the class path.
        args.splice(..0, ["-processorpath".to_owned(), String::new()]);
    }
    Some(args)
}

/// Whether a cold javac might start a plugin from the file. A jar does not compress its members' names.
fn names_plugin(file: &SourceFile) -> bool {
    const SERVICE: &str = "services/com.sun.source.util.Plugin";
    file.path.contains(SERVICE)
        || memchr::memmem::find(&file.contents, SERVICE.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_warm(compiler: KnownCompiler, args: &str, path: &str) -> bool {
        let args = Vec::from_iter(args.split(' ').map(str::to_owned));
        for_job(compiler, &args, &[SourceFile::new(path, "")]).is_some()
    }

    #[test]
    fn only_plain_arguments_reach_a_warm_compiler() {
        let javac = |flags| {
            is_warm(KnownCompiler::Javac, &format!("-proc:none {flags} -d . ./A.java"), "A.java")
        };
        assert!(javac("-Xlint:all -cp a.jar:. --release 11"));
        for flags in [
            "-Xplugin:P",
            "-processor P",
            "-proc:only",
            "-processorpath .",
            "--system jdk",
            "@flags",
            "-cp @flags",
            "-cp lib/*",
            "-cp -J-javaagent:a.jar",
            "-d /tmp",
        ] {
            assert!(!javac(flags), "{flags}");
        }
        assert!(!is_warm(KnownCompiler::Javac, "./A.java", "A.java"));
        let plugin = "META-INF/services/com.sun.source.util.Plugin";
        assert!(!is_warm(KnownCompiler::Javac, "-proc:none ./A.java", plugin));
        assert!(is_warm(KnownCompiler::Kotlinc, "-nowarn -d main.jar ./a.kt", "a.kt"));
        for args in ["-script ./a.kt", "./a.kts", "-Xplugin=p.jar ./a.kt", "-cp a.jar ./a.kt"] {
            assert!(!is_warm(KnownCompiler::Kotlinc, args, "a.kt"), "{args}");
        }
    }
}
