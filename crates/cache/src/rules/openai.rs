//! OpenAI from GPT-5.6 on.
//!
//! A request looks at its own explicit breakpoints. In implicit mode, which marks the last message
//! from the user or a tool, it also looks at `lookback` earlier ones and at the end of the system
//! prompt. `tool_choice` is no part of a key.

use lab_prompt::{Kind, Piece, Request};
use lab_trace::Source;

use super::breakpoints::{Breakpoint, Provider};
use super::{Keyed, Sent};

pub struct OpenAi;

impl Provider for OpenAi {
    fn can_mark(piece: &Piece) -> bool {
        matches!(piece.block().kind(), Kind::User | Kind::Result)
    }

    fn reach(sent: &Sent, breakpoints: &[Breakpoint], lookback: usize) -> Vec<usize> {
        let mut blocks: Vec<usize> = breakpoints.iter().map(|mark| mark.block).collect();
        if sent.request.automatic_breakpoint.is_some() {
            let context = sent.transcript.context();
            let ends_input = |&block: &usize| {
                Self::can_mark(&context[block])
                    && !are_one_message(&context[block], &context[block + 1])
            };
            let last = breakpoints.last().map_or(0, |mark| mark.block);
            blocks.extend((0..last).rev().filter(ends_input).take(lookback));
            blocks.push(sent.first_message() - 1);
        }
        blocks.sort_unstable_by(|a, b| b.cmp(a));
        blocks
    }

    fn keyed(_: &Request) -> Keyed {
        vec![]
    }
}

/// The results of parallel calls count as one.
fn are_one_message(a: &Piece, b: &Piece) -> bool {
    match (a.source, b.source) {
        _ if [a, b].iter().all(|piece| piece.block().kind() == Kind::Result) => true,
        (Source::Logged(a), Source::Logged(b)) => {
            (a.root, a.item) == (b.root, b.item) && a.tail < b.tail
        }
        (a, b) => a == b,
    }
}
