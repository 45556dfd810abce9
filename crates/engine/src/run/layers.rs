//! What a sound program may need that a partial sandbox cannot give.

use judge_model::SourceFile;
use judge_sandbox::Sandbox;

/// Something that only some sandboxes allow.
struct Restriction {
    /// Text in a source that runs into it.
    signs: &'static [&'static str],
    applies: fn(&Sandbox) -> bool,
    words: &'static str,
}

static RESTRICTIONS: [Restriction; 8] = [
    Restriction {
        signs: &["/tmp", "tmpfile", "tmpnam"],
        applies: |it| !it.layers().namespaces && it.layers().landlock,
        words: "there is no /tmp to write in",
    },
    Restriction {
        signs: &["/dev/shm", "multiprocessing", "ProcessPoolExecutor", "sem_open", "shm_open"],
        applies: |it| !it.layers().namespaces && it.layers().landlock,
        words: "there is no /dev/shm for the locks that processes share",
    },
    Restriction {
        signs: &["getpwuid", "getgrgid", "whoami", "id -un", "userInfo", "user.name", ".owner()"],
        applies: |it| !it.layers().namespaces && (it.layers().landlock || it.layers().seccomp),
        words: "the user has no entry in /etc/passwd",
    },
    Restriction {
        signs: &["chmod", "os.utime", "utimes", "setExecutable"],
        applies: |it| !it.layers().namespaces && it.layers().seccomp,
        words: "a file's mode and times cannot be changed",
    },
    Restriction {
        signs: &[
            "multiprocessing",
            "kill(",
            "killpg(",
            "kill $",
            "kill -",
            "Process.kill",
            "Kill(",
            "terminate(",
            "send_signal(",
            ".Signal(",
            "timeout=",
            ".destroy",
        ],
        applies: |it| !it.allows_signalling_children(),
        words: "a program cannot signal its children without the Landlock of Linux 6.12",
    },
    Restriction {
        signs: &["truncate", "Truncate", "resize_file"],
        applies: |it| !it.allows_truncating_by_name(),
        words: "a file cannot be truncated by its name without the Landlock of Linux 6.2",
    },
    Restriction {
        signs: &["rename", "Rename", "os.replace", "Files.move"],
        applies: |it| !it.allows_moving_files(),
        words: "a file cannot be moved to another folder before Linux 5.19",
    },
    Restriction {
        signs: &["/dev/zero"],
        applies: |it| it.layers().namespaces && !it.layers().landlock,
        words: "/dev/zero can be read but not mapped",
    },
];

/// Words to follow a failure, if the sources seem to ask for what they will not get. The failure itself seldom tells.
pub(crate) fn missing_layer(files: &[SourceFile], sandbox: &Sandbox) -> Option<String> {
    let runs_into = |restriction: &Restriction, file: &SourceFile| {
        let code = String::from_utf8_lossy(&file.contents);
        restriction.signs.iter().any(|sign| code.contains(sign))
    };
    let in_force = RESTRICTIONS.iter().filter(|it| (it.applies)(sandbox));
    let met = in_force.filter(|it| files.iter().any(|file| runs_into(it, file)));
    let lacks = Vec::from_iter(met.map(|it| it.words)).join("; ");
    let layer = if sandbox.layers().namespaces { "Landlock" } else { "namespaces" };
    (!lacks.is_empty())
        .then(|| format!(" (this sandbox has no {layer}, so {lacks}; see `judge doctor`)"))
}
