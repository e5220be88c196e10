//! The Hermes tool format in ChatML, byte for byte as Qwen2.5's chat template writes it.
//!
//! The template's own text is shared out among the blocks as [`Frame`]s. Every cut between two
//! frames lies at a special token, or after a lone newline between two visible characters. No token
//! spans such a place, so blocks can be tokenised one by one.

use crate::{Kind, Mask, Part, Request};

pub const TURN_START: &str = "<|im_start|>";
pub const TURN_END: &str = "<|im_end|>";

/// The format's two fixed passages, from the Qwen2.5 template (Apache-2.0).
macro_rules! tools_head {
    () => {
        "# Tools\n\nYou may call one or more functions to assist with the user query.\n\n\
         You are provided with function signatures within <tools></tools> XML tags:\n<tools>\n"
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

/// The template's text around one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// [`TURN_START`] comes first.
    pub opens: bool,
    pub lead: &'static str,
    pub tail: &'static str,
    /// [`TURN_END`] and a newline come last.
    pub closes: bool,
}

impl Frame {
    /// For a block that is a whole turn.
    pub fn turn(kind: Kind) -> Self {
        let (lead, tail) = match kind {
            Kind::System | Kind::Tool => ("system\n", ""),
            Kind::User => ("user\n", ""),
            Kind::Text => ("assistant\n", ""),
            Kind::Call => ("assistant\n<tool_call>\n", "\n</tool_call>"),
            Kind::Result => ("user\n<tool_response>\n", "\n</tool_response>"),
        };
        Self { opens: true, lead, tail, closes: true }
    }
}

/// The request's blocks in reading order, each with its frame.
pub fn frames(request: &Request, layout: Layout) -> impl Iterator<Item = (&Part, Frame)> {
    let tools_first = layout == Layout::ToolsFirst;
    let mut system_frame = Frame::turn(Kind::System);
    if !tools_first && !request.tools.is_empty() {
        system_frame =
            Frame { tail: concat!("\n\n", tools_head!()), closes: false, ..system_frame };
    }
    let system = (&request.system, system_frame);

    let tools = request.tools.iter().enumerate().map(move |(index, tool)| {
        let (opens, closes) = (tools_first && index == 0, index + 1 == request.tools.len());
        let lead = if opens { concat!("system\n", tools_head!()) } else { "" };
        (tool, Frame { opens, lead, tail: if closes { TOOLS_FOOT } else { "\n" }, closes })
    });
    let messages = request.messages.iter().map(|part| (part, Frame::turn(part.block.kind())));

    let (before, after) = if tools_first { (None, Some(system)) } else { (Some(system), None) };
    before.into_iter().chain(tools).chain(after).chain(messages)
}

/// The start of the reply's turn that the harness writes for the model, after [`TURN_START`].
pub fn prefill(mask: &Mask) -> String {
    match mask {
        Mask::Auto | Mask::Reply => Frame::turn(Kind::Text).lead.into(),
        Mask::Required => Frame::turn(Kind::Call).lead.into(),
        Mask::Specified(prefix) => call_opening(prefix),
    }
}

/// A call's turn as far as the end of `name`.
pub fn call_opening(name: &str) -> String {
    format!("{}{{\"name\": \"{name}", Frame::turn(Kind::Call).lead)
}
