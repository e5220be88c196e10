//! Holds each distinct item and block of a log once.

use std::rc::Rc;

use lab_prompt::{Block, Part};
use lab_trace::{Path, Root, Source};
use lab_wire::logged::{Leaf, leaves};
use rustc_hash::FxHashMap;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::envelope::Node;

#[derive(Default)]
pub struct Pool {
    /// By the hash of their bytes in the log.
    items: FxHashMap<u64, Box<[Leaf]>>,
    blocks: FxHashMap<u64, Rc<Block>>,
    pub has_opaque: bool,
}

/// The blocks of a request's lists.
#[derive(Default)]
pub struct Parts {
    pub parts: Vec<Part>,
    pub has_image: bool,
}

impl Pool {
    /// Fails on an item that is nested too deeply, or that has half a character in it.
    pub fn read(&mut self, root: Root, node: &Node, into: &mut Parts) -> serde_json::Result<()> {
        match node {
            Node::Items(items) => (0..).zip(items).try_for_each(|(index, raw)| {
                self.item(root, Some(index), raw.get(), into, |raw| {
                    raw.parse().or_else(|_| mend(raw).parse())
                })
            }),
            Node::Text(text) => self.item(root, None, text, into, |text| Ok(text.into())),
            _ => Ok(()),
        }
    }

    pub fn share(&mut self, block: Rc<Block>) -> Rc<Block> {
        self.blocks.entry(block.hash()).or_insert(block).clone()
    }

    fn item(
        &mut self,
        root: Root,
        item: Option<u32>,
        bytes: &str,
        into: &mut Parts,
        parse: fn(&str) -> serde_json::Result<Value>,
    ) -> serde_json::Result<()> {
        let key = xxh3_64_with_seed(bytes.as_bytes(), root as u64 * 2 + u64::from(item.is_some()));
        if !self.items.contains_key(&key) {
            let shared = |leaf: Leaf| Leaf { block: self.share(leaf.block), ..leaf };
            let leaves: Box<[Leaf]> =
                leaves(&parse(bytes)?, root).into_iter().map(shared).collect();
            self.has_opaque |= leaves.iter().any(|leaf| leaf.is_opaque);
            self.items.insert(key, leaves);
        }
        for &Leaf { ref block, tail, breakpoint, has_image, .. } in &self.items[&key] {
            into.parts.push(Part {
                block: block.clone(),
                source: Source::Logged(Path { root, item, tail }),
                breakpoint,
            });
            into.has_image |= has_image;
        }
        Ok(())
    }
}

/// JavaScript cuts a string between the halves of an emoji, and writes the half as an escape that is no
/// character. This spells all such escapes out as text.
fn mend(raw: &str) -> String {
    raw.replace("\\\\", "\\u005c").replace("\\ud", "\\\\ud").replace("\\uD", "\\\\uD")
}
