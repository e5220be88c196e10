//! JSON as chat templates write it, which is Python's way: one line, with a space after each comma
//! and colon.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::ser::Formatter;

pub type Member<'a> = (&'a String, &'a Value);
type Order<'a> = &'a mut dyn FnMut(&mut [Member]);

/// `order` may rearrange the members of each object.
pub fn write(value: &Value, order: Order) -> String {
    let mut bytes = Vec::with_capacity(512);
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, Spaced);
    Ordered { value, order: &RefCell::new(order) }.serialize(&mut serializer).expect("valid JSON");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

struct Ordered<'a, 'o> {
    value: &'a Value,
    order: &'a RefCell<Order<'o>>,
}

impl Serialize for Ordered<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Self { value, order: self.order };
        match self.value {
            Value::Object(object) => {
                let mut members: Vec<Member> = object.iter().collect();
                self.order.borrow_mut()(&mut members);
                serializer.collect_map(members.into_iter().map(|(key, value)| (key, inner(value))))
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(inner)),
            plain => plain.serialize(serializer),
        }
    }
}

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

/// The text with the keys of all JSON in it sorted: whole or amid prose, and inside its strings too.
pub fn sort_keys(text: &str) -> String {
    let (mut sorted, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let (written, length) = match values.next() {
            Some(Ok(value)) => (write(&sort_within(value), &mut by_key), values.byte_offset()),
            _ => ("{".into(), 1),
        };
        sorted.extend([&rest[..start], &written]);
        rest = &rest[start + length..];
    }
    sorted + rest
}

pub fn by_key(members: &mut [Member]) {
    members.sort_by_key(|(key, _)| *key);
}

fn sort_within(value: Value) -> Value {
    match value {
        Value::String(text) => sort_keys(&text).into(),
        Value::Array(items) => items.into_iter().map(sort_within).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, it)| (key, sort_within(it))).collect()
        }
        plain => plain,
    }
}
