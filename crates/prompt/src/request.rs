use std::rc::Rc;

use lab_trace::{Reported, Source};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{Block, Kind};

/// All that a model, a cache or a diagnosis gets to see.
#[derive(Clone, Debug)]
pub struct Request {
    pub system: Part,
    pub tools: Vec<Part>,
    /// Neighbours with one source make one turn: a reply, or the results of its calls in their order.
    pub messages: Vec<Part>,
    pub mask: Mask,
    /// Whether the prompt ends with the mask's prefill. A chat API takes none.
    pub is_prefilled: bool,
    /// Names the endpoint and the model that it goes to. `None` for the mock.
    pub server: Option<Rc<str>>,
    /// Asks the provider to put a breakpoint on the last block.
    pub automatic_breakpoint: Option<Lifetime>,
    /// What else a logged request set that a cache may key on, by name. Defaults are left out.
    pub parameters: Vec<(&'static str, Rc<str>)>,
}

impl Request {
    /// With no mask and no breakpoint, for the mock.
    pub fn new(system: Part, tools: Vec<Part>, messages: Vec<Part>) -> Self {
        let (mask, is_prefilled) = (Mask::Auto, true);
        Self {
            system,
            tools,
            messages,
            mask,
            is_prefilled,
            server: None,
            automatic_breakpoint: None,
            parameters: vec![],
        }
    }

    pub fn turns(&self) -> impl Iterator<Item = &[Part]> {
        self.messages.chunk_by(|a, b| a.source == b.source)
    }

    /// The system prompt, the tools and the messages.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        [&self.system].into_iter().chain(&self.tools).chain(&self.messages)
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        [&mut self.system].into_iter().chain(&mut self.tools).chain(&mut self.messages)
    }

    /// The `messages` that only carry on the system prompt, and those of the conversation.
    pub fn split_messages(&self) -> (&[Part], &[Part]) {
        self.messages
            .split_at(self.messages.iter().take_while(|it| it.block.kind() == Kind::System).count())
    }

    pub fn parameter(&self, name: &str) -> Option<&Rc<str>> {
        self.parameters.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// That of its breakpoints, if it has any.
    pub fn lifetime(&self) -> Option<Lifetime> {
        self.automatic_breakpoint.or_else(|| self.parts().find_map(|part| part.breakpoint))
    }

    /// The defined tools that the mask lets the model call.
    pub fn allowed_tools(&self) -> impl Iterator<Item = &str> {
        let names = self.tools.iter().filter_map(|tool| tool.block.tool_name());
        names.filter(|name| match &self.mask {
            Mask::Auto | Mask::Required => true,
            Mask::Specified(prefix) => name.starts_with(prefix),
            Mask::Reply => false,
        })
    }

    /// Whether the mask allows every call of this reply, or its text if it has none.
    pub fn allows_reply(&self, reply: &[Part]) -> bool {
        let mut calls = reply.iter().filter_map(|part| part.block.called()).map(Some).peekable();
        if calls.peek().is_none() { self.allows(None) } else { calls.all(self.allowance()) }
    }

    /// Whether decoding can produce a call of `tool`, or for `None` a text reply.
    pub fn allows(&self, tool: Option<&str>) -> bool {
        self.allowance()(tool)
    }

    /// [`Self::allows`], for asking many times.
    pub fn allowance(&self) -> impl Fn(Option<&str>) -> bool {
        let is_free = self.mask == Mask::Auto;
        let names: FxHashSet<_> =
            if is_free { FxHashSet::default() } else { self.allowed_tools().collect() };
        // With no constraint, even a tool that does not exist can be named.
        move |tool| is_free || tool.map_or(self.mask == Mask::Reply, |tool| names.contains(tool))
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

/// By identity, which is quick, and tells apart equal texts that were received differently.
impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.block, &other.block)
            && (self.source, self.breakpoint) == (other.source, other.breakpoint)
    }
}

/// A prefill, and a constraint on what may follow it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mask {
    Auto,
    /// Text only.
    Reply,
    /// A call of any defined tool.
    Required,
    /// A call of a defined tool whose name starts like this.
    Specified(String),
}

/// Serialised as the APIs spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lifetime {
    #[serde(rename = "5m")]
    FiveMinutes,
    #[serde(rename = "30m")]
    HalfHour,
    #[serde(rename = "1h")]
    OneHour,
    #[serde(rename = "12h")]
    TwelveHours,
}

impl Lifetime {
    pub fn seconds(self) -> u64 {
        match self {
            Self::FiveMinutes => 300,
            Self::HalfHour => 1800,
            Self::OneHour => 3600,
            Self::TwelveHours => 43_200,
        }
    }

    /// Whether it is the dearer of its provider's two.
    pub fn is_long(self) -> bool {
        matches!(self, Self::OneHour | Self::TwelveHours)
    }
}

/// A request and the reply to it.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// In seconds, on the clock of the request's server.
    pub time: u64,
    pub request: Request,
    /// One block at least.
    pub reply: Vec<Part>,
    /// The reply as the server drew it, if it was sent our token ids.
    pub output_ids: Option<Vec<u32>>,
    pub reported: Reported,
    /// A call of the reply returned an error.
    pub failed: bool,
}

impl Exchange {
    /// With nothing reported, and no failure.
    pub fn new(time: u64, request: Request, reply: Vec<Part>) -> Self {
        Self {
            time,
            request,
            reply,
            output_ids: None,
            reported: Reported::default(),
            failed: false,
        }
    }
}
