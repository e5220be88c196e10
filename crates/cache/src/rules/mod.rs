//! One file for each kind of prefix cache.

mod anthropic;
mod llama_cpp;
mod prefix_tree;
mod sglang;
mod vllm;

use std::ops::Range;
use std::rc::Rc;

use lab_prompt::{Layout, Request, Transcript};
use lab_trace::Provenance;

use crate::reason::Reason;

/// A kind of cache with its parameters. Sizes are in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl Rules {
    pub(crate) fn empty_cache(self) -> Box<dyn Cache> {
        match self {
            Self::Off => Box::new(NoCache),
            Self::Sglang { capacity } => Box::new(sglang::Sglang::new(capacity)),
            Self::Vllm { capacity, block } => Box::new(vllm::Vllm::new(capacity, block)),
            Self::LlamaCpp { capacity } => Box::new(llama_cpp::LlamaCpp::new(capacity)),
            Self::Anthropic { minimum, lookback } => {
                Box::new(anthropic::Anthropic::new(minimum, lookback))
            }
        }
    }

    pub(crate) fn layout(self) -> Layout {
        match self {
            Self::Anthropic { .. } => Layout::ToolsFirst,
            _ => Layout::Hermes,
        }
    }

    /// Anthropic's tokenizer and template are not public, so ours stand in.
    pub(crate) fn counts(self) -> Provenance {
        match self {
            Self::Anthropic { .. } => Provenance::Estimated,
            _ => Provenance::Exact,
        }
    }
}

/// An exchange as a server sees it.
pub struct Sent {
    pub time: u64,
    pub request: Request,
    pub transcript: Rc<Transcript>,
}

/// The request that this one continues.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub sent: &'a Sent,
    /// How many tokens of its context this request starts with.
    pub kept: usize,
}

pub trait Cache {
    /// Reads what it can for this request, then stores what the rules say. `earlier` never changes
    /// the hit: it only serves to say why the hit fell short.
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup;
}

/// What a cache did with one request. All positions are in tokens.
#[derive(Default)]
pub struct Lookup {
    pub read: usize,
    /// Unchanged, but beyond the last whole block.
    pub rounding: Range<usize>,
    /// Billed as a write for an hour, and for five minutes.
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
}

struct NoCache;

impl Cache for NoCache {
    fn serve(&mut self, _: &Sent, _: Option<Earlier>) -> Lookup {
        Lookup { obstacle: Some(Reason::CachingOff), ..Lookup::default() }
    }
}
