//! The three streams on the server. Whoever comes first creates them.

use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::stream::{Config, DiscardPolicy, Info, RetentionPolicy};
use async_nats::jetstream::{Context, ErrorCode};
use futures_util::future::try_join_all;
use judge_engine::Engine;
use judge_model::{Error, ErrorKind, Explain, Remedy, Result};

use crate::{KEPT_FOR, name, subject};

/// The fewest that can lose one and still have a majority.
const REPLICAS: usize = 3;
/// For an account that demands a size of every stream.
const DEFAULT_STORAGE_MIB: u64 = 1024;
const ACTION: &str = "set up the queue";

pub(crate) struct Streams {
    pub jetstream: Context,
    pub storage_mib: Option<u64>,
}

pub(crate) fn bucket() -> String {
    name("objects")
}

/// Each with its share of the storage, in sixteenths.
fn wanted() -> [(Config, u64); 3] {
    // A job or a reply that is pushed out is sent again.
    let config = |part: &str, retention| Config {
        name: name(part),
        subjects: vec![subject(&format!("{part}.>"))],
        retention,
        max_age: KEPT_FOR,
        ..Config::default()
    };
    let objects = Config {
        name: format!("OBJ_{}", bucket()),
        subjects: ["C", "M"].map(|kind| format!("$O.{}.{kind}.>", bucket())).into(),
        discard: DiscardPolicy::New,
        allow_rollup: true,
        allow_direct: true,
        ..config("objects", RetentionPolicy::Limits)
    };
    [
        (config("jobs", RetentionPolicy::WorkQueue), 2),
        (config("results", RetentionPolicy::Limits), 2),
        (objects, 12),
    ]
}

fn bytes(storage_mib: u64, share: u64) -> i64 {
    (storage_mib.min(1 << 30) * share * (1 << 16)) as i64
}

fn code(error: &CreateStreamError) -> Option<ErrorCode> {
    match error.kind() {
        CreateStreamErrorKind::JetStream(error) => Some(error.error_code()),
        _ => None,
    }
}

impl Streams {
    pub(crate) fn is_cluster(&self) -> bool {
        self.jetstream.client().server_info().cluster.is_some()
    }

    /// Creates those that are missing. A judge fault may pass by itself.
    pub(crate) async fn ensure(&self) -> Result<()> {
        let all = wanted().map(|(config, share)| self.get_or_create(config, share));
        try_join_all(all).await.map(drop)
    }

    /// Also gives those that were there the size that is asked for, and in a cluster their replicas.
    /// One after another, since one may have to shrink before the next can be made.
    pub(crate) async fn set_up(&self, engine: &Engine) -> Result<()> {
        for (config, share) in wanted() {
            let Info { mut config, cluster, .. } = self.get_or_create(config, share).await?;
            let size = self.storage_mib.map_or(config.max_bytes, |mib| bytes(mib, share));
            if size != config.max_bytes {
                config.max_bytes = size;
                self.jetstream.update_stream(&config).await.map_err(explain)?;
            }
            if cluster.is_some_and(|it| it.name.is_some()) && config.num_replicas < REPLICAS {
                config.num_replicas = REPLICAS;
                if self.jetstream.update_stream(&config).await.is_err() {
                    engine.warn(
                        "the NATS cluster has fewer than three servers for the queue, so only one stores it, \
                         and work waits whenever that one is down",
                    );
                }
            }
        }
        Ok(())
    }

    /// Only the server knows what it allows, so this asks for the best and gives way.
    async fn get_or_create(&self, mut config: Config, share: u64) -> Result<Info> {
        config.max_bytes = self.storage_mib.map_or(-1, |mib| bytes(mib, share));
        config.num_replicas = if self.is_cluster() { REPLICAS } else { 1 };
        loop {
            let error = match self.jetstream.get_or_create_stream(config.clone()).await {
                Ok(stream) => return with_leader(stream.cached_info().clone()),
                Err(error) => error,
            };
            match code(&error) {
                Some(ErrorCode::STREAM_MAX_BYTES_REQUIRED) if config.max_bytes < 0 => {
                    config.max_bytes = bytes(DEFAULT_STORAGE_MIB, share);
                }
                Some(
                    ErrorCode::STREAM_REPLICAS_NOT_SUPPORTED
                    | ErrorCode::CLUSTER_NO_PEERS
                    | ErrorCode::INSUFFICIENT_RESOURCES,
                ) if config.num_replicas > 1 => config.num_replicas = 1,
                _ => return Err(explain(error)),
            }
        }
    }
}

fn with_leader(info: Info) -> Result<Info> {
    match &info.cluster {
        Some(cluster) if cluster.name.is_some() && cluster.leader.is_none() => {
            Err("the cluster has no leader").cannot(ACTION)
        }
        _ => Ok(info),
    }
}

fn explain(error: CreateStreamError) -> Error {
    let message = format!("cannot {ACTION}: {error}");
    match code(&error) {
        Some(
            ErrorCode::STORAGE_RESOURCES_EXCEEDED
            | ErrorCode::STREAM_MAX_STREAM_BYTES_EXCEEDED
            | ErrorCode::ACCOUNT_RESOURCES_EXCEEDED,
        ) => Error::new(ErrorKind::BadConfig, message).with_remedy(Remedy::LowerQueueStorage),
        _ => Error::judge(message),
    }
}
