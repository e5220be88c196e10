use std::borrow::Cow;
use std::rc::Rc;

use lab_prompt::{Block, Kind};
use serde_json::{Map, Value, json};

/// Something that the mock may do. Two calls are equal whatever the order of their keys.
#[derive(Clone, Debug, PartialEq)]
pub enum Action<'a> {
    Call { tool: &'a str, arguments: Cow<'a, Map<String, Value>> },
    Say(String),
}

impl<'a> Action<'a> {
    pub fn of_call(block: &'a Block) -> Option<Self> {
        let arguments = Cow::Borrowed(block.json()?["arguments"].as_object()?);
        Some(Self::Call { tool: block.tool_name()?, arguments })
    }

    pub fn tool(&self) -> Option<&'a str> {
        match self {
            Self::Call { tool, .. } => Some(tool),
            Self::Say(_) => None,
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Value> {
        match self {
            Self::Call { arguments, .. } => arguments.get(name),
            Self::Say(_) => None,
        }
    }

    /// The first argument, or the text.
    pub fn subject(&self) -> &str {
        match self {
            Self::Call { arguments, .. } => {
                arguments.values().find_map(Value::as_str).unwrap_or("")
            }
            Self::Say(text) => text,
        }
    }

    pub fn to_block(&self) -> Rc<Block> {
        match self {
            Self::Call { tool, arguments } => {
                Block::from_json(Kind::Call, json!({"name": tool, "arguments": arguments}))
            }
            Self::Say(text) => Block::new(Kind::Text, text.as_str()),
        }
    }
}
