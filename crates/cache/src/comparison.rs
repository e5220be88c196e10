//! Compares a request, block by block, with the one that it continues.

use std::collections::VecDeque;
use std::iter::once;
use std::ops::Range;

use lab_prompt::{Kind, Piece, shape, sort_keys};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reason::Reason;

/// Inside a rewritten block, a run of this many old tokens counts as sent before.
const SHORTEST_RUN: usize = 8;

/// The blocks of both requests from the first at which they differ.
pub struct Comparison<'a> {
    old: &'a [Piece],
    new: &'a [Piece],
    /// Tokens in the equal blocks before them.
    equal_tokens: usize,
    /// All blocks of the old request and of the new.
    whole: [&'a [Piece]; 2],
    /// For each of `new`, the one of `old` with the same content.
    twins: Vec<Option<usize>>,
    /// For each of `old`, whether it is some block's twin.
    survives: Vec<bool>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a [Piece], new: &'a [Piece]) -> Self {
        let same = |(a, b): &(&Piece, &Piece)| a.block().hash() == b.block().hash();
        let equal = old.iter().zip(new).take_while(same).count();
        let equal_tokens = new[..equal].last().map_or(0, Piece::end);
        let whole = [old, new];
        let (old, new) = (&old[equal..], &new[equal..]);

        // Each old block is matched once, so a new block that repeats an old one stays new.
        let mut unmatched: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        for (index, piece) in old.iter().enumerate() {
            unmatched.entry(piece.block().content_hash()).or_default().push_back(index);
        }
        let twin_of = |piece: &Piece| unmatched.get_mut(&piece.block().content_hash())?.pop_front();
        let twins: Vec<_> = new.iter().map(twin_of).collect();
        let mut survives = vec![false; old.len()];
        twins.iter().flatten().for_each(|&twin| survives[twin] = true);
        Self { old, new, equal_tokens, whole, twins, survives }
    }

    /// The last token of the first block that changed. Its tokens can all be the same, since the
    /// vocabulary drops a few control characters.
    pub fn changed_by(&self) -> Option<usize> {
        self.old.first().map(|piece| piece.end() - 1)
    }

    /// The tokens of the new request that were sent before, in order. `known_tools` holds the content
    /// hashes of tools that any earlier request defined.
    pub fn resent(&self, known_tools: &FxHashSet<u64>) -> Vec<Range<usize>> {
        let mut ranges = Vec::from_iter(once(0..self.equal_tokens));
        let mut expected = 0;
        for (piece, &twin) in self.new.iter().zip(&self.twins) {
            let is_tool = piece.block().kind() == Kind::Tool;
            if twin.is_some() || is_tool && known_tools.contains(&piece.block().content_hash()) {
                ranges.push(piece.start..piece.end());
                expected = twin.map_or(expected, |twin| twin + 1);
            } else if self.is_rewrite(expected, piece) {
                ranges.extend(surviving_tokens(&self.old[expected], piece));
                expected += 1;
            }
        }
        ranges
    }

    /// Whether `piece`, which has no twin, takes the place of the old block at `index`.
    fn is_rewrite(&self, index: usize, piece: &Piece) -> bool {
        let is_tool = piece.block().kind() == Kind::Tool;
        self.old.get(index).is_some_and(|old| {
            !self.survives[index]
                && old.block().kind() == piece.block().kind()
                && (!is_tool || old.block().tool_name() == piece.block().tool_name())
        })
    }

    /// What the first difference is. `None` if the new request only appends.
    pub fn reason(&self) -> Option<Reason> {
        let old = self.old.first()?;
        let Some(new) = self.new.first() else {
            return Some(Reason::Removed { place: old.label() });
        };
        let place = new.label();
        let is_same_result = old.source == new.source && new.block().kind() == Kind::Result;
        Some(if self.has_slid() {
            Reason::WindowSlid { place: old.label() }
        } else if self.twins[0] == Some(0)
            || self.is_rewrite(0, new)
                && differ_in_key_order(old.block().text(), new.block().text())
        {
            Reason::KeyOrder { place }
        } else if [old, new].iter().any(|piece| piece.block().kind() == Kind::Tool) {
            self.tool_reason()
        } else if (self.twins[0].is_none() || is_same_result) && self.is_rewrite(0, new) {
            if first_differ_in_a_value(old.block().text(), new.block().text()) {
                Reason::Volatile { place }
            } else {
                Reason::Rewritten { place }
            }
        } else if self.twins[0].is_none() && self.survives[0] && (is_reply(old) || !is_reply(new)) {
            Reason::Inserted { place }
        } else {
            Reason::Removed { place: old.label() }
        })
    }

    /// Whether the oldest steps are gone, with nothing in their place. If only failures left, they were erased.
    fn has_slid(&self) -> bool {
        let is_step = |piece: &Piece| !matches!(piece.block().kind(), Kind::System | Kind::Tool);
        let is_success =
            |piece: &&Piece| !is_reply(piece) && !piece.block().text().starts_with("Error");
        let gone = self.dropped_from_front().or_else(|| self.shifted_out()).unwrap_or_default();
        is_step(&self.old[0]) && gone.iter().any(|it| is_reply(it)) && gone.iter().any(is_success)
    }

    /// The blocks before the first that survives, if no reply stands before them.
    fn dropped_from_front(&self) -> Option<Vec<&Piece>> {
        let gone = match self.twins[0] {
            Some(twin) => &self.old[..twin],
            None if is_reply(&self.new[0]) && !self.survives.contains(&true) => self.old,
            None => return None,
        };
        let equal = &self.whole[0][..self.whole[0].len() - self.old.len()];
        (!equal.iter().any(is_reply) && !gone.is_empty()).then(|| gone.iter().collect())
    }

    /// The same where steps repeat, so that the new request may start with a copy of what it dropped.
    fn shifted_out(&self) -> Option<Vec<&Piece>> {
        let is_exchanged = |piece: &&Piece| is_reply(piece) || piece.block().kind() == Kind::Result;
        let [old, new] = self.whole.map(|all| all.iter().filter(is_exchanged).collect::<Vec<_>>());
        let is_same = |(a, b): &(&&Piece, &&Piece)| a.block().hash() == b.block().hash();
        let goes_on = |&from: &usize| {
            old[from..].iter().zip(&new).take_while(is_same).count() == old.len() - from
        };
        // A shift must explain more than staying in place does.
        let in_place = old.iter().zip(&new).filter(is_same).count();
        let is_summed_up = self.new[0].block().kind() == Kind::User && self.twins[0].is_none();
        let from = (1..old.len() - in_place).find(goes_on).filter(|_| !is_summed_up)?;
        Some(old[..from].into())
    }

    fn tool_reason(&self) -> Reason {
        let tools = |pieces: &'a [Piece]| {
            pieces.iter().map(Piece::block).filter(|block| block.kind() == Kind::Tool)
        };
        let contents = |pieces| tools(pieces).map(|b| b.content_hash()).collect::<FxHashSet<_>>();
        if contents(self.old) == contents(self.new) {
            return Reason::ToolsReordered;
        }
        let only_in = |these, those| {
            let others: FxHashSet<_> = tools(those).filter_map(|block| block.tool_name()).collect();
            let names = tools(these).filter_map(|block| block.tool_name());
            names.filter(|name| !others.contains(name)).map(String::from).collect()
        };
        Reason::ToolsChanged {
            left: only_in(self.old, self.new),
            came: only_in(self.new, self.old),
        }
    }
}

fn is_reply(piece: &Piece) -> bool {
    piece.block().kind().is_reply()
}

/// For JSON amid prose, or inside a string. Reordering keeps the length, which spares most texts the parsing.
fn differ_in_key_order(old: &str, new: &str) -> bool {
    old.len() == new.len()
        && old.contains('{')
        && !first_differ_in_a_value(old, new)
        && sort_keys(old) == sort_keys(new)
}

/// Looks only at the first line that differs, since that is where the cache breaks.
fn first_differ_in_a_value(old: &str, new: &str) -> bool {
    let changed = old.lines().zip(new.lines()).find(|(old, new)| old != new);
    changed.is_some_and(|(old, new)| shape(old) == shape(new))
}

/// The positions in `new` whose tokens `old` had too: at either end, and in long runs between.
fn surviving_tokens(old: &Piece, new: &Piece) -> Vec<Range<usize>> {
    let (old_ids, new_ids) = (&*old.chunk.ids, &*new.chunk.ids);
    let head = old_ids.iter().zip(new_ids).take_while(|(a, b)| a == b).count();
    let (old_ids, new_ids) = (&old_ids[head..], &new_ids[head..]);
    let tail = old_ids.iter().rev().zip(new_ids.iter().rev()).take_while(|(a, b)| a == b).count();
    let old_runs: FxHashSet<_> = old_ids[..old_ids.len() - tail].windows(SHORTEST_RUN).collect();
    let new_runs = (new.start + head..).zip(new_ids[..new_ids.len() - tail].windows(SHORTEST_RUN));

    let mut ranges = Vec::from_iter(once(new.start..new.start + head));
    let kept = new_runs.filter(|(_, run)| old_runs.contains(run));
    ranges.extend(kept.map(|(start, _)| start..start + SHORTEST_RUN));
    ranges.push(new.end() - tail..new.end());
    ranges
}
