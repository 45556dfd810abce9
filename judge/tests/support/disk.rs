//! A small disk that only one `judge` sees, to be filled.

use std::process::Command;

use super::{Scratch, skip};

impl Scratch {
    /// The judge, behind the words of `wrapper`, with a tmpfs of this size at `disk/`.
    /// `None` if this host allows no such mount; the caller skips its test and this says so.
    pub(crate) fn with_disk(&self, size: &str, wrapper: &[&str], args: &[&str]) -> Option<Command> {
        std::fs::create_dir_all(self.path("disk")).unwrap();
        let script = format!("mount -t tmpfs -o size={size} disk disk && exec \"$@\"");
        let mut words = vec!["unshare", "--mount"];
        if !rustix::process::geteuid().is_root() {
            words.extend(["--map-current-user", "--keep-caps"]);
        }
        words.extend(["sh", "-c", &script, "sh"]);
        let trial = self.command_under(&words, &["--version"]).output();
        if !trial.is_ok_and(|output| output.status.success()) {
            skip("this host does not allow a private mount");
            return None;
        }
        Some(self.command_under(&[&words, wrapper].concat(), args))
    }
}
