//! Runs that cannot end by themselves.

use lab_prompt::{Block, Mask, Request};
use rustc_hash::FxHashSet;

/// After this many replies in a row with nothing new, a run counts as an endless loop.
const MOST_REPEATS: usize = 40;

/// Says why no reply can satisfy the request's mask, if that is so.
pub fn impossible_mask(request: &Request) -> Option<String> {
    let Mask::Specified(prefix) = &request.mask else { return None };
    request.allowed_tools().next().is_none().then(|| {
        let names: Vec<_> =
            request.tools.iter().filter_map(|tool| tool.block.tool_name()).collect();
        format!(
            "The mask allows nothing: no tool's name starts with `{prefix}`. \
             This request defines `{}`.",
            names.join("`, `")
        )
    })
}

#[derive(Default)]
pub struct LoopWatch {
    replies: FxHashSet<u64>,
    repeats: usize,
    last_context: Option<usize>,
}

impl LoopWatch {
    /// Says why the run should stop, if it has gone round for long enough.
    pub fn observe(&mut self, request: &Request, reply: &Block) -> Option<String> {
        self.repeats = if self.replies.insert(reply.content_hash()) { 0 } else { self.repeats + 1 };
        let length = request.messages.len();
        let stood_still = self.last_context.replace(length) == Some(length);
        (self.repeats >= MOST_REPEATS).then(|| {
            let why = match &request.mask {
                _ if stood_still => " With each failure erased, nothing tells the model so.".into(),
                Mask::Specified(prefix) => {
                    format!(" The mask allows only tools whose names start with `{prefix}`.")
                }
                _ => " What they return gives the model nothing new to act on.".into(),
            };
            format!(
                "An endless loop: the last {MOST_REPEATS} steps only repeated earlier calls, such as `{}`.{why}",
                reply.tool_name().unwrap_or_default()
            )
        })
    }
}
