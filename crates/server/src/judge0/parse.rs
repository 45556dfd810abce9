//! Reads a submission as leniently as Judge0 does, and refuses one in Judge0's words.

use judge_model::{Data, text};
use serde_json::{Map, Value, json};

use super::offer::{BINARY, Language, Limits, MULTI_FILE, Offer};
use super::request::{Request, bytes_of};
use crate::config::MAX_SOURCE_BYTES;
use crate::input;

const BLANK: &str = "can't be blank";

/// The error lists what is wrong with each field.
pub(crate) fn parse(offer: &Offer, given: &Value, is_base64: bool) -> Result<Request, Value> {
    let mut form = Form { given, faults: Map::new() };
    let request = Request {
        language: form.language(offer),
        source_code: form.data("source_code", is_base64),
        stdin: form.data("stdin", is_base64),
        expected_output: form.data("expected_output", is_base64),
        additional_files: form
            .filled("additional_files")
            .and_then(|_| form.data("additional_files", true)),
        compiler_options: form.line("compiler_options", 512),
        command_line_arguments: form.line("command_line_arguments", 512),
        limits: form.limits(offer),
        redirect_stderr_to_stdout: form.switch("redirect_stderr_to_stdout"),
        per_process_time_limit: form.switch("enable_per_process_and_thread_time_limit"),
        per_process_memory_limit: form.switch("enable_per_process_and_thread_memory_limit"),
        callback_url: form.line("callback_url", 2048),
    };
    if form.switch("enable_network") {
        form.fault("enable_network", "enabling network is not allowed");
    }
    if let Some(Err(cause)) = request.callback_url.as_ref().map(|url| offer.callback(url)) {
        form.fault("callback_url", cause);
    }
    form.check_parts(&request);
    if form.faults.is_empty()
        && let Err((name, cause)) = request.to_exec()
    {
        form.fault(name, cause);
    }
    if form.faults.is_empty() { Ok(request) } else { Err(form.faults.into()) }
}

struct Form<'a> {
    given: &'a Value,
    faults: Map<String, Value>,
}

impl<'a> Form<'a> {
    /// Only a field's first fault is kept: any other follows from it.
    fn fault(&mut self, name: &str, cause: impl Into<String>) {
        self.faults.entry(name).or_insert_with(|| json!([cause.into()]));
    }

    fn text(&mut self, name: &str) -> Option<std::borrow::Cow<'a, str>> {
        match &self.given[name] {
            Value::Null => None,
            Value::String(text) => Some(text.into()),
            plain @ (Value::Number(_) | Value::Bool(_)) => Some(plain.to_string().into()),
            Value::Array(_) | Value::Object(_) => {
                self.fault(name, "must be a string or a number");
                None
            }
        }
    }

    /// Forms send an empty string for what they leave open.
    fn filled(&mut self, name: &str) -> Option<std::borrow::Cow<'a, str>> {
        self.text(name).filter(|text| !text.trim().is_empty())
    }

    fn line(&mut self, name: &str, most: usize) -> Option<String> {
        let text = self.filled(name)?;
        if text.chars().count() > most {
            self.fault(name, format!("is too long (maximum is {most} characters)"));
        }
        Some(text.trim().to_owned())
    }

    fn data(&mut self, name: &str, is_base64: bool) -> Option<Data> {
        let text = self.text(name)?;
        if !is_base64 {
            return Some(Data::bytes(&*text));
        }
        let bytes = input::base64(&text);
        if bytes.is_none() {
            self.fault(name, "is not Base64");
        }
        bytes.map(Data::bytes)
    }

    fn switch(&mut self, name: &str) -> bool {
        input::switch(&self.given[name]).map_err(|cause| self.fault(name, cause)) == Ok(true)
    }

    fn number(&mut self, name: &str, least: f64, usual: f64, most: f64) -> f64 {
        let Some(text) = self.filled(name) else { return usual };
        let cause = match text.trim().parse::<f64>() {
            Ok(number) if (least..=most).contains(&number) => return number,
            Ok(number) if number < least => format!("must be greater than or equal to {least}"),
            Ok(number) if number > most => format!("must be less than or equal to {most}"),
            _ => "is not a number".to_owned(),
        };
        self.fault(name, cause);
        usual
    }

    fn limits(&mut self, Offer { usual, most, .. }: &Offer) -> Limits {
        macro_rules! limits {
            ($($name:ident from $least:literal),*) => {
                Limits { $($name: self.number(
                    stringify!($name), $least, usual.$name as f64, most.$name as f64
                ) as _),* }
            };
        }
        limits!(
            cpu_time_limit from 0.0,
            cpu_extra_time from 0.0,
            wall_time_limit from 1.0,
            memory_limit from 2048.0,
            stack_limit from 0.0,
            max_processes_and_or_threads from 1.0,
            max_file_size from 0.0,
            number_of_runs from 1.0
        )
    }

    fn language(&mut self, offer: &Offer) -> Language {
        let Some(id) = self.filled("language_id") else {
            self.fault("language_id", BLANK);
            return Language::default();
        };
        let number = id.trim().trim_end_matches(".0").parse().ok();
        number.and_then(|id| offer.languages.get(&id)).cloned().unwrap_or_else(|| {
            let id = text::one_line(&*id, 40);
            self.fault("language_id", format!("language with id {id} doesn't exist"));
            Language::default()
        })
    }

    fn check_parts(&mut self, request: &Request) {
        let (language, source) = (&request.language, bytes_of(&request.source_code).unwrap_or(&[]));
        match (language.id, source.trim_ascii().is_empty()) {
            (MULTI_FILE, false) => self.fault("source_code", "must be blank"),
            (MULTI_FILE, true) | (BINARY, false) => {}
            (_, true) => self.fault("source_code", BLANK),
            _ if source.len() > MAX_SOURCE_BYTES => {
                self.fault(
                    "source_code",
                    format!("is too long (maximum is {MAX_SOURCE_BYTES} bytes)"),
                );
            }
            _ => {}
        }
        if language.id == MULTI_FILE && request.additional_files.is_none() {
            self.fault("additional_files", BLANK);
        }
        if request.compiler_options.is_some() && !language.takes_flags && language.id != 0 {
            let cause = "setting compiler options is only allowed for compiled languages";
            self.fault("compiler_options", cause);
        }
    }
}
