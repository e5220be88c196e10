//! Results as plain data, with their sums and statistics: everything that the page and the CLI show.

mod call;
mod decision;
mod detail;
mod experiment;
mod inspection;
mod measure;
mod miss;
mod path;
mod probe;
mod query;
mod reported;
mod run;
mod source;
mod step;
mod survey;
mod units;

pub use call::{Call, Candidate, Http, Odds};
pub use decision::{Choice, Decision, Glance};
pub use detail::{Author, Detail, File, Fold, Glyph, Message, Section};
pub use experiment::{Arm, Experiment, Interval, Outcome};
pub use inspection::{Finding, Inquiry, Inspection, Logged, Remedy, Saving, numbered, requests};
pub use measure::Measure;
pub use miss::{Cause, Change, Excerpt, Fix, Miss};
pub use path::{Path, Root, Tail};
pub use probe::{Factor, Pick, Probe, Side};
pub use query::Query;
pub use reported::{Agreement, Enforcement, Live, Reported};
pub use run::{Check, Ending, Phase, Trace};
pub use source::Source;
pub use step::{Content, Step, Stretch, TokenState, Usage};
pub use survey::{Subject, Survey};
pub use units::{Provenance, Seconds, Tokens, Usd, counted, or_unknown, percent, ratio};
