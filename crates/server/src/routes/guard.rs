//! What every request and answer passes: other sites' pages are kept out, and refusals are logged.

use std::net::IpAddr;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;
use judge_model::text;
use serde_json::json;

use super::call::Sender;
use super::refusal::Refusal;
use crate::config::{Config, SMALL_BYTES};
use crate::monitor::{REQUESTS, log};
use crate::service::Service;
use crate::shares::{Share, client_of};

const ALWAYS: [(HeaderName, &str); 5] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::VARY, "Origin"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; \
         connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
];

pub(crate) async fn answer(
    service: &Service,
    routes: Router,
    peer: IpAddr,
    mut request: Request,
) -> Response {
    let client = forwarded_for(&request).filter(|_| service.config.is_behind_proxy).unwrap_or(peer);
    request.extensions_mut().insert(Sender(client));
    tidy_path(&mut request);
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let mut response = match foreign_origin(&service.config, &request) {
        Err(refusal) => refusal.into_response(),
        Ok(Some(origin)) if method == Method::OPTIONS => shared_with(origin, preflight(&request)),
        Ok(origin) => {
            let Ok(response) = TowerToHyperService::new(routes).call(request).await;
            let response = counted(service, client, &method, response).await;
            origin.into_iter().fold(response, |response, origin| shared_with(origin, response))
        }
    };
    response.headers_mut().extend(ALWAYS.map(|(name, it)| (name, HeaderValue::from_static(it))));
    let status = response.status();
    service.counters.add(REQUESTS, status.as_str(), 1.0);
    if let Some(Refusal { message, .. }) = response.extensions().get() {
        let path = text::one_line(uri.path(), 200);
        let facts = json!({
            "client": client, "method": text::one_line(method.as_str(), 20), "path": path,
            "status": status.as_u16(), "message": message,
        });
        log("refused", facts);
    }
    response
}

/// Only the last address is the proxy's own word.
fn forwarded_for(request: &Request) -> Option<IpAddr> {
    let last = request.headers().get_all("x-forwarded-for").iter().next_back()?;
    last.to_str().ok()?.rsplit(',').next()?.trim().parse().ok().map(client_of)
}

/// Judge0's manual writes `/submissions/?…`, and clients join an address that ends in a slash.
fn tidy_path(request: &mut Request) {
    let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default());
    if path.contains("//") || path.len() > 1 && path.ends_with('/') {
        let parts = Vec::from_iter(path.split('/').filter(|part| !part.is_empty()));
        if let Ok(uri) = format!("/{}?{query}", parts.join("/")).parse() {
            *request.uri_mut() = uri;
        }
    }
}

/// The origin of the page that sent it, if that is not ours but is allowed.
fn foreign_origin(config: &Config, request: &Request) -> Result<Option<HeaderValue>, Refusal> {
    let text_of = |name| request.headers().get(name).map(|it| text::one_line(it, 300));
    let is_among = |list: &[String], it: &str| list.iter().any(|own| own.eq_ignore_ascii_case(it));
    let host = text_of(header::HOST);
    // Another site can point its own name at this machine, and is then its own origin.
    let is_reached_by_any_name = !config.is_on_loopback() && !config.tokens.is_empty();
    if let Some(host) = host.as_deref().filter(|_| !is_reached_by_any_name) {
        let name = host.parse::<Authority>().map(|it| it.host().to_owned()).unwrap_or_default();
        let is_own = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || is_among(&config.hosts, &name)
            || is_among(&config.hosts, host);
        if !is_own {
            return Err(Refusal::forbidden(format!("{host} is not among the server's --host")));
        }
    }
    let Some(origin) = text_of(header::ORIGIN) else { return Ok(None) };
    let site = origin.split_once("://").map_or("", |(_, site)| site);
    if is_among(host.as_slice(), site) || is_among(&config.hosts, site) {
        Ok(None)
    } else if is_among(&config.origins, &origin) || is_among(&config.origins, "*") {
        Ok(request.headers().get(header::ORIGIN).cloned())
    } else {
        Err(Refusal::forbidden(format!("{origin} is not among the server's --allow-origin")))
    }
}

fn preflight(request: &Request) -> Response {
    let terms = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, DELETE"),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    let asked = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let asked = asked.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
    (StatusCode::NO_CONTENT, terms, asked, ()).into_response()
}

fn shared_with(origin: HeaderValue, response: Response) -> Response {
    let exposed = [(header::ACCESS_CONTROL_EXPOSE_HEADERS, "Location, Retry-After")];
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)], exposed, response).into_response()
}

/// Counts a large answer against its client until it is sent. Only a GET can be asked again.
async fn counted(
    service: &Service,
    client: IpAddr,
    method: &Method,
    response: Response,
) -> Response {
    struct Counted(Bytes, #[expect(dead_code)] Share);
    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    let size = response.body().size_hint().exact();
    let Some(size) = size.filter(|&size| size > SMALL_BYTES as u64) else { return response };
    let share = match *method {
        Method::GET => service.buffers.take(client, size as usize),
        _ => Some(service.buffers.force(client, size as usize)),
    };
    let (parts, body) = response.into_parts();
    match (axum::body::to_bytes(body, usize::MAX).await, share) {
        (Ok(bytes), Some(share)) => {
            Response::from_parts(parts, Body::from(Bytes::from_owner(Counted(bytes, share))))
        }
        _ => Refusal::busy("too many large answers at once").into_response(),
    }
}
