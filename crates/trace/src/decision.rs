use serde::{Deserialize, Serialize};

use crate::{Source, Tokens};

/// How the mock model came to one reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The sub-goal that it was working on.
    pub aim: String,
    /// The likeliest actions before or after the mask, and the one taken.
    pub choices: Vec<Choice>,
    /// The items that bear on this reply: instructions, failures, and the fact that it acted on.
    pub glances: Vec<Glance>,
    /// Of all the items in the context, how many it noticed.
    pub noticed: usize,
    pub items: usize,
}

/// A candidate action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// `None` for a text reply.
    pub tool: Option<String>,
    /// The start of the first argument or of the text, or what kind of mistake the action would be.
    /// `None` for an unlikely one.
    pub preview: Option<String>,
    pub before_mask: f64,
    /// `None` if the mask forbids the action.
    pub after_mask: Option<f64>,
    pub taken: bool,
}

/// One item of the context, and whether the mock noticed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glance {
    pub text: String,
    /// The copy that stands nearest the end.
    pub source: Source,
    pub tokens_after: Tokens,
    pub chance: f64,
    pub noticed: bool,
}
