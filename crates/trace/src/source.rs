use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::Path;

/// Where a block of a request came from. Steps are numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Source {
    System,
    /// A tool's definition.
    Tool,
    /// The user's message that this step was the first to carry.
    User(u32),
    /// What the model wrote at this step.
    Reply(u32),
    /// What this step's call returned.
    Result(u32),
    /// What the harness told a real model at this step.
    Reminder(u32),
    Logged(Path),
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::System => write!(f, "the system prompt"),
            Self::Logged(path) => path.fmt(f),
            Self::Tool => write!(f, "the tool list"),
            Self::User(1) => write!(f, "the task"),
            Self::User(step) => write!(f, "the user's message at step {step}"),
            Self::Reply(step) => write!(f, "the reply of step {step}"),
            Self::Result(step) => write!(f, "the result of step {step}"),
            Self::Reminder(step) => write!(f, "the harness's reminder at step {step}"),
        }
    }
}
