//! Entries at breakpoints, as Anthropic and OpenAI keep them.
//!
//! Each breakpoint writes one entry, keyed by all blocks up to its own. A request reads the furthest
//! live entry in its reach. The reply is not stored.

use std::hash::BuildHasher;
use std::marker::PhantomData;

use lab_prompt::{Lifetime, Piece, Request};
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Cache, Earlier, Keyed, Lookup, Sent};
use crate::reason::Reason;

/// Where the two differ.
pub trait Provider {
    /// Whether an automatic breakpoint can stand on this block.
    fn can_mark(piece: &Piece) -> bool;

    /// The blocks at whose ends a request looks for an entry, the furthest first.
    fn reach(sent: &Sent, breakpoints: &[Breakpoint], lookback: usize) -> Vec<usize>;

    /// What the keys of the messages hold besides their text.
    fn keyed(request: &Request) -> Keyed;
}

pub struct Breakpoints<P> {
    minimum: usize,
    lookback: usize,
    entries: FxHashMap<u64, Entry>,
    provider: PhantomData<P>,
}

#[derive(Clone, Copy)]
struct Entry {
    last_used: u64,
    lifetime: Lifetime,
}

impl Entry {
    fn is_live(self, now: u64) -> bool {
        now.saturating_sub(self.last_used) < self.lifetime.seconds()
    }
}

pub struct Breakpoint {
    pub block: usize,
    /// In tokens.
    end: usize,
    lifetime: Lifetime,
}

impl<P: Provider> Cache for Breakpoints<P> {
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup {
        let keys = keys(sent, &P::keyed(&sent.request));
        let breakpoints = breakpoints::<P>(sent);
        let (hit, expired) =
            self.look_up(sent.time, &keys, P::reach(sent, &breakpoints, self.lookback));
        let read = hit.map_or(0, |block| sent.transcript.context()[block].end());

        let is_live = |key| self.entries.get(key).is_some_and(|entry| entry.is_live(sent.time));
        let furthest = keys.iter().rposition(is_live).filter(|&block| Some(block) > hit);

        if let Some(block) = hit {
            self.entries.entry(keys[block]).and_modify(|entry| entry.last_used = sent.time);
        }
        let (mut long_end, mut end) = (read, read);
        for mark in breakpoints.iter().filter(|mark| sent.scale.count(mark.end) >= self.minimum) {
            let entry = Entry { last_used: sent.time, lifetime: mark.lifetime };
            self.entries.insert(keys[mark.block], entry);
            end = end.max(mark.end);
            if mark.lifetime.is_long() {
                long_end = end;
            }
        }
        // What lay beyond an automatic breakpoint could not have been stored by any request.
        let automatic = earlier.filter(|it| it.sent.request.automatic_breakpoint.is_some());
        let unmarkable =
            automatic.and_then(|it| Some(self::breakpoints::<P>(it.sent).last()?.end..it.kept));
        Lookup {
            read,
            rounding: unmarkable.filter(|tokens| tokens.start == read).unwrap_or_default(),
            long_write: read..long_end,
            write: long_end..end,
            breakpoints: breakpoints.iter().map(|mark| mark.end).collect(),
            out_of_reach: furthest.map(|block| sent.transcript.context()[block].end()),
            obstacle: earlier.and_then(|earlier| self.obstacle(sent, earlier, expired)),
            ..Lookup::default()
        }
    }
}

impl<P: Provider> Breakpoints<P> {
    pub fn new(minimum: usize, lookback: usize) -> Self {
        Self { minimum, lookback, entries: FxHashMap::default(), provider: PhantomData }
    }

    /// The block of the furthest live entry in reach, and any dead one beyond it.
    fn look_up(&self, now: u64, keys: &[u64], reach: Vec<usize>) -> (Option<usize>, Option<Entry>) {
        let mut expired = None;
        for block in reach {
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
        let last_end = |sent| breakpoints::<P>(sent).last().map(|mark| mark.end);
        let (Some(marked_now), Some(marked_then)) = (last_end(sent), last_end(earlier.sent)) else {
            return Some(Reason::NoBreakpoint);
        };
        let marked = marked_now.min(marked_then);
        let messages_start = sent.transcript.context()[sent.first_message() - 1].end();
        let changed = Reason::setting(
            &P::keyed(&earlier.sent.request),
            &P::keyed(&sent.request),
            "every message",
        );
        let length = earlier.sent.scale.count(marked_then);

        if length < self.minimum {
            Some(Reason::BelowMinimum { length, minimum: self.minimum })
        } else if let Some(Entry { last_used, lifetime }) = expired {
            Some(Reason::Expired { idle: sent.time - last_used, lifetime: lifetime.seconds() })
        } else if marked < earlier.kept {
            Some(Reason::Unmarked { last_breakpoint: marked })
        } else if changed.is_some() && earlier.kept > messages_start {
            changed
        } else if earlier.kept == earlier.sent.transcript.context_len() {
            Some(Reason::OutOfReach { lookback: self.lookback })
        } else {
            None
        }
    }
}

/// For each block, a hash of everything through it. `keyed` joins in after the system prompt.
fn keys(sent: &Sent, keyed: &Keyed) -> Vec<u64> {
    let first_message = sent.first_message();
    let chain = |key: &mut u64, (index, piece): (usize, &Piece)| {
        if index == first_message {
            *key = xxh3_64_with_seed(&FxBuildHasher.hash_one(keyed).to_le_bytes(), *key);
        }
        *key = xxh3_64_with_seed(&piece.block().hash().to_le_bytes(), *key);
        Some(*key)
    };
    sent.transcript.context().iter().enumerate().scan(0, chain).collect()
}

fn breakpoints<P: Provider>(sent: &Sent) -> Vec<Breakpoint> {
    let context = sent.transcript.context();
    let last = context.iter().rposition(P::can_mark);
    let marks = context.iter().enumerate().filter_map(|(block, piece)| {
        let automatic = sent.request.automatic_breakpoint.filter(|_| Some(block) == last);
        Some(Breakpoint { block, end: piece.end(), lifetime: piece.breakpoint.or(automatic)? })
    });
    marks.collect()
}
