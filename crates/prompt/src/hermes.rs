//! The Hermes tool format in ChatML, byte for byte as Qwen2.5's chat template writes it.
//!
//! The template's own text is shared out among the blocks as [`Frame`]s. Every cut between two
//! frames lies at a special token, or after a lone newline between two visible characters. No token
//! spans such a place, so blocks can be tokenised one by one.

use std::rc::Rc;

use serde_json::Value;

use crate::{Block, Kind, Mask, Part, Request, json};

const CALL_START: &str = "<tool_call>";
const CALL_END: &str = "</tool_call>";

/// ChatML's special tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    TurnStart,
    TurnEnd,
}

impl Marker {
    pub const ALL: [Self; 2] = [Self::TurnStart, Self::TurnEnd];

    pub fn text(self) -> &'static str {
        match self {
            Self::TurnStart => "<|im_start|>",
            Self::TurnEnd => "<|im_end|>",
        }
    }
}

/// The format's two fixed passages, from the Qwen2.5 template (Apache-2.0).
macro_rules! tools_head {
    () => {
        "# Tools\n\nYou may call one or more functions to assist with the user query.\n\n\
         You are provided with function signatures within <tools></tools> XML tags:\n<tools>"
    };
}
const TOOLS_FOOT: &str = "\n</tools>\n\nFor each function call, return a json object with function \
    name and arguments within <tool_call></tool_call> XML tags:\n<tool_call>\n\
    {\"name\": <function-name>, \"arguments\": <args-json-object>}\n</tool_call>";

/// The order in which a server reads the blocks of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// System prompt, tools, messages.
    Hermes,
    /// Tools, system prompt, messages: Anthropic's order, in Hermes text for want of theirs.
    ToolsFirst,
}

/// Where a block stands, which with its kind decides the template's text around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Whether [`Marker::TurnStart`] and the line that names the role stand before it.
    pub opens: bool,
    /// Whether [`Marker::TurnEnd`] stands before the newline that ends every frame.
    pub closes: bool,
    /// A system prompt whose turn goes on with the tools.
    introduces_tools: bool,
}

pub const ASSISTANT: &str = "assistant\n";
const CALL_LEAD: &str = "<tool_call>\n";

impl Frame {
    /// For one of the `count` blocks of a turn.
    pub fn within_turn(index: usize, count: usize) -> Self {
        Self { opens: index == 0, closes: index + 1 == count, introduces_tools: false }
    }

    /// The text before and after a block, without the markers and the last newline.
    pub fn around(self, kind: Kind) -> (String, &'static str) {
        let (role, lead, tail) = match kind {
            Kind::System if self.introduces_tools => {
                ("system\n", "", concat!("\n\n", tools_head!()))
            }
            Kind::System => ("system\n", "", ""),
            Kind::Tool => (
                concat!("system\n", tools_head!(), "\n"),
                "",
                if self.closes { TOOLS_FOOT } else { "" },
            ),
            Kind::User => ("user\n", "", ""),
            Kind::Thinking => (ASSISTANT, "<think>\n", "\n</think>\n"),
            Kind::Text => (ASSISTANT, "", ""),
            Kind::Call => (ASSISTANT, CALL_LEAD, "\n</tool_call>"),
            Kind::Result => ("user\n", "<tool_response>\n", "\n</tool_response>"),
        };
        ([if self.opens { role } else { "" }, lead].concat(), tail)
    }
}

/// The request's blocks in reading order, each with its frame.
pub fn frames(request: &Request, layout: Layout) -> impl Iterator<Item = (&Part, Frame)> {
    let tools_first = layout == Layout::ToolsFirst;
    let introduces_tools = !tools_first && !request.tools.is_empty();
    let system =
        (&request.system, Frame { opens: true, closes: !introduces_tools, introduces_tools });
    let tools = turn_frames(&request.tools)
        .map(move |(tool, frame)| (tool, Frame { opens: frame.opens && tools_first, ..frame }));
    let (before, after) = if tools_first { (None, Some(system)) } else { (Some(system), None) };
    before.into_iter().chain(tools).chain(after).chain(request.turns().flat_map(turn_frames))
}

pub fn turn_frames(turn: &[Part]) -> impl Iterator<Item = (&Part, Frame)> {
    turn.iter().enumerate().map(|(index, part)| (part, Frame::within_turn(index, turn.len())))
}

/// The start of the reply that the harness writes for the model, after [`ASSISTANT`].
pub fn prefill(mask: &Mask) -> String {
    match mask {
        Mask::Auto | Mask::Reply => String::new(),
        Mask::Required => CALL_LEAD.into(),
        Mask::Specified(prefix) => call_opening(prefix),
    }
}

/// A call as far as the end of `name`.
pub fn call_opening(name: &str) -> String {
    format!("{CALL_LEAD}{{\"name\": \"{name}")
}

/// The text of a call's block. `arguments` is kept as it is, even if it is no JSON.
pub fn call_text(name: &str, arguments: &str) -> String {
    let spaced = |value: Value| json::write(&value, &mut |_| {});
    let arguments = arguments.parse().map_or_else(|_| arguments.into(), spaced);
    format!("{{\"name\": {}, \"arguments\": {arguments}}}", Value::from(name))
}

/// Cuts what a model wrote into prose and calls. A call that breaks off is still a call.
pub fn parse_reply(mut text: &str) -> Vec<Rc<Block>> {
    let mut blocks = vec![];
    loop {
        let (prose, rest) = text.split_once(CALL_START).map_or((text, None), |(a, b)| (a, Some(b)));
        blocks.extend((!prose.trim().is_empty()).then(|| Block::new(Kind::Text, prose.trim())));
        let Some(rest) = rest else { return blocks };
        // An argument may itself hold the closing tag.
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let json_end = values.next().and_then(Result::ok).map_or(0, |_| values.byte_offset());
        let end = rest[json_end..].find(CALL_END).map_or(rest.len(), |end| json_end + end);
        blocks.push(Block::new(Kind::Call, rest[..end].trim()));
        text = rest.get(end + CALL_END.len()..).unwrap_or_default();
    }
}
