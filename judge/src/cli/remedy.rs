//! Words the libraries' remedies, in this command line's own flags.

use judge_model::{Error, Remedy};

/// What happened, and then what to do.
pub(super) fn with_advice(error: &Error) -> String {
    match error.remedy() {
        Some(remedy) => format!("{error}; {}", advice(remedy)),
        None => error.to_string(),
    }
}

pub(super) fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::AddTests => "fetch them with `judge listen`, or add one with `judge add`",
        Remedy::AddHiddenInput => "add the input that the interactor reads with `judge add`",
        Remedy::AddAnswerOrReferee => "add it, or pass --checker or --interactor",
        Remedy::NameInteractor => {
            "give --interactor PROGRAM, or write `interactor: PROGRAM` in tests.yaml"
        }
        Remedy::NameIncludeFolder => {
            "name it in your own settings, ~/.config/judge/judge.yaml; a folder of headers may also follow -I in --compile-flags"
        }
        Remedy::ChooseAnotherDestination => "choose another --out, or remove it",
        Remedy::KeepFormatVersion => "without --format the package keeps its version",
        Remedy::UseCurrentFormat => "try --format 2025-09",
        Remedy::UsePypy => "try --pypy",
        Remedy::ChooseAnotherResultsFolder => "choose another --out",
        Remedy::NameGradeColumn => "name one with --grade-column",
        Remedy::NameEncoding => "save it as UTF-8, or give --encoding windows-1252 or the like",
        Remedy::ChooseAnotherStore => "stop that one, or choose another --data",
        Remedy::LogInToQueue => "put USER:PASSWORD@ or TOKEN@ in the URL, or give --nats-creds",
        Remedy::CheckQueueTls => "check --nats-ca, --nats-cert and --nats-key",
        Remedy::RaiseQueueStorage => {
            "purge that stream, or raise --nats-storage and the server's own limits"
        }
        Remedy::LowerQueueStorage => "ask for less with --nats-storage",
    }
}
