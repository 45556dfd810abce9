//! What a result was made with, which decides whether it may be used again.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// A hash of all that the build depended on: the compiler, its flags and its libraries.
    pub toolchain: String,
    /// The sandbox's level.
    pub sandbox: String,
    /// The ids of its layers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<String>,
}
