use std::rc::Rc;

use lab_prompt::{Block, Kind, Received, call_text};
use lab_trace::{Reported, Tokens};
use serde_json::Value;

use crate::completion::Drawn;

/// A whole answer, from any API.
#[derive(Debug, Default)]
pub struct Reply {
    /// From `/completion` there are none, only `drawn`.
    pub blocks: Vec<Rc<Block>>,
    pub drawn: Vec<Drawn>,
    pub reported: Reported,
    pub stop: Stop,
    /// The provider left out earlier thinking, because what stood before it had changed.
    pub dropped_thinking: bool,
}

/// Why the model stopped writing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stop {
    #[default]
    Ended,
    OutOfTokens,
    Declined,
}

/// Makes blocks that remember how one server sent them.
pub struct Origin<'a>(pub &'a str);

impl Origin<'_> {
    /// `None` for blank prose, which some servers send and others refuse to take back.
    pub fn prose(&self, text: &str, item: &Value) -> Option<Rc<Block>> {
        (!text.trim().is_empty()).then(|| self.block(Kind::Text, text, item))
    }

    pub fn thinking(&self, text: &str, item: &Value) -> Rc<Block> {
        self.block(Kind::Thinking, text, item)
    }

    pub fn call(&self, name: &Value, arguments: &str, item: &Value) -> Rc<Block> {
        let text = call_text(self::text(name), if arguments.is_empty() { "{}" } else { arguments });
        let block = self.block(Kind::Call, &text, item);
        // A malformed call is not sent back as it came.
        if block.call().is_some() { block } else { Block::new(Kind::Call, text) }
    }

    fn block(&self, kind: Kind, text: &str, item: &Value) -> Rc<Block> {
        Block::with_origin(kind, text, Some(Received { server: self.0.into(), item: item.clone() }))
    }
}

/// Empty if the value is no string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty if the value is no array.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A log that has been through a table or a database may spell 7 as `7.0` or `"7"`.
pub fn whole(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

pub fn count(value: &Value) -> Option<Tokens> {
    whole(value).map(Tokens).filter(|&count| count <= Reported::MOST_TOKENS)
}

/// Sets a member, if `value` is given and `object` is one.
pub fn put(object: &mut Value, key: &str, value: Option<impl Into<Value>>) {
    if let (Some(object), Some(value)) = (object.as_object_mut(), value) {
        object.insert(key.into(), value.into());
    }
}
