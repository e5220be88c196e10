//! One file for each kind of prefix cache.

mod anthropic;
mod breakpoints;
mod deepseek;
mod llama_cpp;
mod openai;
mod openai_legacy;
mod prefix_tree;
mod sglang;
mod vllm;

use std::ops::{Deref, Range};
use std::rc::Rc;

use lab_prompt::{Exchange, Layout, Request, Transcript};

use self::breakpoints::Breakpoints;
use self::prefix_tree::PrefixTree;
use crate::reason::Reason;
use crate::scale::Scale;

/// A kind of cache with its parameters. Sizes are in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    Off,
    Sglang {
        capacity: usize,
    },
    Vllm {
        capacity: usize,
        block: usize,
    },
    LlamaCpp {
        capacity: usize,
    },
    /// `lookback` counts blocks.
    Anthropic {
        minimum: usize,
        lookback: usize,
    },
    /// `lookback` counts messages.
    OpenAi {
        minimum: usize,
        lookback: usize,
    },
    /// `lifetime` is in seconds.
    OpenAiLegacy {
        minimum: usize,
        interval: usize,
        lifetime: u64,
    },
    DeepSeek {
        interval: usize,
    },
}

impl Rules {
    pub(crate) fn empty_cache(self) -> Box<dyn Cache> {
        match self {
            Self::Off => Box::new(NoCache),
            Self::Sglang { capacity } => Box::new(sglang::Sglang::new(capacity)),
            Self::Vllm { capacity, block } => Box::new(vllm::Vllm::new(capacity, block)),
            Self::LlamaCpp { capacity } => Box::new(llama_cpp::LlamaCpp::new(capacity)),
            Self::Anthropic { minimum, lookback } => {
                Box::new(Breakpoints::<anthropic::Anthropic>::new(minimum, lookback))
            }
            Self::OpenAi { minimum, lookback } => {
                Box::new(Breakpoints::<openai::OpenAi>::new(minimum, lookback))
            }
            Self::OpenAiLegacy { minimum, interval, lifetime } => {
                Box::new(openai_legacy::OpenAiLegacy {
                    minimum,
                    interval,
                    lifetime,
                    prompts: PrefixTree::new(1),
                })
            }
            Self::DeepSeek { interval } => {
                Box::new(deepseek::DeepSeek { interval, units: PrefixTree::new(1) })
            }
        }
    }

    /// The shortest prefix that is stored, in tokens.
    pub fn minimum(self) -> usize {
        match self {
            Self::Anthropic { minimum, .. }
            | Self::OpenAi { minimum, .. }
            | Self::OpenAiLegacy { minimum, .. } => minimum,
            _ => 0,
        }
    }

    pub fn layout(self) -> Layout {
        match self {
            Self::Anthropic { .. } | Self::OpenAi { .. } | Self::OpenAiLegacy { .. } => {
                Layout::ToolsFirst
            }
            _ => Layout::Hermes,
        }
    }

    /// The parameters without which not even the first token is shared.
    pub(crate) fn keyed(self, request: &Request) -> Keyed {
        let names: &[_] = match self {
            Self::OpenAi { .. } | Self::OpenAiLegacy { .. } => &[
                "model",
                "parallel_tool_calls",
                "response_format",
                "effort",
                "verbosity",
                "prompt_cache_key",
            ],
            Self::Anthropic { .. } => &["model", "speed"],
            _ => &["model"],
        };
        keyed(request, names)
    }

    /// A hosted model's template is not public, so ours and our vocabulary stand in.
    pub(crate) fn is_hosted(self) -> bool {
        !matches!(self, Self::Off | Self::Sglang { .. } | Self::Vllm { .. } | Self::LlamaCpp { .. })
    }
}

/// Parameters by name. `None` is the default.
pub type Keyed = Vec<(&'static str, Option<Rc<str>>)>;

fn keyed(request: &Request, names: &[&'static str]) -> Keyed {
    names.iter().map(|&name| (name, request.parameter(name).cloned())).collect()
}

/// An exchange as a server sees it.
pub struct Sent {
    pub exchange: Rc<Exchange>,
    pub transcript: Rc<Transcript>,
    pub scale: Scale,
}

impl Sent {
    /// The index of the first block after the tools and the system prompt.
    fn first_message(&self) -> usize {
        self.request.tools.len() + 1 + self.request.split_messages().0.len()
    }
}

impl Deref for Sent {
    type Target = Exchange;

    fn deref(&self) -> &Exchange {
        &self.exchange
    }
}

/// The request that this one continues.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub sent: &'a Sent,
    /// How many tokens of its context this request starts with.
    pub kept: usize,
}

/// Another session, and which of its tasks.
pub type Task = (usize, usize);

pub trait Cache {
    /// Reads what it can for this request, then stores what the rules say. `earlier` never changes
    /// the hit: it only serves to say why the hit fell short.
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup;

    /// Stores a request of another task, which extends that task's earlier ones.
    fn host(&mut self, _task: Task, _tokens: usize) {}
}

/// What a cache did with one request. All positions are in tokens.
#[derive(Default)]
pub struct Lookup {
    pub read: usize,
    /// What the server counts for `read`, if its rules make that a round number.
    pub read_count: Option<usize>,
    /// Unchanged, but beyond the last whole block.
    pub rounding: Range<usize>,
    /// Billed as a write with the long lifetime, and with the short one.
    pub long_write: Range<usize>,
    pub write: Range<usize>,
    pub breakpoints: Vec<usize>,
    /// The end of a longer entry that matched, but that no breakpoint looked back to.
    pub out_of_reach: Option<usize>,
    /// What kept it from reading text that had not changed.
    pub obstacle: Option<Reason>,
}

impl Lookup {
    /// For a cache of tokens that holds the first `held` of this prompt. It serves whole blocks, and
    /// never the last token, from which the first of the reply is computed.
    fn of_tokens(held: usize, block: usize, sent: &Sent, earlier: Option<Earlier>) -> Self {
        let servable = |tokens: usize| tokens.min(sent.transcript.prompt_len() - 1) / block * block;
        let (read, kept) = (servable(held), earlier.map_or(0, |earlier| earlier.kept));
        Self {
            read,
            rounding: servable(kept)..kept,
            obstacle: (read < servable(kept)).then_some(Reason::Evicted),
            ..Self::default()
        }
    }

    /// For a hosted cache that holds the first `held` tokens, and serves round numbers of its own.
    fn at_intervals(held: usize, interval: usize, sent: &Sent, earlier: Option<Earlier>) -> Self {
        let (read, count) = sent.scale.round_down(held, interval);
        let kept = earlier.map_or(0, |earlier| earlier.kept);
        let rounding = sent.scale.round_down(kept, interval).0..kept;
        Self { read, read_count: (read > 0).then_some(count), rounding, ..Self::default() }
    }
}

struct NoCache;

impl Cache for NoCache {
    fn serve(&mut self, _: &Sent, _: Option<Earlier>) -> Lookup {
        Lookup { obstacle: Some(Reason::CachingOff), ..Lookup::default() }
    }
}
