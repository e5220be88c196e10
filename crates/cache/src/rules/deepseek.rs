//! DeepSeek: automatic, in whole units.
//!
//! A unit ends with a request's input, with its output, and where two requests were seen to part. A
//! request reads the longest unit that it starts with, rounded down to a multiple of `interval`. So a
//! shared start that was never a whole request is read only from the third request on.

use super::prefix_tree::PrefixTree;
use super::{Cache, Earlier, Lookup, Sent};

pub struct DeepSeek {
    pub interval: usize,
    /// Its nodes end just where units do.
    pub units: PrefixTree,
}

impl Cache for DeepSeek {
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup {
        let (transcript, context) = (&sent.transcript, sent.transcript.context_len());
        // The line that opens the reply is input too, unless a prefill of ours runs on from it.
        let input = if sent.request.is_prefilled { context } else { transcript.prompt_len() };
        let units = self.units.matches(transcript, input).filter(|node| node.is_whole);
        let held = units.last().map_or(0, |node| node.end);
        for end in [context, input, transcript.end()] {
            self.units.insert(transcript, end);
        }
        Lookup::at_intervals(held, self.interval, sent, earlier)
    }
}
