//! A NATS server of a test's own, and workers for it.

use std::process::Command;

use super::Scratch;
use super::class::{Background, GRADE, with};

pub(crate) fn nats_server(scratch: &Scratch, flags: &[&str]) -> Background {
    let mut command = Command::new("nats-server");
    command.args(["-js", "-a", "127.0.0.1"]).args(flags).current_dir(scratch.path(""));
    let mut server = Background::start(&mut command);
    server.wait_for("Server is ready");
    server
}

/// Where it listens for a `client` or a `route`.
pub(crate) fn port(server: &Background, kind: &str) -> String {
    let (log, before) = (server.log(), format!("{kind} connections on 127.0.0.1:"));
    log.split_once(&before).unwrap().1.lines().next().unwrap().to_owned()
}

pub(crate) struct Cluster {
    pub scratch: Scratch,
    pub server: Option<Background>,
    pub port: String,
}

impl Cluster {
    pub(crate) fn start(scratch: Scratch, flags: &[&str]) -> Option<Self> {
        let port = "-1".to_owned();
        let mut cluster = Self { scratch, server: None, port };
        super::have(&["nats-server"]).then(|| {
            cluster.start_server(flags);
            cluster
        })
    }

    /// On a free port the first time, and on the same one after that.
    pub(crate) fn start_server(&mut self, flags: &[&str]) {
        let server = nats_server(&self.scratch, &with(&["-sd", "store", "-p", &self.port], flags));
        self.port = port(&server, "client");
        self.server = Some(server);
    }

    pub(crate) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// With an empty folder and cache of its own, as on another machine.
    pub(crate) fn worker_at(&self, url: &str, flags: &[&str]) -> (Background, Scratch) {
        let home = Scratch::with_own_cache();
        let args = ["worker", "--nats", url, "--jobs", "1", "--lease", "3", "--sandbox", "auto"];
        let mut worker = Background::start(&mut home.command(&with(&args, flags)));
        worker.wait_for("is ready");
        (worker, home)
    }

    pub(crate) fn worker(&self) -> (Background, Scratch) {
        self.worker_at(&self.url(), &[])
    }

    pub(crate) fn grade(&self) -> Background {
        let url = self.url();
        let args = with(&GRADE, &["--time-limit", "60", "--nats", &url]);
        Background::start(&mut self.scratch.command(&args))
    }
}
