//! A `judge serve` of a test's own, and a client that holds its answers to its OpenAPI document.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::Scratch;
use super::class::{Background, with};

pub(crate) const OPERATOR: &str = "X-Auth-User: boss";

pub(crate) struct Service {
    pub process: Background,
    pub address: SocketAddr,
    openapi: Value,
}

pub(crate) struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub text: String,
}

impl Service {
    /// On a free port, with its store in `data` and the operator's secret of [`OPERATOR`].
    pub(crate) fn command(scratch: &Scratch, args: &[&str]) -> Command {
        let mut command =
            scratch.command(&with(&["serve", "--listen", "0", "--data", "data"], args));
        command.env("JUDGE_ADMIN_TOKEN", "boss").env_remove("JUDGE_TOKEN").env_remove("JUDGE_NATS");
        command
    }

    pub(crate) fn start(scratch: &Scratch, args: &[&str]) -> Self {
        Self::of(&mut Self::command(scratch, args))
    }

    pub(crate) fn of(command: &mut Command) -> Self {
        let mut process = Background::start(command);
        process.wait_for("serving on ");
        let log = process.log();
        let (_, address) = log.split_once("serving on http://").unwrap();
        let address = address.lines().next().unwrap().parse().unwrap();
        let mut service = Self { process, address, openapi: Value::Null };
        service.openapi = service.get("/api/v1/openapi.json").is(200);
        service
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The facts of each time that it logged this event.
    pub(crate) fn logged(&self, event: &str) -> Vec<Value> {
        let log = self.process.log();
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line["event"] == event).collect()
    }

    pub(crate) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
        stream
    }

    /// `request` is a method and a path. An answer to HTTP/1.0 simply ends with its connection.
    pub(crate) fn send(&self, request: &str, headers: &[&str], body: &[u8]) -> TcpStream {
        let mut head = format!("{request} HTTP/1.0\r\n");
        for usual in [format!("Host: {}", self.address), format!("Content-Length: {}", body.len())]
        {
            let is_given =
                headers.iter().any(|own| own.split(':').next() == usual.split(':').next());
            head.extend((!is_given).then(|| usual + "\r\n"));
        }
        head.extend(headers.iter().map(|header| format!("{header}\r\n")));
        let mut stream = self.connect();
        stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).unwrap();
        stream
    }

    #[track_caller]
    pub(crate) fn call(&self, request: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        let reply = Reply::read(self.send(request, headers, body.as_ref()));
        self.hold_to_document(request, &reply);
        reply
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Reply {
        self.call(&format!("GET {path}"), &[], "")
    }

    #[track_caller]
    pub(crate) fn post(&self, path: &str, body: Value) -> Reply {
        self.call(&format!("POST {path}"), &["Content-Type: application/json"], body.to_string())
    }

    /// Gives the path of the submission of a shell script.
    #[track_caller]
    pub(crate) fn submit(&self, problem: &str, script: &str) -> String {
        let program = json!({"problem": problem, "language": "shell", "source": script});
        let id = self.post("/api/v1/submissions", program).is(201)["id"].take();
        format!("/api/v1/submissions/{}", id.as_str().unwrap())
    }

    /// The names and data of a submission's events, as they come.
    pub(crate) fn events(
        &self,
        path: &str,
        headers: &[&str],
    ) -> impl Iterator<Item = (String, Value)> + use<> {
        let stream = self.send(&format!("GET {path}/events"), headers, b"");
        let mut lines = BufReader::new(stream).lines().map(Result::unwrap);
        assert!(lines.next().unwrap().contains(" 200 "));
        std::iter::from_fn(move || {
            let name = lines.find_map(|line| Some(line.strip_prefix("event: ")?.to_owned()))?;
            Some((name, serde_json::from_str(&lines.next().unwrap()["data: ".len()..]).unwrap()))
        })
    }

    /// The submission, once it is over.
    #[track_caller]
    pub(crate) fn finished(&self, path: &str) -> Value {
        assert_eq!(self.events(path, &[]).last().unwrap().0, "done");
        self.get(path).is(200)
    }

    #[track_caller]
    fn hold_to_document(&self, request: &str, reply: &Reply) {
        let (method, path) = request.split('?').next().unwrap().split_once(' ').unwrap();
        let fits = |pattern: &str| {
            let mut parts = pattern.split('/').zip(path.split('/'));
            pattern.matches('/').count() == path.matches('/').count()
                && parts.all(|(pattern, part)| pattern == part || pattern.starts_with('{'))
        };
        let mut paths = self.openapi["paths"].as_object().into_iter().flatten();
        let item = paths.find(|(pattern, _)| fits(pattern));
        let Some(operation) = item.and_then(|(_, item)| item.get(method.to_lowercase())) else {
            return;
        };
        let key = if reply.status < 400 { reply.status.to_string() } else { "default".to_owned() };
        let response = self.resolve(&operation["responses"][key]);
        assert!(response.is_object(), "{request}: {} is not documented", reply.status);
        if let Some(schema) = response.pointer("/content/application~1json/schema") {
            self.hold_to(schema, &reply.json(), request);
        }
    }

    fn resolve<'a>(&'a self, part: &'a Value) -> &'a Value {
        part["$ref"].as_str().map_or(part, |link| self.openapi.pointer(&link[1..]).unwrap())
    }

    /// Stricter than JSON Schema: a field that is not described is a fault.
    fn hold_to(&self, schema: &Value, value: &Value, place: &str) {
        let schema = self.resolve(schema);
        let kinds = [
            ("null", value.is_null()),
            ("boolean", value.is_boolean()),
            ("integer", value.is_u64()),
            ("number", value.is_number()),
            ("string", value.is_string()),
            ("array", value.is_array()),
            ("object", value.is_object()),
        ];
        let allowed = schema["type"].to_string();
        let fits = kinds.iter().any(|(kind, is)| *is && allowed.contains(&format!("\"{kind}\"")));
        let is_listed = schema["enum"].as_array().is_none_or(|listed| listed.contains(value));
        assert!(fits && is_listed, "{place}: {value} is documented as {schema}");
        for name in schema["required"].as_array().into_iter().flatten() {
            assert!(value.get(name.as_str().unwrap()).is_some(), "{place} lacks {name}");
        }
        for item in value.as_array().into_iter().flatten() {
            self.hold_to(&schema["items"], item, place);
        }
        for (name, field) in schema.get("properties").and(value.as_object()).into_iter().flatten() {
            self.hold_to(&schema["properties"][name], field, &format!("{place} {name}"));
        }
    }
}

impl Reply {
    #[track_caller]
    pub(crate) fn read(mut stream: TcpStream) -> Self {
        // A reset may follow the answer to a request that was not read.
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let whole = String::from_utf8(bytes).unwrap();
        let (head, text) = whole.split_once("\r\n\r\n").expect("no answer");
        Self {
            status: head[9..12].parse().unwrap(),
            head: head.to_lowercase(),
            text: text.to_owned(),
        }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Asserts the status, and gives the JSON, if it is that.
    #[track_caller]
    pub(crate) fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json()
    }

    #[track_caller]
    pub(crate) fn refuses(&self, status: u16, words: &str) {
        self.is(status);
        assert!(self.text.contains(words), "no {words:?} in {}", self.text);
    }
}
