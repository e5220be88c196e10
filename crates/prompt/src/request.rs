use std::rc::Rc;

use lab_trace::Source;

use crate::{Block, Kind};

/// All that a model, a cache or a diagnosis gets to see.
#[derive(Clone, Debug)]
pub struct Request {
    pub system: Part,
    pub tools: Vec<Part>,
    /// Each is a turn of its own.
    pub messages: Vec<Part>,
    pub mask: Mask,
    /// Asks the provider to put a breakpoint on the last block.
    pub automatic_breakpoint: Option<Lifetime>,
}

impl Request {
    /// The defined tools that the mask lets the model call.
    pub fn allowed_tools(&self) -> impl Iterator<Item = &str> {
        let names = self.tools.iter().filter_map(|tool| tool.block.tool_name());
        names.filter(|name| match &self.mask {
            Mask::Auto | Mask::Required => true,
            Mask::Specified(prefix) => name.starts_with(prefix),
            Mask::Reply => false,
        })
    }

    /// Whether decoding can produce a call of `tool`, or for `None` a text reply.
    pub fn allows(&self, tool: Option<&str>) -> bool {
        match (tool, &self.mask) {
            // With no constraint, even a tool that does not exist can be named.
            (_, Mask::Auto) => true,
            (None, mask) => *mask == Mask::Reply,
            (Some(tool), _) => self.allowed_tools().any(|name| name == tool),
        }
    }
}

/// A block in its place in a request.
#[derive(Clone, Debug)]
pub struct Part {
    pub block: Rc<Block>,
    pub source: Source,
    /// Asks for a cache entry that ends with this block.
    pub breakpoint: Option<Lifetime>,
}

impl Part {
    pub fn new(source: Source, block: Rc<Block>) -> Self {
        Self { block, source, breakpoint: None }
    }

    pub fn text(source: Source, kind: Kind, text: &str) -> Self {
        Self::new(source, Block::new(kind, text))
    }
}

/// A prefill, and a constraint on what may follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mask {
    Auto,
    /// Text only.
    Reply,
    /// A call of any defined tool.
    Required,
    /// A call of a defined tool whose name starts like this.
    Specified(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    FiveMinutes,
    OneHour,
}

impl Lifetime {
    pub fn seconds(self) -> u64 {
        match self {
            Self::FiveMinutes => 300,
            Self::OneHour => 3600,
        }
    }
}

/// A request and the reply to it.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// Seconds since the first request.
    pub time: u64,
    pub request: Request,
    pub reply: Part,
    /// The reply was a call, and it returned an error.
    pub failed: bool,
}
