//! Anthropic's Messages API: entries at breakpoints.
//!
//! Each breakpoint writes one entry, keyed by all blocks up to its own. A request reads the
//! furthest live entry within `lookback` blocks of one of its breakpoints. The reply is not stored.

use lab_prompt::{Lifetime, Mask, Piece, Request};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Cache, Earlier, Lookup, Sent};
use crate::reason::Reason;

pub struct Anthropic {
    minimum: usize,
    lookback: usize,
    entries: FxHashMap<u64, Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    last_used: u64,
    lifetime: Lifetime,
}

impl Entry {
    fn is_live(self, now: u64) -> bool {
        now - self.last_used < self.lifetime.seconds()
    }
}

struct Breakpoint {
    block: usize,
    /// In tokens.
    end: usize,
    lifetime: Lifetime,
}

impl Cache for Anthropic {
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup {
        let keys = keys(sent);
        let breakpoints = breakpoints(sent);
        let (hit, expired) = self.look_back(sent.time, &keys, &breakpoints);
        let read = hit.map_or(0, |block| sent.transcript.context()[block].end());

        let is_live = |key| self.entries.get(key).is_some_and(|entry| entry.is_live(sent.time));
        let furthest = keys.iter().rposition(is_live).filter(|&block| Some(block) > hit);

        if let Some(block) = hit {
            self.entries.entry(keys[block]).and_modify(|entry| entry.last_used = sent.time);
        }
        let (mut long_end, mut end) = (read, read);
        for mark in breakpoints.iter().filter(|mark| mark.end >= self.minimum) {
            let entry = Entry { last_used: sent.time, lifetime: mark.lifetime };
            self.entries.insert(keys[mark.block], entry);
            end = end.max(mark.end);
            if mark.lifetime == Lifetime::OneHour {
                long_end = end;
            }
        }
        Lookup {
            read,
            long_write: read..long_end,
            write: long_end..end,
            breakpoints: breakpoints.iter().map(|mark| mark.end).collect(),
            out_of_reach: furthest.map(|block| sent.transcript.context()[block].end()),
            obstacle: earlier.and_then(|earlier| self.obstacle(sent, earlier, expired)),
            ..Lookup::default()
        }
    }
}

impl Anthropic {
    pub fn new(minimum: usize, lookback: usize) -> Self {
        Self { minimum, lookback, entries: FxHashMap::default() }
    }

    /// The block of the furthest live entry in reach, and any dead one beyond it.
    fn look_back(
        &self,
        now: u64,
        keys: &[u64],
        breakpoints: &[Breakpoint],
    ) -> (Option<usize>, Option<Entry>) {
        let reach = |mark: &Breakpoint| (0..=mark.block).rev().take(self.lookback);
        let mut expired = None;
        for block in breakpoints.iter().rev().flat_map(reach) {
            let Some(&entry) = self.entries.get(&keys[block]) else { continue };
            if entry.is_live(now) {
                return (Some(block), expired);
            }
            expired.get_or_insert(entry);
        }
        (None, expired)
    }

    /// What would have lost tokens even if no text had changed, the most basic first.
    fn obstacle(&self, sent: &Sent, earlier: Earlier, expired: Option<Entry>) -> Option<Reason> {
        let last_end = |sent| breakpoints(sent).last().map(|mark| mark.end);
        let (Some(marked_now), Some(marked_then)) = (last_end(sent), last_end(earlier.sent)) else {
            return Some(Reason::NoBreakpoint);
        };
        let marked = marked_now.min(marked_then);
        let messages_start = sent.transcript.context()[sent.request.tools.len()].end();
        let (old, new) = (tool_choice(&earlier.sent.request), tool_choice(&sent.request));

        if marked_then < self.minimum {
            Some(Reason::BelowMinimum { length: marked_then, minimum: self.minimum })
        } else if let Some(Entry { last_used, lifetime }) = expired {
            Some(Reason::Expired { idle: sent.time - last_used, lifetime })
        } else if marked < earlier.kept {
            Some(Reason::Unmarked { last_breakpoint: marked })
        } else if old != new && earlier.kept > messages_start {
            Some(Reason::ToolChoice { old, new })
        } else if earlier.kept == earlier.sent.transcript.context_len() {
            Some(Reason::OutOfReach { lookback: self.lookback })
        } else {
            None
        }
    }
}

/// For each block, a hash of everything through it. `tool_choice` joins in after the system prompt.
fn keys(sent: &Sent) -> Vec<u64> {
    let first_message = sent.request.tools.len() + 1;
    let chain = |key: &mut u64, (index, piece): (usize, &Piece)| {
        if index == first_message {
            *key = xxh3_64_with_seed(tool_choice(&sent.request).as_bytes(), *key);
        }
        *key = xxh3_64_with_seed(&piece.block().hash().to_le_bytes(), *key);
        Some(*key)
    };
    sent.transcript.context().iter().enumerate().scan(0, chain).collect()
}

fn breakpoints(sent: &Sent) -> Vec<Breakpoint> {
    let context = sent.transcript.context();
    let marks = context.iter().enumerate().filter_map(|(block, piece)| {
        let automatic = sent.request.automatic_breakpoint.filter(|_| block + 1 == context.len());
        Some(Breakpoint { block, end: piece.end(), lifetime: piece.breakpoint.or(automatic)? })
    });
    marks.collect()
}

/// The API can force one named tool or any tool, but not a group.
fn tool_choice(request: &Request) -> String {
    match (&request.mask, request.allowed_tools().collect::<Vec<_>>().as_slice()) {
        (Mask::Auto, _) => "auto".into(),
        (Mask::Reply, _) => "none".into(),
        (Mask::Specified(_), [name]) => format!("tool: {name}"),
        _ => "any".into(),
    }
}
