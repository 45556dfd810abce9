//! Files and folders that tools leave among people's work.

/// What file managers, editors and Python add unasked.
pub fn is_ignored(name: &str) -> bool {
    matches!(name, "__MACOSX" | ".DS_Store" | "Thumbs.db" | "__pycache__")
        || name.starts_with("._")
        || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
}

pub fn is_hidden_or_ignored(name: &str) -> bool {
    name.starts_with('.') || is_ignored(name)
}

/// A folder that a tool fills with what it built or fetched.
pub fn is_tool_folder(name: &str) -> bool {
    matches!(name, "CMakeFiles" | "node_modules" | "target" | "venv" | "__pycache__")
}
