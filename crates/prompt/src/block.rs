use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use lab_trace::Content;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::json::{self, Member};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// The model's reasoning, as far as the provider shows it.
    Thinking,
}

impl Kind {
    /// Whether the model wrote it.
    pub fn is_reply(self) -> bool {
        matches!(self, Self::Text | Self::Call | Self::Thinking)
    }

    pub fn content(self) -> Content {
        match self {
            Self::System => Content::System,
            Self::Tool => Content::Tools,
            Self::User => Content::User,
            Self::Text | Self::Call | Self::Thinking => Content::Replies,
            Self::Result => Content::Results,
        }
    }
}

/// A block as an API sent it, with the ids and signatures that it wants back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Received {
    /// As in [`crate::Request::server`]. No other server gets `item`.
    pub server: String,
    pub item: Value,
}

/// An immutable piece of content, shared by all the requests that carry it.
#[derive(Debug)]
pub struct Block {
    kind: Kind,
    text: Box<str>,
    hash: u64,
    received: Option<Box<Received>>,
    json: OnceCell<Option<Value>>,
    content_hash: OnceCell<u64>,
    shape: OnceCell<u64>,
    tool_name: OnceCell<Option<Rc<str>>>,
}

impl Block {
    pub fn new(kind: Kind, text: impl Into<Box<str>>) -> Rc<Self> {
        Self::with_origin(kind, text, None)
    }

    /// Any change of text makes a new block, so `received` never outlives the text that it matches.
    pub fn with_origin(
        kind: Kind,
        text: impl Into<Box<str>>,
        received: Option<Received>,
    ) -> Rc<Self> {
        let (text, received) = (text.into(), received.map(Box::new));
        let hash = xxh3_64_with_seed(text.as_bytes(), kind as u64);
        let (json, content_hash, shape, tool_name) = Default::default();
        Rc::new(Self { kind, text, hash, received, json, content_hash, shape, tool_name })
    }

    /// Writes `json` as chat templates do: on one line, spaced, and in the order of its keys.
    pub fn from_json(kind: Kind, json: Value) -> Rc<Self> {
        let block = Self::new(kind, json::write(&json, &mut |_| {}));
        block.json.get_or_init(|| Some(json));
        block
    }

    /// The same JSON with the members of each object put in `order`. `None` if this is not JSON.
    pub fn reordered(&self, mut order: impl FnMut(&mut [Member])) -> Option<Rc<Self>> {
        let block = Self::new(self.kind, json::write(self.json()?, &mut order));
        // Neither depends on the order, and both would mean parsing the new text.
        block.content_hash.get_or_init(|| self.content_hash());
        block.tool_name.get_or_init(|| self.shared_tool_name().clone());
        Some(block)
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn received(&self) -> Option<&Received> {
        self.received.as_deref()
    }

    /// Equal for blocks of the same kind and text.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// Like [`Self::hash`], but blind to the order of JSON keys.
    pub fn content_hash(&self) -> u64 {
        *self.content_hash.get_or_init(|| {
            // The parsed form of a long result is not worth keeping for this.
            let parsed = || {
                self.text.trim_start().starts_with(['{', '[']).then(|| self.text.parse().ok())?
            };
            let json = self
                .json
                .get()
                .map_or_else(|| parsed().map(Cow::Owned), |it| it.as_ref().map(Cow::Borrowed));
            json.map_or(self.hash, |json| {
                xxh3_64_with_seed(
                    json::write(&json, &mut json::by_key).as_bytes(),
                    self.kind as u64,
                )
            })
        })
    }

    /// Like [`Self::hash`], but blind to times, counts and ids.
    pub fn shape(&self) -> u64 {
        *self.shape.get_or_init(|| crate::shape(&self.text))
    }

    /// `None` if the text is not JSON, which an edit can bring about even for a call.
    pub fn json(&self) -> Option<&Value> {
        self.json.get_or_init(|| serde_json::from_str(&self.text).ok()).as_ref()
    }

    /// The tool that this block defines or calls.
    pub fn tool_name(&self) -> Option<&str> {
        self.shared_tool_name().as_deref()
    }

    /// The name and the arguments, if this is a call that a harness can run and an API can carry.
    pub fn call(&self) -> Option<(&str, &Value)> {
        let name = self.tool_name().filter(|name| is_portable(name))?;
        Some((name, self.json()?.get("arguments").filter(|it| it.is_object())?))
    }

    /// The tool that this block calls, even if the call breaks off after the name.
    pub fn called(&self) -> Option<&str> {
        let opening = || Some(self.text.strip_prefix("{\"name\": \"")?.split_once('"')?.0);
        (self.kind == Kind::Call).then(|| self.tool_name().or_else(opening).unwrap_or("?"))
    }

    fn shared_tool_name(&self) -> &Option<Rc<str>> {
        self.tool_name.get_or_init(|| match self.kind {
            Kind::Tool => self.json()?["function"]["name"].as_str().map(Rc::from),
            Kind::Call => self.json()?["name"].as_str().map(Rc::from),
            _ => None,
        })
    }
}

/// Whether every provider takes this as a tool's name.
fn is_portable(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
