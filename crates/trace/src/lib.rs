//! Results as plain data: everything that the page and the CLI show, and nothing that computes it.

mod decision;
mod detail;
mod miss;
mod protocol;
mod run;
mod source;
mod step;
mod units;

pub use decision::{Choice, Decision, Glance};
pub use detail::{Detail, File, Fold, Glyph, Message, Section};
pub use miss::{Cause, Change, Excerpt, Fix, Miss};
pub use protocol::{Answer, Query};
pub use run::{Check, Ending, Trace};
pub use source::Source;
pub use step::{Step, Stretch, TokenState, Usage};
pub use units::{Provenance, Seconds, Tokens, Usd, counted, percent, ratio};
