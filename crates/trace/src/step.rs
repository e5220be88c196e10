use std::ops::Range;

use derive_more::Add;
use serde::{Deserialize, Serialize};

use crate::{Agreement, Cause, Live, Logged, Miss, Provenance, Seconds, Tokens, Usd};

/// One request and its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// As predicted, for a real model too.
    pub usage: Usage,
    /// Whether the token counts, and so the costs, are exact.
    pub counts: Provenance,
    /// Cover the prompt from its first token to its last, in order.
    pub stretches: Vec<Stretch>,
    /// Token positions at which a cache breakpoint stands.
    pub breakpoints: Vec<usize>,
    /// `None` for a text reply.
    pub tool: Option<String>,
    /// The call returned an error.
    pub failed: bool,
    /// `None` where nothing was paid for again.
    pub miss: Option<Miss>,
    pub live: Option<Live>,
    pub logged: Option<Logged>,
    /// The prompt's tokens by [`Content`].
    pub contents: [Tokens; Content::ALL.len()],
    /// Equal for steps with the same request and reply.
    pub fingerprint: u64,
}

impl Step {
    pub fn cause(&self) -> Option<Cause> {
        self.miss.as_ref().map(|miss| miss.cause)
    }

    pub fn action(&self) -> &str {
        self.tool.as_deref().unwrap_or("text reply")
    }

    /// What a real server said that it read from its cache.
    pub fn reported_read(&self) -> Option<Tokens> {
        self.live
            .as_ref()
            .map_or_else(|| self.logged.as_ref()?.reported, |live| live.reported.cached)
    }

    /// As reported, or else as predicted.
    pub fn best_known_read(&self) -> Tokens {
        self.reported_read().unwrap_or(self.usage.cached)
    }

    /// The share of the prompt that this read is.
    pub fn hit_rate(&self, read: Option<Tokens>) -> Option<f64> {
        read?.over(self.usage.prompt)
    }

    /// `None` for a step of the mock.
    pub fn agreement(&self) -> Option<Agreement> {
        let Usage { cached, prompt, .. } = self.usage;
        Some(Agreement::of(cached, prompt, self.counts, &self.live.as_ref()?.reported))
    }

    /// The position of the first token that was not read from the cache.
    pub fn first_uncached(&self) -> usize {
        let cached = self.stretches.first().filter(|it| it.state == TokenState::Cached);
        cached.map_or(0, |stretch| stretch.tokens.end)
    }

    /// The position of the first token of the output.
    pub fn first_output(&self) -> usize {
        self.stretches.last().map_or(0, |stretch| stretch.tokens.end)
    }

    /// How many tokens the server counts before this position.
    pub fn count_before(&self, position: usize) -> f64 {
        let share = |Stretch { tokens, count, .. }: &Stretch| {
            let before = position.clamp(tokens.start, tokens.end) - tokens.start;
            count.0 as f64 * before as f64 / tokens.len() as f64
        };
        self.stretches.iter().map(share).sum()
    }
}

/// What fills a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    System,
    Tools,
    User,
    Replies,
    Results,
}

impl Content {
    pub const ALL: [Self; 5] =
        [Self::System, Self::Tools, Self::User, Self::Replies, Self::Results];

    pub fn name(self) -> &'static str {
        ["system", "tools", "user", "replies", "results"][self as usize]
    }
}

/// Neighbouring tokens in one state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub state: TokenState,
    pub tokens: Range<usize>,
    /// How many the server counts. Not the length of `tokens` if its vocabulary is unknown.
    pub count: Tokens,
}

/// What the server had to do with a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TokenState {
    Cached,
    /// Unchanged but computed anyway, because the cache holds only whole blocks.
    Rounded,
    New,
    /// Sent before, and paid for again.
    Again,
    Output,
}

impl TokenState {
    pub fn label(self) -> &'static str {
        match self {
            Self::Cached => "from cache",
            Self::Rounded => "rounding",
            Self::New => "new",
            Self::Again => "paid for again",
            Self::Output => "output",
        }
    }
}

/// The figures of one step, or their sum over a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Add, Serialize, Deserialize)]
pub struct Usage {
    pub prompt: Tokens,
    pub cached: Tokens,
    pub again: Tokens,
    pub rounded: Tokens,
    /// Billed at a cache-write price.
    pub written: Tokens,
    pub output: Tokens,
    /// Input and output together.
    pub cost: Usd,
    pub cost_without_cache: Usd,
    /// What the `again` tokens cost over reading them from the cache.
    pub wasted: Usd,
    /// Time to first token; always an estimate.
    pub wait: Seconds,
}

impl Usage {
    pub fn hit_rate(&self) -> Option<f64> {
        self.cached.over(self.prompt)
    }

    pub fn input_per_output(&self) -> Option<f64> {
        self.prompt.over(self.output)
    }
}
