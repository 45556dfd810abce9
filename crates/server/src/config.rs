//! All that a server is told, and the limits that it is not.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use judge_formats::Overrides;

/// A body or an answer up to this size is not counted: the limit on connections bounds those.
pub(crate) const SMALL_BYTES: usize = 16 << 10;
pub(crate) const MAX_SOURCE_BYTES: usize = 1 << 20;
pub(crate) const MAX_PACKAGE_BYTES: usize = 512 << 20;
pub(crate) const MAX_FILES: usize = 1000;

pub struct Config {
    pub listen: SocketAddr,
    /// The folder of the store and of uploaded packages.
    pub data: PathBuf,
    /// Bundled names, packages, or folders of packages.
    pub problems: Vec<PathBuf>,
    pub overrides: Overrides,
    /// Clients must send one of these, unless there is none.
    pub tokens: Vec<String>,
    /// With none, nobody is the operator.
    pub admin_tokens: Vec<String>,
    /// The names by which clients reach the server, beside `localhost` and its addresses.
    pub hosts: Vec<String>,
    /// The origins of other pages that may call it, or `*`.
    pub origins: Vec<String>,
    /// Each is `HOST` or `HOST:PORT`.
    pub callback_hosts: Vec<String>,
    /// A client's address is the last one in `X-Forwarded-For`.
    pub is_behind_proxy: bool,
    /// Places for unfinished submissions.
    pub queue: usize,
    pub connections: usize,
    /// For a request's head, for its body, and for an answer that is not read.
    pub client_timeout: Duration,
    /// How long work goes on after the signal to stop.
    pub drain: Duration,
    /// Finished submissions are deleted at this age, or sooner if the store grows past `keep_mib`.
    pub keep: Duration,
    pub keep_mib: u64,
    /// The most that a Judge0 submission may ask for.
    pub max_time: Duration,
    pub max_memory_mib: u64,
    /// What a Judge0 submission may print, unasked and at most; `None` leaves Judge0's own two limits.
    pub max_output_mib: Option<u64>,
    /// For the body of any request but a package's upload, and for an answer with several submissions.
    pub max_body_mib: u64,
    /// Submissions in one of Judge0's batches.
    pub max_batch: usize,
}

impl Config {
    pub(crate) fn max_body_bytes(&self) -> usize {
        (self.max_body_mib as usize) << 20
    }

    /// What a data set's row or a request to `/run_code` may ask for. EvalPlus's own limit must fit.
    pub(crate) fn max_sample_memory_mib(&self) -> u64 {
        self.max_memory_mib.max(4096)
    }

    pub fn is_on_loopback(&self) -> bool {
        self.listen.ip().to_canonical().is_loopback()
    }
}
