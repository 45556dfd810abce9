//! Shows untrusted bytes in a one-line message.

use super::integer::is_space;

const SHOWN_BYTES: usize = 24;

/// Quotes the token that `bytes` start with, shortened and in printable ASCII.
pub(super) fn quote_token<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> String {
    let mut token = bytes.into_iter().take_while(|&&byte| !is_space(byte));
    let shown: String = token
        .by_ref()
        .take(SHOWN_BYTES)
        .flat_map(|byte| byte.escape_ascii())
        .map(char::from)
        .collect();
    let ellipsis = if token.next().is_some() { "..." } else { "" };
    format!("\"{shown}{ellipsis}\"")
}
