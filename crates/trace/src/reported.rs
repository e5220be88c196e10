use serde::{Deserialize, Serialize};

use crate::{Provenance, Seconds, Tokens, Usd};

/// An estimate of a cache read counts as right within this many tokens, or this share of the prompt.
const LEEWAY: (f64, f64) = (128.0, 0.05);

/// A server's own figures for one request. `None` is unknown, not 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    /// Cached and written tokens included.
    pub prompt: Option<Tokens>,
    pub cached: Option<Tokens>,
    pub written: Option<Tokens>,
    pub output: Option<Tokens>,
    pub cost: Option<Usd>,
    /// The time that it took to compute the prompt.
    pub prefill: Option<Seconds>,
}

impl Reported {
    /// A larger count is a server's mistake, and would overflow our sums.
    pub const MOST_TOKENS: Tokens = Tokens(1_000_000_000);
}

/// What a step has only if a real model answered it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Live {
    pub model: String,
    pub reported: Reported,
    /// The reported cost, or else the reported counts at the prices set.
    pub cost: Option<Usd>,
    /// Measured in the browser, network included.
    pub first_token: Seconds,
    pub enforcement: Enforcement,
    /// Whether the reply was one that the mask allows.
    pub obeyed: bool,
}

/// How firmly a request held the model to the mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Enforcement {
    Unmasked,
    Enforced,
    /// A call was forced, but its group could only be asked for.
    Partly,
    Asked,
}

impl Enforcement {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unmasked => "no mask",
            Self::Enforced => "enforced",
            Self::Partly => "partly enforced",
            Self::Asked => "only asked for",
        }
    }
}

/// How a reported cache read compares with the predicted one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Unreported,
    Equal,
    /// Within the error of an estimate.
    Close,
    More,
    Less,
}

impl Agreement {
    pub fn of(read: Tokens, prompt: Tokens, counts: Provenance, of: &Reported) -> Self {
        let Some(reported) = of.cached else { return Self::Unreported };
        let leeway = LEEWAY.0.max(LEEWAY.1 * prompt.0 as f64);
        match reported.0.abs_diff(read.0) {
            0 => Self::Equal,
            gap if counts != Provenance::Exact && gap as f64 <= leeway => Self::Close,
            _ if reported > read => Self::More,
            _ => Self::Less,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Unreported => "not reported",
            Self::Equal => "equal",
            Self::Close => "close",
            Self::More => "more",
            Self::Less => "less",
        }
    }
}
