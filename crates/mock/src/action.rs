use std::borrow::Cow;
use std::rc::Rc;

use lab_prompt::{Block, Kind};
use serde_json::{Map, json};

type Text<'a> = Cow<'a, str>;

/// Something that the mock may do.
#[derive(Clone, Debug)]
pub enum Action<'a> {
    Call { tool: Text<'a>, arguments: Vec<(Text<'a>, Text<'a>)> },
    Say(Text<'a>),
}

impl<'a> Action<'a> {
    pub fn tool(&self) -> Option<&str> {
        match self {
            Self::Call { tool, .. } => Some(tool),
            Self::Say(_) => None,
        }
    }

    /// A text reply has none.
    pub fn arguments(&self) -> &[(Text<'a>, Text<'a>)] {
        match self {
            Self::Call { arguments, .. } => arguments,
            Self::Say(_) => &[],
        }
    }

    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments().iter().find(|(key, _)| *key == name).map(|(_, value)| &**value)
    }

    /// The first argument, or the text.
    pub fn subject(&self) -> &str {
        match self {
            Self::Call { arguments, .. } => arguments.first().map_or("", |(_, value)| value),
            Self::Say(text) => text,
        }
    }

    pub fn to_block(&self) -> Rc<Block> {
        let Some(tool) = self.tool() else { return Block::new(Kind::Text, self.subject()) };
        let arguments = self.arguments().iter().map(|(key, value)| (key.to_string(), json!(value)));
        Block::from_json(Kind::Call, json!({"name": tool, "arguments": Map::from_iter(arguments)}))
    }
}

impl PartialEq for Action<'_> {
    /// The order of a call's arguments does not matter.
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.arguments(), other.arguments());
        self.tool() == other.tool()
            && ours.len() == theirs.len()
            && ours.iter().all(|argument| theirs.contains(argument))
            && (self.tool().is_some() || self.subject() == other.subject())
    }
}
