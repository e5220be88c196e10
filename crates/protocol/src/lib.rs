//! What the page and its worker say to one another, in postcard's encoding.

mod job;
mod log;

use lab_settings::Target;
use lab_trace::{Detail, Inspection, Outcome, Query, Survey, Trace, Usd};
use serde::{Deserialize, Serialize};

pub use job::{Estimate, Job, Key, Task};
pub use log::{LogEvent, LogFile, LogOrder, LogSource};

/// In bytes, of a saved run or a tokenizer.json.
pub const LARGEST_FILE: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub enum ToWorker {
    Query(Query),
    Trials(Trials),
    /// The worker adds a moment's worth of runs, and sends it back.
    Survey(Box<Survey>),
    /// Only the live worker takes these.
    Order(Box<Order>),
}

#[derive(Serialize, Deserialize)]
pub enum ToPage {
    /// The worker is listening.
    Ready,
    /// One for each query.
    Answer(Box<Answer>),
    /// For some of the [`Trials`], from their first seed on: for each seed, an outcome for each link.
    Outcomes(Vec<Vec<Outcome>>),
    Survey(Box<Survey>),
    Event(Box<Event>),
}

/// What is left of an experiment. The worker does a moment's worth of it, so that queries get their turn.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Trials {
    pub links: Vec<String>,
    pub first_seed: u64,
    pub seeds: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    /// `None` if it is that of the previous answer.
    pub trace: Option<Trace>,
    /// Comes with a log's trace.
    pub inspection: Option<Inspection>,
    /// `None` if the run has no steps.
    pub detail: Option<Detail>,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    ListModels(Target, Key),
    Estimate(Job),
    /// The only order that can cost money.
    Start(Job, Key),
    Stop,
    /// The run that a query with these two would show.
    Save {
        link: String,
        kept: Option<u32>,
    },
    Open {
        file_name: String,
        bytes: Vec<u8>,
    },
    /// One of the site's own, by file name.
    OpenRecording(String),
    /// Gives a new worker a run that the last one held.
    Restore {
        id: u32,
        file: String,
        /// It was opened from a file, so a job adds to a copy.
        is_original: bool,
    },
    /// A tokenizer.json with its name, or `None` for the built-in one.
    UseTokenizer(Option<(String, Vec<u8>)>),
    Log(LogOrder),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// With the URL that was asked.
    Models(String, Result<Vec<String>, String>),
    Estimate(Job, Result<Estimate, String>),
    /// A run was opened or begun, or has grown. The page holds its file in case the worker dies.
    Kept {
        run: Kept,
        file: String,
        is_paid_for: bool,
    },
    /// What the job is doing now.
    Status(String),
    /// More of the reply.
    Wrote(String),
    /// The job is over. If it was cut short, `halt` says why and what to do.
    Done {
        spent: Usd,
        halt: Option<String>,
    },
    Saved {
        file_name: String,
        file: String,
    },
    /// The name of the one in use, or why the new one is not.
    Tokenizer(Result<Option<String>, String>),
    /// A file could not be opened.
    Problem(String),
    Log(LogEvent),
}

/// A run on record, which the worker holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub id: u32,
    pub name: String,
    pub link: String,
    pub steps: u32,
    pub real_steps: u32,
    pub can_go_on: bool,
}
