//! Lets scripts call tools where Judge0's image has them, such as `/usr/local/gcc-9.2.0/bin/g++`.
//!
//! The sandbox has no such folders, and without namespaces could not be given any. So the scripts
//! are pointed at a folder of the program's own, whose files start the installed tools.

use std::collections::BTreeMap;

use judge_model::{SourceFile, text};

const PREFIX: &str = "/usr/local/";
/// In the working folder, which is `$HOME`.
const STAND_INS: &str = ".toolchains";
/// How the names of Judge0's folders start, and the tools in each.
const FOLDERS: [(&str, &[&str]); 13] = [
    ("bash-", &["bash"]),
    ("fpc-", &["fpc"]),
    ("gcc-", &["gcc", "g++", "c++", "cpp", "gfortran"]),
    ("go-", &["go"]),
    ("kotlin-", &["kotlinc", "kotlin"]),
    ("mono-", &["mcs", "mono"]),
    ("node-", &["node", "npm", "npx"]),
    ("openjdk", &["java", "javac", "jar"]),
    ("php-", &["php"]),
    ("python-2", &["python2", "python"]),
    ("python-3", &["python3", "python"]),
    ("ruby-", &["ruby"]),
    ("rust-", &["rustc", "cargo"]),
];
/// Tools that Judge0 has outside those folders, and their usual names.
const LOOSE_TOOLS: [(&str, &str); 5] = [
    ("/usr/local/bin/java", "java"),
    ("/usr/local/bin/jar", "jar"),
    ("/usr/bin/tsc", "tsc"),
    ("/usr/bin/clang-7", "gcc"),
    ("/usr/bin/clang++-7", "g++"),
];

/// Rewrites the scripts and makefiles among the files, and adds the stand-ins that they need.
pub(super) fn redirect(files: &mut Vec<SourceFile>) {
    let mut folders = BTreeMap::new();
    for file in files.iter_mut().filter(|file| is_script(file)) {
        let Ok(script) = str::from_utf8(&file.contents) else { continue };
        let (first, rest) = script.split_at(script.find('\n').unwrap_or(script.len()));
        let mut script = with_env(first) + rest;
        if is_for_shell(file) {
            script = redirected(&script, &mut folders);
        }
        file.contents = script.into_bytes().into();
    }
    for (folder, tools) in folders {
        for tool in tools {
            let path = format!("{STAND_INS}/{folder}/bin/{tool}");
            // A script may have put this folder on `PATH`.
            let script = format!(
                "#!/bin/bash\nPATH=${{PATH//\"${{0%/*}}\"//none}}\nexec {} \"$@\"\n",
                command(&folder, tool)
            );
            files.retain(|file| file.path != path);
            files.push(SourceFile { executable: true, ..SourceFile::new(path, script) });
        }
    }
}

fn is_script(file: &SourceFile) -> bool {
    file.contents.starts_with(b"#!") || is_for_shell(file)
}

/// Whether `${HOME}` means the variable in it.
fn is_for_shell(file: &SourceFile) -> bool {
    let first_line = file.contents.split(|&byte| byte == b'\n').next().unwrap_or_default();
    matches!(text::leaf(&file.path), "run" | "compile" | "Makefile" | "makefile")
        || matches!(file.extension(), "sh" | "mk")
        || first_line.starts_with(b"#!") && first_line.trim_ascii().ends_with(b"sh")
}

/// The name of one of Judge0's folders at the start of the text, and its tools.
fn folder_at(text: &str) -> Option<(&str, &'static [&'static str])> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
    let name = text.split(|c| !is_in_name(c)).next()?;
    let (_, tools) = FOLDERS.iter().find(|(start, _)| name.starts_with(start))?;
    name.ends_with(|c: char| c.is_ascii_digit()).then_some((name, tools))
}

/// A `#!` line knows no variables, so it looks for the tool on `PATH`.
fn with_env(first_line: &str) -> String {
    let tool = || {
        let path = first_line.strip_prefix("#!")?.trim_start().strip_prefix(PREFIX)?;
        path.strip_prefix(folder_at(path)?.0)?.strip_prefix("/bin/")
    };
    tool().map_or_else(|| first_line.to_owned(), |tool| format!("#!/usr/bin/env -S {tool}"))
}

fn redirected(script: &str, folders: &mut BTreeMap<String, &'static [&'static str]>) -> String {
    let script =
        LOOSE_TOOLS.iter().fold(script.to_owned(), |it, (path, name)| it.replace(path, name));
    let mut pieces = script.split(PREFIX);
    let mut redirected = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match folder_at(piece) {
            Some((name, tools)) => {
                folders.insert(name.to_owned(), tools);
                redirected += &format!("${{HOME}}/{STAND_INS}/{piece}");
            }
            None => redirected += &format!("{PREFIX}{piece}"),
        }
    }
    redirected
}

/// The installed tool, with the defaults of the one in that folder.
fn command(folder: &str, tool: &'static str) -> &'static str {
    let is_old_gcc = ["gcc-7.", "gcc-8.", "gcc-9."].iter().any(|old| folder.starts_with(old));
    match tool {
        "g++" | "c++" if is_old_gcc => "g++ -std=gnu++14",
        "gcc" if is_old_gcc => "gcc -std=gnu17 -fcommon",
        "python" if folder.starts_with("python-2") => "python2",
        "python" => "python3",
        _ => tool,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_judge0s_folders_in_scripts_are_redirected() {
        let run = "J=/usr/local/openjdk13; ls /usr/local/lib /usr/local/go-tools /usr/local/";
        let program = "#!/usr/local/python-3.8.1/bin/python3 -u\nprint('/usr/local/openjdk13')";
        let mut files = vec![SourceFile::new("run", run), SourceFile::new("a.py", program)];
        redirect(&mut files);
        let text = |index: usize| str::from_utf8(&files[index].contents).unwrap();
        assert_eq!(text(0), run.replacen("/usr/local/", "${HOME}/.toolchains/", 1));
        assert_eq!(text(1), "#!/usr/bin/env -S python3 -u\nprint('/usr/local/openjdk13')");
        let added = Vec::from_iter(files[2..].iter().map(|file| text::leaf(&file.path)));
        assert_eq!(added, ["java", "javac", "jar"]);
    }
}
