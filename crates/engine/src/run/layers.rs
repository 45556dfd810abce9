//! What a sound program may want that a partial sandbox cannot give.

use judge_model::SourceFile;
use judge_sandbox::Layers;

/// Something that only some sandboxes have.
struct Want {
    /// Text in a source that asks for it.
    signs: &'static [&'static str],
    is_denied: fn(Layers) -> bool,
    /// What goes with the missing layer.
    words: &'static str,
}

static WANTS: [Want; 6] = [
    Want {
        signs: &["/tmp", "tmpfile", "tmpnam"],
        is_denied: |layers| !layers.namespaces && layers.landlock,
        words: "there is no /tmp to write in",
    },
    Want {
        signs: &["/dev/shm", "multiprocessing", "ProcessPoolExecutor", "sem_open", "shm_open"],
        is_denied: |layers| !layers.namespaces && layers.landlock,
        words: "there is no /dev/shm for the locks that processes share",
    },
    Want {
        signs: &["getpwuid", "getgrgid", "whoami", "id -un", "userInfo", "user.name", ".owner()"],
        is_denied: |layers| !layers.namespaces && (layers.landlock || layers.seccomp),
        words: "the user has no entry in /etc/passwd",
    },
    Want {
        signs: &["chmod", "os.utime", "utimes", "setExecutable"],
        is_denied: |layers| !layers.namespaces && layers.seccomp,
        words: "a file's mode and times cannot be changed",
    },
    Want {
        signs: &["multiprocessing", "kill(", "terminate("],
        is_denied: |layers| !layers.namespaces && !layers.landlock && layers.seccomp,
        words: "a program cannot signal its children",
    },
    Want {
        signs: &["/dev/zero"],
        is_denied: |layers| layers.namespaces && !layers.landlock,
        words: "there is no /dev/zero",
    },
];

/// Words to follow a failure, if the sources seem to ask for what they will not get. The failure itself seldom tells.
pub(crate) fn missing_layer(files: &[SourceFile], layers: Layers) -> Option<String> {
    let asks = |want: &Want, file: &SourceFile| {
        let code = String::from_utf8_lossy(&file.contents);
        want.signs.iter().any(|sign| code.contains(sign))
    };
    let denied = WANTS.iter().filter(|want| (want.is_denied)(layers));
    let lacks = denied.filter(|want| files.iter().any(|file| asks(want, file)));
    let lacks = Vec::from_iter(lacks.map(|want| want.words)).join("; ");
    let layer = if layers.namespaces { "Landlock" } else { "namespaces" };
    (!lacks.is_empty())
        .then(|| format!(" (this sandbox has no {layer}, so {lacks}; see `judge doctor`)"))
}
