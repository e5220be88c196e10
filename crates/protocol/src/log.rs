use lab_trace::Inquiry;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum LogOrder {
    /// The log that is held stays until this one has been read.
    Open(LogSource),
    Cancel,
    Report {
        inquiry: Inquiry,
        with_text: bool,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum LogSource {
    Files(Vec<LogFile>),
    Prompts([String; 2]),
    Sample,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LogFile {
    pub name: String,
    /// A `blob:` address, from which the worker streams it.
    pub url: String,
    pub size: u64,
}

#[derive(Serialize, Deserialize)]
pub enum LogEvent {
    /// The share that has been read.
    Progress(f64),
    Opened(LogSource),
    /// As a sentence.
    Refused(String),
    Report(String),
}
