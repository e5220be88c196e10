//! Exchanges and transcripts as a run stores them.
//!
//! Each request repeats the one before it, so stored whole they would grow with the square of the
//! steps. Packed, a list shares with its predecessor every page that has not changed.

use std::mem::take;
use std::rc::Rc;

use crate::{Exchange, Part, Piece, Transcript};

const PAGE: usize = 16;

pub struct PackedList<T>(Box<[Rc<[T]>]>);

impl<T: Clone + PartialEq> PackedList<T> {
    pub fn new(items: &[T], last: Option<&Self>) -> Self {
        let page = |(index, items): (usize, &[T])| {
            let old = last.and_then(|last| last.0.get(index)).filter(|old| ***old == *items);
            old.cloned().unwrap_or_else(|| items.into())
        };
        Self(items.chunks(PAGE).enumerate().map(page).collect())
    }

    pub fn unpack(&self) -> Vec<T> {
        self.0.concat()
    }
}

impl<T> Default for PackedList<T> {
    fn default() -> Self {
        Self(Box::default())
    }
}

pub struct PackedExchange {
    /// Without the two lists.
    rest: Exchange,
    tools: PackedList<Part>,
    messages: PackedList<Part>,
}

impl PackedExchange {
    pub fn new(mut rest: Exchange, last: Option<&Self>) -> Self {
        let tools = PackedList::new(&take(&mut rest.request.tools), last.map(|it| &it.tools));
        let messages =
            PackedList::new(&take(&mut rest.request.messages), last.map(|it| &it.messages));
        Self { rest, tools, messages }
    }

    pub fn unpack(&self) -> Exchange {
        let mut exchange = self.rest.clone();
        (exchange.request.tools, exchange.request.messages) =
            (self.tools.unpack(), self.messages.unpack());
        exchange
    }

    pub fn reply(&self) -> &[Part] {
        &self.rest.reply
    }

    pub fn has_failed(&self) -> bool {
        self.rest.failed
    }
}

pub struct PackedTranscript {
    /// Without its pieces.
    rest: Transcript,
    /// All at position 0, so that a longer system prompt does not make every page another.
    pieces: PackedList<Piece>,
}

impl PackedTranscript {
    pub fn new(transcript: &Transcript, last: Option<&Self>) -> Self {
        let mut rest = transcript.clone();
        let mut pieces = take(&mut rest.pieces);
        pieces.iter_mut().for_each(|piece| piece.start = 0);
        Self { rest, pieces: PackedList::new(&pieces, last.map(|it| &it.pieces)) }
    }

    pub fn unpack(&self) -> Transcript {
        let (mut pieces, mut end) = (self.pieces.unpack(), 0);
        for piece in &mut pieces {
            piece.start = end;
            end = piece.end();
        }
        Transcript { pieces, ..self.rest.clone() }
    }
}
