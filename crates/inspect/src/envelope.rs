//! One record of a log, read in a single pass that leaves its messages unparsed.
//!
//! Nearly all of a log repeats earlier lines, so an item is only parsed when its bytes are new.

use std::borrow::Cow;
use std::fmt::{self, Formatter};

use lab_trace::Root;
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// The keys under which recorders put a request, or more of it.
const WRAPPERS: [&str; 6] = ["request", "body", "kwargs", "postData", "request_body", "params"];
const LISTS: [(&str, Root); 6] = [
    ("tools", Root::Tools),
    ("functions", Root::Tools),
    ("system", Root::System),
    ("instructions", Root::Instructions),
    ("messages", Root::Messages),
    ("input", Root::Input),
];

/// The members of a record and of its wrappers, as if all stood side by side. The outer ones come first.
#[derive(Default)]
pub struct Envelope<'a> {
    pub lists: Vec<(Root, Node<'a>)>,
    /// A request's body that is stored as a string.
    pub quoted: Option<Cow<'a, str>>,
    fields: Vec<(Cow<'a, str>, &'a RawValue)>,
}

pub enum Node<'a> {
    Object(Envelope<'a>),
    Items(Vec<&'a RawValue>),
    Text(Cow<'a, str>),
    Other,
}

impl<'a> Envelope<'a> {
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().filter(|it| it.0 == key).map(|it| it.1.get()).find(|raw| *raw != "null")
    }

    /// Even if it is null.
    pub fn has(&self, key: &str) -> bool {
        self.fields.iter().any(|it| it.0 == key)
    }

    /// Null if it is missing.
    pub fn get(&self, key: &str) -> Value {
        self.raw(key).and_then(|raw| raw.parse().ok()).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn list(&self, root: Root) -> Option<&Node<'a>> {
        self.lists
            .iter()
            .find(|it| it.0 == root && matches!(it.1, Node::Items(_) | Node::Text(_)))
            .map(|it| &it.1)
    }

    /// With the members of a body that was stored as a string.
    pub fn around<'b>(&self, body: Envelope<'b>) -> Envelope<'b>
    where
        'a: 'b,
    {
        Envelope { fields: self.fields.iter().cloned().chain(body.fields).collect(), ..body }
    }
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Nodes)
    }
}

struct Nodes;

impl<'de> Visitor<'de> for Nodes {
    type Value = Node<'de>;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Node<'de>, M::Error> {
        let (mut envelope, mut inner) = (Envelope::default(), vec![]);
        while let Some(Node::Text(key)) = map.next_key()? {
            if let Some(&(_, root)) = LISTS.iter().find(|it| it.0 == key) {
                envelope.lists.push((root, map.next_value()?));
            } else if WRAPPERS.contains(&&*key) {
                match map.next_value()? {
                    Node::Object(wrapped) => inner.push(wrapped),
                    Node::Text(body) => envelope.quoted = Some(body),
                    _ => {}
                }
            } else if key == "text" {
                // A HAR file's body, or else the Responses API's options.
                let raw: &RawValue = map.next_value()?;
                match serde_json::from_str(raw.get()) {
                    Ok(Node::Text(body)) => envelope.quoted = Some(body),
                    _ => envelope.fields.push((key, raw)),
                }
            } else if key == "headers" || key == "cookies" {
                map.next_value::<IgnoredAny>()?;
            } else {
                envelope.fields.push((key, map.next_value()?));
            }
        }
        for wrapped in inner {
            envelope.lists.extend(wrapped.lists);
            envelope.fields.extend(wrapped.fields);
            envelope.quoted = envelope.quoted.or(wrapped.quoted);
        }
        Ok(Node::Object(envelope))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Node<'de>, S::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::Items)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Node<'de>, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Node<'de>, E> {
        Ok(Node::Text(text.to_owned().into()))
    }

    fn visit_unit<E: Error>(self) -> Result<Node<'de>, E> {
        Ok(Node::Other)
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Node<'de>, E> {
        Ok(Node::Other)
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Node<'de>, E> {
        Ok(Node::Other)
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<Node<'de>, E> {
        Ok(Node::Other)
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Node<'de>, E> {
        Ok(Node::Other)
    }
}
