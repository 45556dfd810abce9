//! Takes the code out of a model's reply.

/// The last fenced block that defines `name`, or else the last one that may be code. A reply with no
/// fence is taken whole. What a model thinks aloud before `</think>` does not count.
pub(super) fn code(reply: &[u8], name: &str) -> Vec<u8> {
    const NOT_CODE: [&str; 9] =
        ["text", "txt", "plaintext", "output", "console", "json", "markdown", "md", "math"];
    const THOUGHT_ENDS: &[u8] = b"</think>";
    let thought = memchr::memmem::rfind(reply, THOUGHT_ENDS);
    let reply = &reply[thought.map_or(0, |at| at + THOUGHT_ENDS.len())..];
    let mut blocks = blocks(reply);
    // A base model continues the prompt's own block, and only closes it.
    if let [only] = &blocks[..]
        && only.label.is_empty()
        && !only.is_closed
        && (only.code.trim_ascii().is_empty() || reply.starts_with(b" "))
    {
        return reply[..only.offset].to_vec();
    }
    blocks
        .retain(|block| !NOT_CODE.contains(&&*block.label) && !block.code.trim_ascii().is_empty());
    let defining = blocks.iter().rfind(|block| definition(&block.code, name).is_some());
    let in_python = || blocks.iter().rfind(|block| block.label.starts_with("py"));
    let labelled = || blocks.iter().rfind(|block| !block.label.is_empty());
    let chosen = defining.or_else(in_python).or_else(labelled).or(blocks.last());
    chosen.map_or_else(|| reply.to_vec(), |block| block.code.clone())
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
            (Some(block), _) => block.code.extend(&line[indent.min(block.indent)..]),
            (None, Some(label)) => {
                blocks.push(Block { offset, label, indent, code: Vec::new(), is_closed: false });
            }
            (None, None) => {}
        }
        offset += line.len();
    }
    blocks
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
            ("Cut short:\n```cpp\nint main(", "int main("),
        ];
        for (reply, code) in table {
            assert_eq!(String::from_utf8(super::code(reply.as_bytes(), "f")).unwrap(), code);
        }
    }
}
