use std::ops::Range;
use std::rc::Rc;

use lab_prompt::{Piece, Transcript, ids_in};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Task;

/// A radix tree over tokens, which branches only between whole blocks.
///
/// A node points to the chunks that hold its tokens, so no token is copied.
pub struct PrefixTree {
    block: usize,
    /// The root is first. An evicted node stays, unlinked and with no tokens.
    nodes: Vec<Node>,
    /// Counts insertions.
    clock: u64,
    /// In seconds. An insertion marks its path with it.
    pub time: u64,
    size: usize,
    /// The leaf of each other task.
    foreign: FxHashMap<Task, usize>,
}

#[derive(Default)]
struct Node {
    /// `None` for the root, and for the tokens of another task, which only take up room.
    pieces: Option<Rc<[Piece]>>,
    /// Where the first of them stood in its transcript.
    first_piece: usize,
    tokens: Range<usize>,
    parent: usize,
    /// By their keys. In a log, thousands of prompts can part at one node.
    children: FxHashMap<u64, usize>,
    last_used: u64,
    time: u64,
}

/// A node on the path of a prompt.
pub struct Match {
    /// Where the two part, or the node ends.
    pub end: usize,
    pub is_whole: bool,
    pub time: u64,
}

/// How much of the least recently used leaf one eviction takes.
#[derive(Clone, Copy)]
pub enum Eviction {
    WholeLeaf,
    LastBlocks,
}

impl PrefixTree {
    pub fn new(block: usize) -> Self {
        Self {
            block,
            nodes: vec![Node::default()],
            clock: 0,
            time: 0,
            size: 0,
            foreign: FxHashMap::default(),
        }
    }

    /// Stores the whole blocks among the first `length` tokens, marks their path as just used, and
    /// returns how many of them were there already.
    pub fn insert(&mut self, transcript: &Transcript, length: usize) -> usize {
        self.clock += 1;
        let length = length / self.block * self.block;
        let mut node = 0;
        while let Some((child, end)) = self.matching_child(node, transcript, length) {
            node = if end < self.nodes[child].tokens.end { self.split(child, end) } else { child };
            (self.nodes[node].last_used, self.nodes[node].time) = (self.clock, self.time);
        }
        let held = self.nodes[node].tokens.end;
        if held < length {
            self.size += length - held;
            self.attach(Node {
                pieces: Some(transcript.pieces_in(held..length).into()),
                first_piece: transcript.index_at(held),
                tokens: held..length,
                parent: node,
                children: FxHashMap::default(),
                last_used: self.clock,
                time: self.time,
            });
        }
        held
    }

    /// The nodes that the first `length` tokens run through, from the root.
    pub fn matches(&self, transcript: &Transcript, length: usize) -> impl Iterator<Item = Match> {
        let is_whole = move |&(node, end): &(usize, usize)| end == self.nodes[node].tokens.end;
        let next = move |last: &(usize, usize)| {
            self.matching_child(last.0, transcript, length).filter(|_| is_whole(last))
        };
        let path = std::iter::successors(Some((0, 0)), next).skip(1);
        path.map(move |found| Match {
            end: found.1,
            is_whole: is_whole(&found),
            time: self.nodes[found.0].time,
        })
    }

    /// Makes another task's leaf `length` tokens long, and marks it as just used.
    pub fn insert_foreign(&mut self, task: Task, length: usize) {
        self.clock += 1;
        let held = self.foreign.get(&task).copied().filter(|&it| !self.nodes[it].tokens.is_empty());
        let leaf = held.unwrap_or_else(|| self.attach(Node::default()));
        self.foreign.insert(task, leaf);
        let Node { tokens, last_used, .. } = &mut self.nodes[leaf];
        let end = tokens.end.max(length / self.block * self.block);
        self.size += end - tokens.end;
        (tokens.end, *last_used) = (end, self.clock);
    }

    /// Evicts until at most `limit` tokens are left, but never from the path just inserted.
    pub fn evict_down_to(&mut self, limit: usize, eviction: Eviction) {
        while self.size > limit
            && let Some(leaf) = self.oldest_leaf()
        {
            let key = self.key(leaf);
            let Node { pieces, tokens, parent, .. } = &mut self.nodes[leaf];
            let freed = match eviction {
                Eviction::WholeLeaf => tokens.len(),
                Eviction::LastBlocks => {
                    (self.size - limit).next_multiple_of(self.block).min(tokens.len())
                }
            };
            tokens.end -= freed;
            self.size -= freed;
            if tokens.start == tokens.end {
                *pieces = None;
                let parent = *parent;
                self.nodes[parent].children.remove(&key);
            }
        }
    }

    fn oldest_leaf(&self) -> Option<usize> {
        let is_evictable = |node: &Node| {
            node.children.is_empty() && !node.tokens.is_empty() && node.last_used < self.clock
        };
        let leaves = self.nodes.iter().enumerate().filter(|(_, node)| is_evictable(node));
        leaves.min_by_key(|(_, node)| node.last_used).map(|(index, _)| index)
    }

    /// The child whose first block continues `transcript`, and where the match ends.
    fn matching_child(
        &self,
        node: usize,
        transcript: &Transcript,
        length: usize,
    ) -> Option<(usize, usize)> {
        let Node { children, tokens, .. } = &self.nodes[node];
        let child = *match children.len() {
            ..=1 => children.values().next()?,
            _ => children.get(&self.key_at(transcript.pieces(), tokens.end))?,
        };
        let Node { pieces, first_piece, tokens, .. } = &self.nodes[child];
        let (pieces, range) = (pieces.as_deref()?, tokens.start..tokens.end.min(length));
        // A request that only appends has the very same pieces in the same places.
        let is_same =
            transcript.pieces().get(*first_piece..).is_some_and(|ours| ours.starts_with(pieces));
        let end = if is_same { range.end } else { transcript.first_difference(pieces, range) };
        let end = end / self.block * self.block;
        (end > tokens.start).then_some((child, end))
    }

    /// Puts a new node above `node` for its tokens before `position`.
    fn split(&mut self, node: usize, position: usize) -> usize {
        let lower = &self.nodes[node];
        let (pieces, tokens) = (lower.pieces.clone(), lower.tokens.start..position);
        let upper = Node { pieces, tokens, children: FxHashMap::default(), ..*lower };
        // It has the same first block, and so takes the node's place.
        let upper = self.attach(upper);
        (self.nodes[node].tokens.start, self.nodes[node].parent) = (position, upper);
        self.link(node);
        upper
    }

    fn attach(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.link(self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    fn link(&mut self, node: usize) {
        let (key, parent) = (self.key(node), self.nodes[node].parent);
        self.nodes[parent].children.insert(key, node);
    }

    /// A hash of its first block, which no sibling shares. Another task's node has only its index.
    fn key(&self, node: usize) -> u64 {
        let Node { pieces, tokens, .. } = &self.nodes[node];
        pieces.as_ref().map_or(node as u64, |pieces| self.key_at(pieces, tokens.start))
    }

    fn key_at(&self, pieces: &[Piece], position: usize) -> u64 {
        xxh3_64(&Vec::from_iter(
            ids_in(pieces, position..position + self.block).flat_map(u32::to_le_bytes),
        ))
    }
}
