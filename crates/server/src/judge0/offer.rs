//! What this server offers in Judge0's terms: languages, limits and callbacks.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::http::Uri;
use judge_engine::{EXECUTABLE, InstalledLanguage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::files::MAX_EXTRACT_KIB;
use crate::config::Config;

pub(crate) const CALLBACK_TRIES: u32 = 6;
pub(crate) const CALLBACK_TIMEOUT: Duration = Duration::from_secs(5);
pub(super) const PLAIN_TEXT: u32 = 43;
pub(super) const BINARY: u32 = 44;
pub(super) const MULTI_FILE: u32 = 89;

pub(crate) struct Offer {
    pub languages: BTreeMap<u32, Language>,
    pub(super) usual: Limits,
    pub(super) most: Limits,
    callback_hosts: Vec<String>,
    queue: usize,
    max_batch: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Language {
    pub id: u32,
    pub name: String,
    /// Its id in the engine's table.
    pub ours: String,
    pub source_file: Option<String>,
    pub takes_flags: bool,
}

/// Times are in seconds, and sizes in KiB.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub cpu_time_limit: f64,
    pub cpu_extra_time: f64,
    pub wall_time_limit: f64,
    pub memory_limit: u64,
    pub stack_limit: u64,
    pub max_processes_and_or_threads: u64,
    pub max_file_size: u64,
    pub number_of_runs: u64,
}

impl Offer {
    pub(crate) fn new(config: &Config, installed: &[InstalledLanguage]) -> Self {
        let (time, memory) = (config.max_time.as_secs_f64(), config.max_memory_mib << 10);
        let output = config.max_output_mib.map(|mib| mib << 10);
        let most = Limits {
            cpu_time_limit: time,
            cpu_extra_time: 5.0,
            wall_time_limit: time + 5.0,
            memory_limit: memory,
            stack_limit: 128_000,
            max_processes_and_or_threads: 120,
            max_file_size: output.unwrap_or(4096),
            number_of_runs: 20,
        };
        let usual = Limits {
            cpu_time_limit: time.min(5.0),
            cpu_extra_time: 1.0,
            wall_time_limit: most.wall_time_limit.min(10.0),
            memory_limit: memory.min(128_000),
            stack_limit: 64_000,
            max_processes_and_or_threads: 60,
            max_file_size: output.unwrap_or(1024),
            number_of_runs: 1,
        };
        let bare = [
            (PLAIN_TEXT, "Plain Text", Some("text.txt")),
            (BINARY, "Executable", Some("a.out")),
            (MULTI_FILE, "Multi-file program", None),
        ];
        let bare = bare.map(|(id, name, file)| Language {
            id,
            name: name.to_owned(),
            ours: EXECUTABLE.to_owned(),
            source_file: file.map(str::to_owned),
            ..Language::default()
        });
        let named =
            installed.iter().flat_map(|it| it.judge0_ids.iter().map(|&id| language(it, id)));
        let languages = named.chain(bare).map(|language| (language.id, language)).collect();
        let callback_hosts = config.callback_hosts.clone();
        Self {
            languages,
            usual,
            most,
            callback_hosts,
            queue: config.queue,
            max_batch: config.max_batch,
        }
    }

    /// The URL, if a callback may go there. A host that is listed without a port has the scheme's own.
    pub(crate) fn callback(&self, url: &str) -> Result<Uri, String> {
        if self.callback_hosts.is_empty() {
            return Err("setting callback is not allowed".into());
        }
        let malformed = || "must be an http or https URL without a user name".to_owned();
        let uri: Uri = url.parse().map_err(|_| malformed())?;
        let (authority, usual) = match (uri.scheme_str(), uri.authority()) {
            (Some("http"), Some(authority)) => (authority.as_str(), ":80"),
            (Some("https"), Some(authority)) => (authority.as_str(), ":443"),
            _ => return Err(malformed()),
        };
        let bare = |host: &str| host.strip_suffix(usual).unwrap_or(host).to_ascii_lowercase();
        match self.callback_hosts.iter().any(|host| bare(host) == bare(authority)) {
            true => Ok(uri),
            false if authority.contains('@') => Err(malformed()),
            false => Err(format!("{authority} is not a callback host that this server allows")),
        }
    }

    pub(crate) fn config_info(&self) -> Value {
        let mut info = json!({
            "maintenance_mode": false,
            "enable_wait_result": true,
            "enable_compiler_options": true,
            "allowed_languages_for_compile_options": [],
            "enable_command_line_arguments": true,
            "enable_submission_delete": true,
            "enable_callbacks": !self.callback_hosts.is_empty(),
            "callbacks_max_tries": CALLBACK_TRIES,
            "callbacks_timeout": CALLBACK_TIMEOUT.as_secs_f64(),
            "enable_additional_files": true,
            "max_queue_size": self.queue,
            "redirect_stderr_to_stdout": false,
            "max_extract_size": MAX_EXTRACT_KIB,
            "enable_batched_submissions": true,
            "max_submission_batch_size": self.max_batch,
            "submission_cache_duration": 0.0,
            "use_docs_as_homepage": false,
        });
        for (prefix, limits) in [("", self.usual), ("max_", self.most)] {
            for (name, value) in json!(limits).as_object().into_iter().flatten() {
                info[format!("{prefix}{name}")] = value.clone();
            }
        }
        for (switch, is_allowed) in [
            ("enable_network", false),
            ("enable_per_process_and_thread_time_limit", true),
            ("enable_per_process_and_thread_memory_limit", true),
        ] {
            info[switch] = false.into();
            info[format!("allow_{switch}")] = is_allowed.into();
        }
        info
    }
}

/// Named as Judge0 names its languages and their files, which other files may count on.
fn language(installed: &InstalledLanguage, id: u32) -> Language {
    let InstalledLanguage { name, tool, version, .. } = installed;
    let name = installed.judge0_name.as_ref().unwrap_or(name);
    let usual_stem = if installed.takes_flags { "main" } else { "script" };
    let stem = installed.judge0_file.as_deref().unwrap_or(usual_stem);
    let maker = match &**tool {
        "gcc" | "g++" => "GCC ",
        "clang" | "clang++" => "Clang ",
        "node" | "nodejs" => "Node.js ",
        "sqlite3" => "SQLite ",
        "fpc" => "FPC ",
        "mcs" => "Mono ",
        _ => "",
    };
    // The official SDK sends only ids that are listed, so each is, but only the first by this name.
    let name = match (installed.judge0_ids.first(), version) {
        (Some(&first), _) if first != id => format!("{name} (id {id}, runs on id {first}'s tools)"),
        (_, Some(version)) => format!("{name} ({maker}{version})"),
        (_, None) => name.to_owned(),
    };
    Language {
        id,
        name,
        ours: installed.id.clone(),
        source_file: installed.extensions.first().map(|extension| format!("{stem}.{extension}")),
        takes_flags: installed.takes_flags,
    }
}
