//! Which earlier request each one continues, in a log where agents and side calls interleave.
//!
//! What the model wrote identifies a conversation best: prompts and tool results are often shared
//! among many. So a request continues the one that has most of its replies, or else its opening.

use std::hash::BuildHasher;

use lab_prompt::{Part, Request, shape};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::entry::Entry;

/// How many of the latest requests that share a reply are looked at, and how many unanswered openings.
const MOST_CANDIDATES: usize = 8;
/// This many forms of one system prompt and tool list, among lone requests, are no accident.
const SHORTEST_SERIES: usize = 3;

pub struct Threads {
    /// By index.
    pub parents: Vec<Option<usize>>,
    /// The last request that continues each.
    pub heirs: Vec<Option<usize>>,
    /// From 1.
    pub conversations: Vec<u32>,
    /// It starts a conversation, under the same model, system prompt and tools as an earlier request.
    pub repeats_harness: Vec<bool>,
}

/// Hashes of a request's parts. All are blind to the order of keys.
struct Outline {
    /// The model, the system prompt blind to its values, and the set of tools.
    harness: u64,
    /// The messages before the first reply, those to the end of the last reply, and all.
    opening: u64,
    stem: Option<u64>,
    whole: u64,
}

struct Matcher<'a> {
    entries: &'a [Entry],
    outlines: Vec<Outline>,
    parents: Vec<Option<usize>>,
    /// The last request with each reply, opening, stem or whole list of messages.
    latest: FxHashMap<Key, usize>,
    /// Requests with no reply in them that nothing continues yet.
    unanswered: Vec<usize>,
}

/// With a harness, a key finds that agent's own request among those of others with the same task.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Reply(u64),
    Stem(u64),
    /// The last block, with the harness.
    End(u64, u64),
    Opening(u64, Option<u64>),
    Whole(u64, Option<u64>),
}

impl Threads {
    pub fn of(entries: &[Entry]) -> Self {
        let (outlines, parents, latest, unanswered) = Default::default();
        let mut matcher = Matcher { entries, outlines, parents, latest, unanswered };
        entries.iter().for_each(|entry| matcher.add(entry));
        matcher.link_series();
        let mut known = FxHashSet::default();
        let repeats = matcher
            .outlines
            .iter()
            .zip(&matcher.parents)
            .map(|(it, parent)| !known.insert(it.harness) && parent.is_none());
        Self { repeats_harness: repeats.collect(), ..Self::from_parents(matcher.parents) }
    }

    pub fn from_parents(parents: Vec<Option<usize>>) -> Self {
        let (mut heirs, mut conversations, mut count) = (vec![None; parents.len()], vec![], 0);
        for (index, &parent) in parents.iter().enumerate() {
            count += u32::from(parent.is_none());
            conversations.push(parent.map_or(count, |parent| conversations[parent]));
            parent.inspect(|&parent| heirs[parent] = Some(index));
        }
        Self { repeats_harness: vec![false; parents.len()], parents, heirs, conversations }
    }

    /// Nothing continues it, and its parent was carried on without it.
    pub fn is_side_call(&self, index: usize) -> bool {
        self.heirs[index].is_none()
            && self.parents[index].is_some_and(|it| self.heirs[it] != Some(index))
    }
}

impl Matcher<'_> {
    fn add(&mut self, entry: &Entry) {
        let (outline, prefixes) = Outline::of(entry.request());
        let (index, parent) =
            (self.parents.len(), self.parent_of(entry.request(), &outline, &prefixes));
        let scoped = [None, Some(outline.harness)];
        let keys = replies_with_own(entry).map(Key::Reply).chain(outline.stem.map(Key::Stem));
        let end = entry
            .request()
            .messages
            .last()
            .map(|it| Key::End(it.block.content_hash(), outline.harness));
        let keys = keys.chain(end).chain(scoped.map(|it| Key::Opening(outline.opening, it)));
        self.latest.extend(
            keys.chain(scoped.map(|it| Key::Whole(outline.whole, it))).map(|key| (key, index)),
        );
        self.unanswered.retain(|&it| Some(it) != parent);
        self.unanswered.extend(outline.stem.is_none().then_some(index));
        self.unanswered.drain(..self.unanswered.len().saturating_sub(MOST_CANDIDATES));
        self.outlines.push(outline);
        self.parents.push(parent);
    }

    fn parent_of(&self, request: &Request, outline: &Outline, prefixes: &[u64]) -> Option<usize> {
        let find = |key| self.latest.get(&key).copied();
        let extended =
            |harness| prefixes.iter().rev().find_map(|&prefix| find(Key::Whole(prefix, harness)));
        // With no reply in it, a request is a retry, a transcript in one message, or a new question.
        let Some(stem) = outline.stem else {
            return extended(Some(outline.harness)).or_else(|| self.grown_from(request, outline));
        };

        let messages = request.split_messages().1;
        let ours: FxHashSet<u64> = replies(messages).collect();
        let mut candidates: Vec<_> =
            ours.iter().filter_map(|&reply| find(Key::Reply(reply))).collect();
        candidates.sort_unstable_by(|a, b| b.cmp(a));
        candidates.dedup();
        candidates.truncate(MOST_CANDIDATES);
        let scoped = [None, Some(outline.harness)]
            .map(|it| [extended(it), find(Key::Opening(outline.opening, it))]);
        candidates.extend(scoped.into_iter().flatten().chain([find(Key::Stem(stem))]).flatten());
        candidates.sort_unstable();
        candidates.dedup();

        let turns = || {
            messages.chunk_by(|a, b| is_reply(a) == is_reply(b)).filter(|turn| is_reply(&turn[0]))
        };
        let newest = turns().next_back().map_or(0, <[_]>::len);
        let rank = |index: usize| {
            let theirs = &self.outlines[index];
            let shared =
                replies_with_own(&self.entries[index]).filter(|it| ours.contains(it)).count();
            let (is_opened_alike, is_same_agent) =
                (theirs.opening == outline.opening, theirs.harness == outline.harness);
            let is_alike = || is_same_agent || is_same_role(request, self.entries[index].request());
            let is_related = match is_opened_alike {
                true => shared > 0 || theirs.stem.is_none() && ours.len() <= newest || is_alike(),
                false => shared > 0 && shared * 2 + newest >= ours.len() && is_alike(),
            };
            // The true parent lacks only the newest turn, so another can lead it by no more than that.
            let score = shared * 2 + if is_opened_alike { newest * 2 + 1 } else { 0 };
            is_related.then(|| (score, is_same_agent, prefixes.contains(&theirs.whole), index))
        };
        match candidates.into_iter().filter_map(rank).max() {
            // Only its last question differs, so it is a sibling.
            Some((.., false, index)) if self.outlines[index].stem == Some(stem) => {
                self.parents[index]
            }
            Some((.., index)) => Some(index),
            // A window so small that it holds only the last question, or an opening that was changed.
            None if turns().count() == 1 => {
                find(Key::End(messages[0].block.content_hash(), outline.harness)).or_else(|| {
                    self.unanswered.iter().copied().rfind(|&index| {
                        let theirs = self.entries[index].request();
                        is_same_role(request, theirs)
                            && are_alike(opening(request), opening(theirs))
                    })
                })
            }
            None => None,
        }
    }

    /// The request whose last message this one's starts with, and adds lines to.
    fn grown_from(&self, request: &Request, outline: &Outline) -> Option<usize> {
        let last_text =
            |request: &'_ Request| opening(request).last().map(|part| part.block.clone());
        let ours = last_text(request)?;
        self.unanswered.iter().copied().rfind(|&index| {
            let theirs =
                last_text(self.entries[index].request()).filter(|it| !it.text().is_empty());
            let added =
                theirs.and_then(|it| Some(ours.text().strip_prefix(it.text())?.contains('\n')));
            self.outlines[index].harness == outline.harness && added == Some(true)
        })
    }

    /// A value or an order that keeps changing spoils a shared start, even with no conversation.
    fn link_series(&mut self) {
        let continued: FxHashSet<usize> = self.parents.iter().flatten().copied().collect();
        let mut by_harness = FxHashMap::<u64, Vec<usize>>::default();
        for index in (0..self.parents.len())
            .filter(|it| self.parents[*it].is_none() && !continued.contains(it))
        {
            by_harness.entry(self.outlines[index].harness).or_default().push(index);
        }
        let exact = |index: usize| {
            let request = self.entries[index].request();
            system(request).chain(&request.tools).fold(0, |hash, it| mix(hash, it.block.hash()))
        };
        for series in by_harness.values() {
            let mut seen = FxHashSet::from_iter([exact(series[0])]);
            let changes: Vec<_> =
                series.windows(2).filter(|pair| seen.insert(exact(pair[1]))).collect();
            if seen.len() >= SHORTEST_SERIES {
                changes.into_iter().for_each(|pair| self.parents[pair[1]] = Some(pair[0]));
            }
        }
    }
}

impl Outline {
    /// With the hash of each start of its messages.
    fn of(request: &Request) -> (Self, Vec<u64>) {
        let messages = request.split_messages().1;
        let chain = |hash: &mut u64, part: &Part| {
            *hash = mix(*hash, part.block.content_hash());
            Some(*hash)
        };
        let prefixes: Vec<u64> = messages.iter().scan(0, chain).collect();
        let tools =
            request.tools.iter().fold(0, |sum: u64, it| sum.wrapping_add(it.block.content_hash()));
        let outline = Self {
            harness: system(request).fold(
                mix(tools, FxBuildHasher.hash_one(request.parameter("model"))),
                |hash, it| mix(hash, it.block.shape()),
            ),
            opening: prefixes[..opening(request).len()].last().copied().unwrap_or(0),
            stem: messages.iter().rposition(is_reply).map(|last| prefixes[last]),
            whole: prefixes.last().copied().unwrap_or(0),
        };
        (outline, prefixes)
    }
}

fn mix(hash: u64, more: u64) -> u64 {
    FxBuildHasher.hash_one((hash, more))
}

fn is_reply(part: &Part) -> bool {
    part.block.kind().is_reply()
}

fn replies(parts: &[Part]) -> impl Iterator<Item = u64> {
    parts
        .iter()
        .filter(|it| is_reply(it) && !it.block.text().is_empty())
        .map(|it| it.block.content_hash())
}

fn replies_with_own(entry: &Entry) -> impl Iterator<Item = u64> {
    replies(&entry.request().messages).chain(replies(&entry.exchange.reply))
}

fn system(request: &Request) -> impl Iterator<Item = &Part> + Clone {
    [&request.system].into_iter().chain(request.split_messages().0)
}

fn opening(request: &Request) -> &[Part] {
    request.split_messages().1.split(is_reply).next().unwrap_or_default()
}

fn is_same_role(ours: &Request, theirs: &Request) -> bool {
    are_alike(system(ours), system(theirs))
}

/// Whether half of the shorter text stands in the other too, sentence by sentence and values aside.
fn are_alike<'a, P: IntoIterator<Item = &'a Part>>(ours: P, theirs: P) -> bool {
    let [ours, theirs]: [FxHashMap<u64, usize>; 2] = [ours, theirs].map(|parts| {
        let sentences =
            parts.into_iter().flat_map(|part| part.block.text().split(['\n', '.', '\u{3002}']));
        sentences.map(|sentence| (shape(sentence.trim()), sentence.len())).collect()
    });
    let shared: usize = ours.iter().filter(|it| theirs.contains_key(it.0)).map(|it| it.1).sum();
    shared * 2 >= ours.values().sum::<usize>().min(theirs.values().sum())
}
