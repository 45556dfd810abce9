//! Which of a build's own flags a precompiled header must be compiled with.

/// Flags that only the linker reads.
const FOR_LINKER: [&str; 7] = ["-l", "-L", "-Wl,", "-static", "-rdynamic", "-pie", "-no-pie"];
/// Flags that change how code is compiled, and so must be the same for the header.
const FOR_COMPILER: [&str; 9] =
    ["-std=", "--std=", "-O", "-g", "-f", "-m", "-pthread", "-pipe", "-ansi"];
/// Flags among those that read other files, or that make the compiler look into the header.
const NEVER: [&str; 11] = [
    "-fplugin",
    "-fprofile",
    "-fauto-profile",
    "-fmodule",
    "-fpch",
    "-fpreprocessed",
    "-fdirectives",
    "-fdiagnostics-format",
    "-Wp,",
    "-Wa,",
    "-Wsystem-headers",
];

/// The flags for the header, or `None` if one of them rules a header out.
///
/// `own_code` is the text that the header holds beside the system's. Warnings matter only for that,
/// and so do macros with plain names: GCC itself passes over a header that uses such a name.
pub(super) fn for_header(flags: &[String], own_code: &[&[u8]]) -> Option<Vec<String>> {
    let (mut kept, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        let starts_as = |starts: &[&str]| starts.iter().any(|start| flag.starts_with(start));
        if starts_as(&NEVER) {
            return None;
        } else if starts_as(&["-D", "-U"]) {
            let flag =
                if flag.len() == 2 { format!("{flag}{}", flags.next()?) } else { flag.clone() };
            let name = flag[2..].split(['=', '(']).next()?;
            let is_used = |code: &&[u8]| memchr::memmem::find(code, name.as_bytes()).is_some();
            if is_for_the_system(name) || flag.starts_with("-U") || own_code.iter().any(is_used) {
                kept.push(flag);
            }
        } else if starts_as(&FOR_LINKER) || flag == "-s" {
            continue;
        } else if starts_as(&FOR_COMPILER) {
            kept.push(flag.clone());
        } else if starts_as(&["-W", "-pedantic"]) || flag == "-w" {
            if !own_code.is_empty() {
                kept.push(flag.clone());
            }
        } else {
            return None;
        }
    }
    Some(kept)
}

/// Whether the system's headers may read a macro of this name.
pub(super) fn is_for_the_system(name: &str) -> bool {
    name.starts_with('_') || name == "NDEBUG"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(flags: &str, own_code: &[&[u8]]) -> Option<String> {
        let flags = Vec::from_iter(flags.split(' ').map(str::to_owned));
        for_header(&flags, own_code).map(|kept| kept.join(" "))
    }

    #[test]
    fn a_header_takes_only_the_flags_that_change_it() {
        let flags = "-std=c++17 -DLOCAL -D _GLIBCXX_DEBUG -g -Wall -lm -Wl,-z,now -DSAVE=7 -static";
        assert_eq!(kept(flags, &[]).unwrap(), "-std=c++17 -D_GLIBCXX_DEBUG -g");
        let own = kept(flags, &[b"#ifdef LOCAL"]).unwrap();
        assert_eq!(own, "-std=c++17 -DLOCAL -D_GLIBCXX_DEBUG -g -Wall");
    }

    #[test]
    fn a_flag_that_is_not_understood_rules_a_header_out() {
        for flags in ["-include x.h", "-Ilib", "-Wp,-DX", "-fplugin=p.so", "@file", "-E", "-D"] {
            assert_eq!(kept(flags, &[]), None, "{flags}");
        }
    }
}
