//! Decides which files are the program.

mod layout;
mod outline;
mod programs;
mod rules;
mod survey;
pub mod unit;

pub use layout::Layout;
pub use outline::Outline;
pub use programs::Programs;
pub use rules::bypassed_drivers;
pub use survey::Survey;
