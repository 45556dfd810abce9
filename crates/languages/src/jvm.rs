//! Where the JVM's compilers want a file.

use judge_model::{SourceFile, code, text};

/// javac wants a public class in a file of its name, in its package's folder. Uploads rarely keep either.
pub(crate) fn java_path(file: &SourceFile) -> String {
    let name = public_class(&file.contents);
    let name = name.as_deref().unwrap_or(text::stem(text::leaf(&file.path)));
    format!("{}{name}.java", package(&file.contents).replace('.', "/"))
}

/// With a dot after it, unless there is none.
pub fn package(contents: &[u8]) -> String {
    let code = code::bare(contents);
    let declared = code.lines().find_map(|line| line.trim_start().strip_prefix("package "));
    let name = declared.and_then(|rest| rest.split(';').next()).unwrap_or_default();
    let parts = name.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'));
    parts.filter(|part| !part.is_empty()).map(|part| format!("{part}.")).collect()
}

fn public_class(contents: &[u8]) -> Option<String> {
    let outermost = outermost(contents);
    let mut words = outermost
        .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .filter(|word| !word.is_empty());
    words.find(|word| *word == "public")?;
    words.find(|word| matches!(*word, "class" | "interface" | "enum" | "record"))?;
    words.next().map(str::to_owned)
}

/// The code outside all braces, comments and literals.
fn outermost(contents: &[u8]) -> String {
    let mut depth = 0_usize;
    let outside = |c| {
        depth = match c {
            '{' => depth + 1,
            '}' => depth.saturating_sub(1),
            _ => depth,
        };
        if depth == 0 { c } else { ' ' }
    };
    code::bare(contents).chars().map(outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_top_level_public_class_names_the_file() {
        let text = "// public class A\n/* public class B */ class C { char c = '\\''; String s = \"}\"; public class D {} }\npublic final class E{}";
        assert_eq!(public_class(text.as_bytes()).as_deref(), Some("E"));
        assert_eq!(public_class(b"class Main { public static class Pair {} }"), None);
    }
}
