use std::cell::OnceCell;
use std::io::{self, Write};
use std::rc::Rc;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    System,
    /// A tool's definition, as JSON.
    Tool,
    User,
    /// The model's prose.
    Text,
    /// The model's tool call, as JSON.
    Call,
    Result,
}

/// An immutable piece of content, shared by all the requests that carry it.
#[derive(Debug)]
pub struct Block {
    kind: Kind,
    text: Box<str>,
    hash: u64,
    json: OnceCell<Option<Value>>,
    content_hash: OnceCell<u64>,
}

impl Block {
    pub fn new(kind: Kind, text: impl Into<Box<str>>) -> Rc<Self> {
        let text = text.into();
        let hash = xxh3_64_with_seed(text.as_bytes(), kind as u64);
        Rc::new(Self { kind, text, hash, json: OnceCell::new(), content_hash: OnceCell::new() })
    }

    /// Writes `json` as chat templates do: on one line, spaced, and in the order of its keys.
    pub fn from_json(kind: Kind, json: Value) -> Rc<Self> {
        let mut bytes = Vec::new();
        json.serialize(&mut Serializer::with_formatter(&mut bytes, Spaced)).expect("JSON is valid");
        let block = Self::new(kind, String::from_utf8(bytes).expect("JSON is UTF-8"));
        block.json.get_or_init(|| Some(json));
        block
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Equal for blocks of the same kind and text.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// Like [`Self::hash`], but blind to the order of JSON keys.
    pub fn content_hash(&self) -> u64 {
        *self.content_hash.get_or_init(|| {
            self.json().cloned().map_or(self.hash, |mut json| {
                json.sort_all_objects();
                xxh3_64_with_seed(json.to_string().as_bytes(), self.kind as u64)
            })
        })
    }

    /// `None` if the text is not JSON, which an edit can bring about even for a call.
    pub fn json(&self) -> Option<&Value> {
        self.json.get_or_init(|| serde_json::from_str(&self.text).ok()).as_ref()
    }

    /// The tool that this block defines or calls.
    pub fn tool_name(&self) -> Option<&str> {
        match self.kind {
            Kind::Tool => self.json()?["function"]["name"].as_str(),
            Kind::Call => self.json()?["name"].as_str(),
            _ => None,
        }
    }
}

/// Python's default separators, which chat templates inherit.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
