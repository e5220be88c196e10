//! The agent loop, its context policies and its sandbox world.
//!
//! [`Lab::run`] plays the loop. Settings are read here and nowhere below: they shape each request,
//! and the mock and the cache see only that.

mod agent;
mod check;
mod compose;
mod fix;
mod history;
mod lab;
mod notices;
mod observations;
mod phases;
mod play;
pub mod probe;
mod record;
mod run;
mod scenario;
mod seeds;
mod serving;
mod stall;
mod token_view;
mod world;

pub use lab::Lab;
pub use play::{Play, Question};
pub use record::Record;
pub use run::Run;
pub use scenario::Scenario;
pub use serving::{rules, tariff};
pub use token_view::sections;
