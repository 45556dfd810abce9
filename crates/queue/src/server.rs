//! Connects to a NATS server. No message from here shows a credential.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use judge_engine::Engine;
use judge_model::{Error, Explain, Remedy, Result};
use percent_encoding::percent_decode_str;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The requests that set up streams and describe objects cannot be cut.
const MIN_PAYLOAD: usize = 2048;
const MAX_RECONNECT_DELAY: Duration = Duration::from_secs(2);

/// Where the server is, and how to prove who we are. Not `Debug`: the URL may hold a password.
#[derive(Clone)]
pub struct Server {
    /// One URL, or those of a cluster with commas between them.
    pub url: String,
    /// A `.creds` file, or a file with an NKey seed.
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    /// A client certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// What the streams may hold together.
    pub storage_mib: Option<u64>,
}

impl Server {
    /// Outages go to the engine as notes.
    pub(crate) async fn connect(&self, engine: &Engine) -> Result<Client> {
        let (addresses, place) = self.addresses()?;
        let options = with_events(self.options(&addresses[0])?, engine.clone(), place.clone());
        let connecting = options.connect(addresses.as_slice());
        let client = connecting.await.map_err(|error| match error.kind() {
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                let refusal = format!("the NATS server at {place} refused the login");
                if self.credentials.is_some() || addresses[0].has_user_pass() {
                    Error::input(format!("{refusal}; check the credentials"))
                } else {
                    Error::input(refusal).with_remedy(Remedy::LogInToQueue)
                }
            }
            _ if error.to_string().to_lowercase().contains("certificate") => {
                Error::input(format!("cannot set up TLS with the NATS server at {place}: {error}"))
                    .with_remedy(Remedy::CheckQueueTls)
            }
            _ => Error::input(format!("cannot reach the NATS server at {place}: {error}")),
        })?;
        if !client.server_info().jetstream {
            let cause = format!("the NATS server at {place} has no JetStream; start it with -js");
            return Err(Error::input(cause));
        }
        if client.max_payload() < MIN_PAYLOAD {
            return Err(Error::input(format!(
                "the NATS server at {place} has a max_payload of {} bytes; raise it to {MIN_PAYLOAD} or more",
                client.max_payload()
            )));
        }
        Ok(client)
    }

    /// The addresses, and how messages name them.
    fn addresses(&self) -> Result<(Vec<ServerAddr>, String)> {
        let parse = |url: &str| {
            let address = url.trim().parse::<ServerAddr>().ok()?;
            // A `/`, `?` or `#` in a password would turn its start into the host and port.
            let whole = address.clone().into_inner();
            let is_bare = whole.path().len() <= 1 && whole.query().or(whole.fragment()).is_none();
            (is_bare && !address.host().is_empty() && !address.is_websocket()).then_some(address)
        };
        let addresses: Option<Vec<_>> = self.url.split(',').map(parse).collect();
        // So would a comma, which leaves the login on a later address alone.
        let is_sound = |all: &Vec<ServerAddr>| all[0].has_user_pass() || !self.url.contains('@');
        let addresses = addresses.filter(is_sound).ok_or_else(|| {
            Error::input(
                "the NATS server's URL is not valid: expected nats://[USER:PASSWORD@]HOST[:PORT] or tls://…, \
                 with any / ? # or comma in the password percent-encoded",
            )
        })?;
        let name = |address: &ServerAddr| format!("{}:{}", address.host(), address.port());
        let place = addresses.iter().map(name).collect::<Vec<_>>().join(", ");
        Ok((addresses, place))
    }

    fn options(&self, address: &ServerAddr) -> Result<ConnectOptions> {
        let options = ConnectOptions::new()
            .name("judge")
            .connection_timeout(CONNECT_TIMEOUT)
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|tries| {
                let delay =
                    Duration::from_millis(100).saturating_mul(tries.clamp(1, 100) as u32 - 1);
                delay.min(MAX_RECONNECT_DELAY)
            });
        let mut options = self.with_login(options, address)?;
        if let Some(authority) = &self.authority {
            let pem = std::fs::read(authority).at(authority)?;
            if memchr::memmem::find(&pem, b"BEGIN CERTIFICATE").is_none() {
                return Err(Error::at(authority, "has no certificate in PEM format"));
            }
            options = options.add_root_certificates(authority.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = &self.identity {
            std::fs::File::open(certificate).at(certificate)?;
            std::fs::File::open(key).at(key)?;
            options = options.add_client_certificate(certificate.clone(), key.clone());
            options = options.require_tls(true);
        }
        Ok(options)
    }

    fn with_login(&self, options: ConnectOptions, address: &ServerAddr) -> Result<ConnectOptions> {
        if let Some(path) = &self.credentials {
            let text = judge_model::Data::File(path.clone()).read_clean()?;
            let text = String::from_utf8_lossy(&text);
            if text.trim().starts_with("SU") {
                return Ok(options.nkey(text.trim().to_owned()));
            }
            let unknown = |_| Error::at(path, "is neither a NATS .creds file nor an NKey seed");
            return options.credentials(&text).map_err(unknown);
        }
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Ok(match (address.username(), address.password()) {
            (Some(user), Some(password)) => {
                options.user_and_password(decode(user), decode(password))
            }
            (Some(token), None) => options.token(decode(token)),
            (None, _) => options,
        })
    }
}

fn with_events(options: ConnectOptions, engine: Engine, place: String) -> ConnectOptions {
    let is_lost = AtomicBool::new(false);
    options.event_callback(move |event| {
        match event {
            Event::Disconnected if !is_lost.swap(true, Ordering::Relaxed) => {
                engine.note(&format!("lost the NATS server at {place}; waiting for it"));
            }
            Event::Connected if is_lost.swap(false, Ordering::Relaxed) => {
                engine.note(&format!("the NATS server at {place} is back"));
            }
            Event::ServerError(error) => engine.note(&format!("the NATS server says: {error}")),
            _ => {}
        }
        std::future::ready(())
    })
}
