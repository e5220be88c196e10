//! Chat Completions, with the dialects of those who copy it.

mod body;
mod completion;

pub use body::body;
pub use completion::{Completion, reported};
