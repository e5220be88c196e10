//! OpenAI before GPT-5.6: automatic, and free to write.
//!
//! A request reads what it shares with any recent prompt, rounded down to a multiple of `interval`,
//! or nothing if that is under `minimum`. The reply is not stored.

use super::prefix_tree::PrefixTree;
use super::{Cache, Earlier, Lookup, Sent};
use crate::reason::Reason;

pub struct OpenAiLegacy {
    pub minimum: usize,
    pub interval: usize,
    /// In seconds.
    pub lifetime: u64,
    pub prompts: PrefixTree,
}

impl Cache for OpenAiLegacy {
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup {
        let length = sent.transcript.context_len();
        let shared = self.prompts.matches(&sent.transcript, length);
        let live = shared.take_while(|node| sent.time.saturating_sub(node.time) < self.lifetime);
        let held = live.last().map_or(0, |node| node.end);
        self.prompts.time = sent.time;
        self.prompts.insert(&sent.transcript, length);

        let is_too_short = |tokens| sent.scale.round_down(tokens, self.interval).1 < self.minimum;
        let mut lookup = match is_too_short(held) {
            true => Lookup::default(),
            false => Lookup::at_intervals(held, self.interval, sent, earlier),
        };
        lookup.obstacle = earlier.and_then(|Earlier { sent: last, .. }| {
            let idle = sent.time.saturating_sub(last.time);
            let length = last.transcript.context_len();
            if is_too_short(length) {
                let length = last.scale.round_down(length, self.interval).1;
                Some(Reason::BelowMinimum { length, minimum: self.minimum })
            } else {
                (idle >= self.lifetime).then_some(Reason::Expired { idle, lifetime: self.lifetime })
            }
        });
        lookup
    }
}
