//! Reads an agent's log, finds where its cache broke, and tries fixes on it. Nothing here does I/O.
//!
//! A [`Reader`] is fed bytes and gives a [`Log`]. An [`Inspector`] passes that through the same caches
//! and the same diagnosis as a simulated run.

mod analysis;
mod answer;
mod entry;
mod envelope;
mod export;
mod findings;
mod inspector;
mod log;
mod parameters;
mod pool;
mod records;
mod remarks;
mod remedy;
mod report;
mod serving;
mod threads;
mod time;
mod transcript;
mod verdict;

pub use analysis::Analysis;
pub use export::{SAMPLE, export};
pub use inspector::Inspector;
pub use log::{LARGEST_LOG, Log, LogError, Reader};
pub use report::markdown;
pub use serving::check;
