//! Anthropic's Messages API.
//!
//! Each breakpoint looks at `lookback` blocks, its own first. `tool_choice` and the like are part of the key of
//! every message.

use lab_prompt::{Kind, Mask, Piece, Request};

use super::breakpoints::{Breakpoint, Provider};
use super::{Keyed, Sent, keyed};

pub struct Anthropic;

impl Provider for Anthropic {
    fn can_mark(_: &Piece) -> bool {
        true
    }

    fn reach(sent: &Sent, breakpoints: &[Breakpoint], lookback: usize) -> Vec<usize> {
        let context = sent.transcript.context();
        let (mut marks, mut places_left) = (breakpoints.iter().rev().peekable(), 0usize);
        let is_in_reach = |&block: &usize| {
            if marks.next_if(|mark| mark.block == block).is_some() {
                places_left = lookback;
            } else if places_left > 0 && !are_one_place(&context[block], &context[block + 1]) {
                places_left -= 1;
            }
            places_left > 0
        };
        (0..context.len()).rev().filter(is_in_reach).collect()
    }

    fn keyed(request: &Request) -> Keyed {
        let mut keyed =
            keyed(request, &["tool_choice", "parallel_tool_calls", "thinking", "effort", "images"]);
        keyed[0].1.get_or_insert_with(|| tool_choice(request).into());
        keyed
    }
}

/// The API can force one named tool or any tool, but not a group.
fn tool_choice(request: &Request) -> String {
    let mut allowed = request.allowed_tools();
    match &request.mask {
        Mask::Auto => "auto".into(),
        Mask::Reply => "none".into(),
        Mask::Specified(_) if let (Some(name), None) = (allowed.next(), allowed.next()) => {
            format!("tool: {name}")
        }
        _ => "any".into(),
    }
}

/// Parallel calls count as one block, and so do their results.
fn are_one_place(a: &Piece, b: &Piece) -> bool {
    a.block().kind() == b.block().kind() && matches!(a.block().kind(), Kind::Call | Kind::Result)
}
