//! Takes the code out of a model's reply.

/// The last fenced block that defines one of `names`, or else the last in `language`, or else the
/// last that may be code. A reply with no fence is taken whole.
/// What a model thinks aloud before `</think>` does not count.
pub(super) fn code(reply: &[u8], names: &[&str], language: &str) -> Vec<u8> {
    const NOT_CODE: [&str; 9] =
        ["text", "txt", "plaintext", "output", "console", "json", "markdown", "md", "math"];
    const THOUGHT_ENDS: &[u8] = b"</think>";
    let thought = memchr::memmem::rfind(reply, THOUGHT_ENDS);
    let reply = &reply[thought.map_or(0, |at| at + THOUGHT_ENDS.len())..];
    let mut blocks = blocks(without_first_space(reply));
    let space = reply.len() - without_first_space(reply).len();
    // A base model continues the prompt's own block, and only closes it.
    if let [only] = &blocks[..]
        && only.label.is_empty()
        && !only.is_closed
        && (only.code.trim_ascii().is_empty() || reply.starts_with(b"  "))
    {
        return reply[..space + only.offset].to_vec();
    }
    blocks
        .retain(|block| !NOT_CODE.contains(&&*block.label) && !block.code.trim_ascii().is_empty());
    let defines = |block: &&Block| names.iter().any(|name| definition(&block.code, name).is_some());
    let defining = blocks.iter().rfind(defines);
    let language = language.to_lowercase();
    let in_language = || blocks.iter().rfind(|block| family(&block.label) == family(&language));
    let labelled = || blocks.iter().rfind(|block| !block.label.is_empty());
    let chosen = defining.or_else(in_language).or_else(labelled).or(blocks.last());
    chosen.map_or_else(|| reply.to_vec(), |block| block.code.clone())
}

/// Many tokenizers put one space before a reply's first word, which is no indentation.
pub(super) fn without_first_space(text: &[u8]) -> &[u8] {
    match text {
        [b' ', next, ..] if !next.is_ascii_whitespace() => &text[1..],
        _ => text,
    }
}

/// One name for all the ways to write a language's, whatever the version.
fn family(label: &str) -> &str {
    let word = label.split([' ', '-', ':']).next().unwrap_or_default();
    match word.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
        "c++" | "cc" | "cxx" | "g++" | "gnu++" => "cpp",
        "c#" | "cs" => "csharp",
        "js" | "node" | "nodejs" => "javascript",
        "ts" => "typescript",
        "sh" | "shell" => "bash",
        "golang" => "go",
        "hs" => "haskell",
        "kt" => "kotlin",
        "pl" => "perl",
        "rb" => "ruby",
        "rs" => "rust",
        name if name.starts_with("py") => "python",
        name => name,
    }
}

/// Where the last import from `__future__` ends, or 0.
pub(super) fn end_of_future_imports(code: &[u8]) -> usize {
    let (mut end, mut offset, mut is_open) = (0, 0, false);
    for line in code.split_inclusive(|&byte| byte == b'\n') {
        offset += line.len();
        if is_open || line.starts_with(b"from __future__") {
            is_open = (is_open || line.contains(&b'(')) && !line.contains(&b')');
            end = offset;
        }
    }
    end
}

/// Where the last definition of this function or class at the top level starts, with its decorators.
pub(super) fn definition(code: &[u8], name: &str) -> Option<usize> {
    let (mut found, mut offset, mut decorators) = (None, 0, None);
    for line in code.split_inclusive(|&byte| byte == b'\n') {
        let keywords = [&b"def "[..], b"async def ", b"class "];
        let rest = keywords.iter().find_map(|keyword| line.strip_prefix(*keyword));
        let rest = rest.and_then(|rest| rest.trim_ascii_start().strip_prefix(name.as_bytes()));
        if !name.is_empty() && matches!(rest, Some([b'(' | b':' | b' ' | b'[', ..])) {
            found = Some(decorators.unwrap_or(offset));
        }
        decorators = if line.starts_with(b"@") { decorators.or(Some(offset)) } else { None };
        offset += line.len();
    }
    found
}

struct Block {
    /// Of its opening fence.
    offset: usize,
    label: String,
    /// The indentation of its fence, which its lines lose.
    indent: usize,
    code: Vec<u8>,
    is_closed: bool,
    /// Whether its opening fence ends a line of prose, which may only speak of a fence.
    follows_prose: bool,
}

impl Block {
    fn new(offset: usize, label: String, indent: usize, follows_prose: bool) -> Self {
        Self { offset, label, indent, code: Vec::new(), is_closed: false, follows_prose }
    }

    fn add(&mut self, line: &[u8], indent: usize) {
        let (start, line) = (self.code.len(), &line[indent.min(self.indent)..]);
        self.code.extend(line);
        let Some((at, "")) = late_fence(line) else { return };
        let code = &self.code[..start + at];
        let is_open = |quotes: &str| memchr::memmem::find_iter(code, quotes).count() % 2 == 1;
        let is_comment = matches!(line.trim_ascii_start(), [b'#', ..] | [b'/', b'/', ..]);
        if !is_comment && !is_open("\"\"\"") && !is_open("'''") {
            self.code.truncate(start + at);
            self.is_closed = true;
        }
    }
}

fn blocks(reply: &[u8]) -> Vec<Block> {
    let (mut blocks, mut offset) = (Vec::<Block>::new(), 0);
    for line in reply.split_inclusive(|&byte| byte == b'\n') {
        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        let open = blocks.last_mut().filter(|block| !block.is_closed);
        match (open, fence_label(line)) {
            // A fence that lies further in is part of the code, as in a docstring.
            (Some(block), Some(label)) if label.is_empty() && indent < block.indent + 4 => {
                block.is_closed = true;
            }
            (Some(block), Some(label)) if block.follows_prose && indent < block.indent + 4 => {
                *block = Block::new(offset, label, indent, false);
            }
            (Some(block), _) => block.add(line, indent),
            (None, Some(label)) => blocks.push(Block::new(offset, label, indent, false)),
            (None, None) => {
                if let Some((at, label)) = late_fence(line) {
                    blocks.push(Block::new(offset + at, label.to_lowercase(), 0, true));
                }
            }
        }
        offset += line.len();
    }
    blocks
}

/// The place and the label of a fence that ends a line of something else.
fn late_fence(line: &[u8]) -> Option<(usize, &str)> {
    let at = memchr::memmem::find(line, b"```")?;
    let label = str::from_utf8(&line[at..]).ok()?.trim_start_matches('`').trim_end();
    let is_word = label.chars().all(|it| it.is_ascii_alphanumeric() || "+#".contains(it));
    (is_word && !line[..at].trim_ascii().is_empty()).then_some((at, label))
}

fn fence_label(line: &[u8]) -> Option<String> {
    let label =
        str::from_utf8(line.trim_ascii().strip_prefix(b"```")?).ok()?.trim_start_matches('`');
    (!label.contains('`')).then(|| label.trim().to_lowercase())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_code_is_found_in_each_kind_of_reply() {
        let table = [
            ("    return 1\n", "    return 1\n"),
            ("    return 1\n```\nThat is all.", "    return 1\n"),
            ("Here:\r\n```Python\r\nx = 1\r\n```\r\nDone.", "x = 1\r\n"),
            ("```py\nold\n```\n```python\nnew\n```\nIt prints:\n```\n5\n```", "new\n"),
            ("```python\ndef f(): 1\n```\nUse:\n```python\nf()\n```", "def f(): 1\n"),
            ("<think>```python\ndef f(): 0\n```\n</think>\n```\nx\n```", "x\n"),
            ("1. Code:\n   ```python\n   if x:\n       y\n   ```", "if x:\n    y\n"),
            (
                "```python\ndef f():\n    '''\n    ```\n    '''\n```",
                "def f():\n    '''\n    ```\n    '''\n",
            ),
            ("Here it is: ```python\nx = 1\n```\n", "x = 1\n"),
            ("```python\nx = 1```\nIt prints:\n```\n5\n```", "x = 1"),
            ("    return 1```\nThat is all.", "    return 1"),
            ("I put it in ```\n```python\nx = 1\n```", "x = 1\n"),
            ("```py\nx = '''a ```\n'''\n# ```\n```", "x = '''a ```\n'''\n# ```\n"),
            (" ```python\nif x:\n    y\n```", "if x:\n    y\n"),
            (" Here:\n```\nx = 1\n", "x = 1\n"),
            (" x + 1\n```", " x + 1\n"),
            ("Cut short:\n```cpp\nint main(", "int main("),
        ];
        for (reply, code) in table {
            let found = super::code(reply.as_bytes(), &["f"], "python");
            assert_eq!(String::from_utf8(found).unwrap(), code);
        }
    }

    #[test]
    fn the_block_in_the_samples_language_is_taken() {
        let reply = b"```c++\na\n```\n```sh\nb\n```\n```python\nc\n```\n```c\nd\n```";
        for (language, code) in [("CPP17", b"a\n"), ("bash", b"b\n"), ("pypy3", b"c\n")] {
            assert_eq!(super::code(reply, &[], language), code);
        }
    }
}
