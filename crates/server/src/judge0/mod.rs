//! Judge0's submissions, as of its release 1.13.1: how they are read, run and shown.

mod files;
mod offer;
mod options;
mod parse;
mod request;
mod toolchains;
mod view;

pub(crate) use offer::{CALLBACK_TIMEOUT, CALLBACK_TRIES, Language, Offer};
pub(crate) use parse::parse;
pub(crate) use request::Request;
pub(crate) use view::{Fields, View, statuses};
