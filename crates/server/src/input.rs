//! What both APIs read in the same way.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine as _, alphabet};
use judge_model::{SourceFile, text};
use serde_json::Value;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const MAX_NAME_BYTES: usize = 255;
const MAX_PATH_BYTES: usize = 1024;
/// The sandbox is sent each path twice, as a file and as an argument, in one message.
const MAX_ALL_PATHS_KIB: usize = 80;

/// It may have line breaks, and lack its padding.
pub(crate) fn base64(code: &str) -> Option<Vec<u8>> {
    BASE64.decode(Vec::from_iter(code.bytes().filter(|byte| !byte.is_ascii_whitespace()))).ok()
}

/// Off if it is missing or blank.
pub(crate) fn switch(value: &Value) -> Result<bool, &'static str> {
    let word = value.as_str().map_or_else(|| value.to_string(), str::to_ascii_lowercase);
    match word.trim() {
        _ if value.is_null() => Ok(false),
        "" | "false" | "f" | "0" | "off" => Ok(false),
        "true" | "t" | "1" | "on" => Ok(true),
        _ => Err("must be true or false"),
    }
}

/// Refuses paths that a file system or the sandbox would.
pub(crate) fn check_lengths(files: &[SourceFile]) -> Result<(), String> {
    if files.iter().map(|file| file.path.len()).sum::<usize>() > MAX_ALL_PATHS_KIB << 10 {
        return Err(format!("a program's paths may have at most {MAX_ALL_PATHS_KIB} KiB together"));
    }
    let is_long = |path: &&String| {
        path.len() > MAX_PATH_BYTES || path.split('/').any(|name| name.len() > MAX_NAME_BYTES)
    };
    files.iter().map(|file| &file.path).find(is_long).map_or(Ok(()), |path| {
        let path = text::one_line(path, 60);
        Err(format!(
            "{path}: a name may have at most {MAX_NAME_BYTES} bytes, and a path {MAX_PATH_BYTES}"
        ))
    })
}
