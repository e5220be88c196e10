//! One codec for each model API. Nothing here does I/O.
//!
//! [`Masking`] fits a request to what a target can do, [`encode`] writes it, and a [`Stream`] reads
//! the answer as it arrives. A server can send anything, so nothing that reads it may panic.

mod chat;
pub mod completion;
mod endpoint;
mod fault;
mod grammar;
pub mod logged;
mod masking;
mod messages;
mod reply;
mod responses;
mod stream;
mod turns;

pub use endpoint::{Sampling, encode, model_list, read_models};
pub use fault::{Fault, Trouble};
pub use grammar::Grammar;
pub use masking::Masking;
pub use reply::{Reply, Stop, whole};
pub use stream::Stream;
