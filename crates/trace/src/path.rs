use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

/// Where a block stands in the JSON of a logged request, as in `messages[2].content[0].text`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Path {
    pub root: Root,
    /// `None` if the root is a string, not a list.
    pub item: Option<u32>,
    pub tail: Tail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Root {
    Tools,
    System,
    Instructions,
    Messages,
    Input,
    Response,
    /// A plain text.
    Prompt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Tail {
    Whole,
    Text,
    Content,
    Part(u16),
    PartText(u16),
    PartInput(u16),
    PartContent(u16),
    Call(u16),
    Arguments,
    Output,
    Reasoning,
}

impl Root {
    pub fn key(self) -> &'static str {
        ["tools", "system", "instructions", "messages", "input", "response", "prompt"]
            [self as usize]
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.root.key())?;
        self.item.map_or(Ok(()), |item| write!(f, "[{item}]"))?;
        match self.tail {
            Tail::Whole => Ok(()),
            Tail::Text => f.write_str(".text"),
            Tail::Content => f.write_str(".content"),
            Tail::Part(part) => write!(f, ".content[{part}]"),
            Tail::PartText(part) => write!(f, ".content[{part}].text"),
            Tail::PartInput(part) => write!(f, ".content[{part}].input"),
            Tail::PartContent(part) => write!(f, ".content[{part}].content"),
            Tail::Call(call) => write!(f, ".tool_calls[{call}].function.arguments"),
            Tail::Arguments => f.write_str(".arguments"),
            Tail::Output => f.write_str(".output"),
            Tail::Reasoning => f.write_str(".reasoning_content"),
        }
    }
}
