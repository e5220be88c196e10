use std::iter::once;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::hermes::{self, Frame};
use crate::{Chunk, Exchange, Layout, Mask, Part, Piece, Request, Transcript, Vocabulary};

/// Turns requests into tokens, and tokenises no block twice.
pub struct Renderer {
    vocabulary: &'static Vocabulary,
    chunks: FxHashMap<(u64, Frame), Rc<Chunk>>,
}

impl Renderer {
    pub fn new(vocabulary: &'static Vocabulary) -> Self {
        Self { vocabulary, chunks: FxHashMap::default() }
    }

    /// The request's blocks as tokens, without the start of the reply.
    pub fn pieces(&mut self, request: &Request, layout: Layout) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(request.tools.len() + request.messages.len() + 2);
        for (part, frame) in hermes::frames(request, layout) {
            self.push(&mut pieces, part, frame);
        }
        pieces
    }

    /// The reply must be one that the request's mask allows.
    pub fn transcript(&mut self, exchange: &Exchange, layout: Layout) -> Transcript {
        let Exchange { request, reply, .. } = exchange;
        let mut pieces = self.pieces(request, layout);
        self.push(&mut pieces, reply, Frame::turn(reply.block.kind()));
        Transcript::new(pieces, &self.prefill(request), self.vocabulary)
    }

    /// Forgets the chunks that no transcript holds any more.
    pub fn release_unused(&mut self) {
        self.chunks.retain(|_, chunk| Rc::strong_count(chunk) > 1);
    }

    fn push(&mut self, pieces: &mut Vec<Piece>, part: &Part, frame: Frame) {
        let chunk = self.chunks.entry((part.block.hash(), frame));
        let chunk = chunk
            .or_insert_with(|| Rc::new(Chunk::new(part.block.clone(), frame, self.vocabulary)));
        pieces.push(Piece {
            chunk: chunk.clone(),
            source: part.source,
            breakpoint: part.breakpoint,
            start: pieces.last().map_or(0, Piece::end),
        });
    }

    /// A prefix can end inside a token (`brow`), which would force a spelling that the model never
    /// uses and the next request would not repeat. So the prefill backs off to the tokens with which
    /// every allowed name begins, and the constraint holds the model to the rest.
    fn prefill(&self, request: &Request) -> Vec<u32> {
        let encode =
            |text: String| once(self.vocabulary.turn_start).chain(self.vocabulary.encode(&text));
        let mut ids: Vec<u32> = encode(hermes::prefill(&request.mask)).collect();
        if let Mask::Specified(_) = request.mask {
            for name in request.allowed_tools() {
                let natural = encode(hermes::call_opening(name) + "\",");
                ids.truncate(natural.zip(&ids).take_while(|(a, b)| a == *b).count());
            }
        }
        ids
    }
}
