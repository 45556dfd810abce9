//! Every route, and who may call it.

mod about;
mod call;
mod events;
mod guard;
mod judge0;
mod problems;
mod refusal;
mod run_code;
mod submissions;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, on};
use call::{Call, Role};
use refusal::Refusal;

use crate::service::Service;

type Answer = Result<Response, Refusal>;

struct Route {
    path: &'static str,
    handler: MethodRouter<Arc<Service>>,
    #[cfg(test)]
    terms: (MethodFilter, Role),
}

fn table() -> Vec<Route> {
    use Role::{Anyone, Client, Operator};
    let [get, post, put, delete] =
        [MethodFilter::GET, MethodFilter::POST, MethodFilter::PUT, MethodFilter::DELETE];
    vec![
        route(get, "/", Anyone, about::page),
        route(get, "/page/{name}", Anyone, about::page_file),
        route(get, "/healthz", Anyone, about::health),
        route(get, "/metrics", Client, about::metrics),
        route(get, "/api/v1/openapi.json", Anyone, about::openapi),
        route(get, "/api/v1/languages", Client, about::languages),
        route(get, "/api/v1/problems", Client, problems::list),
        route(get, "/api/v1/problems/{name}", Client, problems::show),
        route(put, "/api/v1/problems/{name}", Operator, problems::upload),
        route(delete, "/api/v1/problems/{name}", Operator, problems::delete),
        route(get, "/api/v1/submissions", Operator, submissions::list),
        route(post, "/api/v1/submissions", Client, submissions::create),
        route(get, "/api/v1/submissions/{id}", Client, submissions::show),
        route(delete, "/api/v1/submissions/{id}", Operator, submissions::delete),
        route(get, "/api/v1/submissions/{id}/events", Client, events::follow),
        route(post, "/api/v1/submissions/{id}/cancel", Client, submissions::cancel),
        route(post, "/api/v1/submissions/{id}/rejudge", Operator, submissions::rejudge),
        route(post, "/run_code", Client, run_code::run),
        route(get, "/submissions", Operator, judge0::list),
        route(post, "/submissions", Client, judge0::create),
        route(get, "/submissions/batch", Client, judge0::show_batch),
        route(post, "/submissions/batch", Client, judge0::create_batch),
        route(get, "/submissions/{token}", Client, judge0::show),
        route(delete, "/submissions/{token}", Operator, judge0::delete),
        route(get, "/languages", Client, judge0::languages),
        route(get, "/languages/{id}", Client, judge0::language),
        route(get, "/statuses", Client, judge0::statuses),
        route(get, "/config_info", Client, judge0::config_info),
        route(get, "/system_info", Client, judge0::system_info),
        route(get, "/about", Client, judge0::about),
        route(get, "/version", Client, judge0::version),
        route(get, "/workers", Client, judge0::workers),
        route(post, "/authenticate", Client, judge0::admitted),
        route(post, "/authorize", Operator, judge0::admitted),
    ]
}

fn route<F: Future<Output = Answer> + Send + 'static>(
    method: MethodFilter,
    path: &'static str,
    role: Role,
    handler: fn(Call) -> F,
) -> Route {
    use axum::extract::State;
    let admit = move |State(service), key: Result<Path<String>, _>, request: Request| async move {
        let key = key.map(|Path(key)| key).unwrap_or_default();
        handler(Call::admit(service, role, key, request)?).await
    };
    Route {
        path,
        handler: on(method, admit),
        #[cfg(test)]
        terms: (method, role),
    }
}

pub(crate) fn router(service: &Arc<Service>) -> Router {
    let routes = table().into_iter();
    let routes = routes
        .fold(Router::new(), |router, route| router.route(route.path, route.handler))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "no such route"))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not allow that method")
        })
        .with_state(service.clone());
    guard::around(routes, service)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use axum::http::Method;

    use super::*;

    #[test]
    fn the_openapi_document_has_these_routes_and_their_secrets() {
        let document = about::openapi_document().unwrap();
        let mut documented = BTreeSet::new();
        for (path, item) in document["paths"].as_object().unwrap() {
            let operations = item.as_object().unwrap().iter();
            for (method, operation) in operations.filter(|(key, _)| *key != "parameters") {
                let role = match operation.get("security").map(ToString::to_string) {
                    None => Role::Client,
                    Some(schemes) if schemes == "[]" => Role::Anyone,
                    Some(_) => Role::Operator,
                };
                let method = Method::from_bytes(method.to_uppercase().as_bytes()).unwrap();
                let terms = (MethodFilter::try_from(method).unwrap(), role);
                documented.insert(format!("{path} {terms:?}"));
            }
        }
        let ours = table().into_iter().filter(|route| route.path.starts_with("/api/"));
        let routed = ours.map(|route| format!("{} {:?}", route.path, route.terms));
        assert_eq!(documented, routed.collect());
    }
}
