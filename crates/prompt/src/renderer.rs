use std::rc::Rc;

use lab_trace::Source;
use rustc_hash::FxHashMap;

use crate::hermes::{self, ASSISTANT, Frame};
use crate::{
    Bpe, Chunk, Exchange, Layout, Lifetime, Marker, Mask, Part, Piece, Request, Transcript,
    Vocabulary,
};

/// Turns requests into tokens, and tokenises no block twice.
pub struct Renderer {
    vocabulary: Rc<dyn Vocabulary>,
    chunks: FxHashMap<(u64, Frame), Rc<Chunk>>,
}

/// A request for a server that takes token ids.
pub struct Prompt {
    pub ids: Vec<u32>,
    /// The start of the reply that the last of the ids spell.
    pub prefill: String,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new(Bpe::built_in())
    }
}

impl Renderer {
    pub fn new(vocabulary: Rc<dyn Vocabulary>) -> Self {
        Self { vocabulary, chunks: FxHashMap::default() }
    }

    pub fn vocabulary(&self) -> &Rc<dyn Vocabulary> {
        &self.vocabulary
    }

    /// The request's blocks as tokens, without the start of the reply.
    pub fn pieces(&mut self, request: &Request, layout: Layout) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(request.tools.len() + request.messages.len() + 2);
        hermes::frames(request, layout)
            .for_each(|(part, frame)| self.push(&mut pieces, part, frame));
        pieces
    }

    pub fn prompt(&mut self, request: &Request) -> Prompt {
        let (pieces, prefill) = (self.pieces(request, Layout::Hermes), self.prefill(request));
        let turn = self.vocabulary.decode(&prefill);
        Prompt {
            ids: pieces
                .iter()
                .flat_map(|piece| &piece.chunk.ids)
                .chain(&prefill)
                .copied()
                .collect(),
            prefill: turn.split_once(ASSISTANT).unwrap_or_default().1.into(),
        }
    }

    pub fn transcript(&mut self, exchange: &Exchange, layout: Layout) -> Transcript {
        let Exchange { request, reply, output_ids, .. } = exchange;
        let (mut pieces, prefill) = (self.pieces(request, layout), self.prefill(request));
        let context = pieces.len();
        match output_ids {
            Some(output) => {
                let chunk = Chunk::verbatim([&prefill[..], output].concat(), &*self.vocabulary);
                append(&mut pieces, Rc::new(chunk), reply[0].source, None);
            }
            None => hermes::turn_frames(reply)
                .for_each(|(part, frame)| self.push(&mut pieces, part, frame)),
        }
        // A reply that opens with white space can share a token with the line before it.
        let prompt_len =
            pieces[context].start + common_length(&prefill, &pieces[context].chunk.ids);
        Transcript { pieces, context, prompt_len, vocabulary: self.vocabulary.clone() }
    }

    /// How many tokens it holds.
    pub fn tokens(&self) -> usize {
        self.chunks.values().map(|chunk| chunk.ids.len()).sum()
    }

    /// Forgets the chunks that no transcript holds any more.
    pub fn release_unused(&mut self) {
        self.chunks.retain(|_, chunk| Rc::strong_count(chunk) > 1);
    }

    fn push(&mut self, pieces: &mut Vec<Piece>, part: &Part, frame: Frame) {
        let chunk = self.chunks.entry((part.block.hash(), frame));
        let chunk = chunk
            .or_insert_with(|| Rc::new(Chunk::new(part.block.clone(), frame, &*self.vocabulary)));
        append(pieces, chunk.clone(), part.source, part.breakpoint);
    }

    /// A prefix can end inside a token (`brow`), which would force a spelling that the model never
    /// uses and the next request would not repeat. So the prefill backs off to the tokens with which
    /// every allowed name begins, and the constraint holds the model to the rest.
    fn prefill(&self, request: &Request) -> Vec<u32> {
        let encode = |text: String| {
            let text = self.vocabulary.encode(&[ASSISTANT, &text].concat());
            [self.vocabulary.marker(Marker::TurnStart), text].concat()
        };
        let mask = if request.is_prefilled { &request.mask } else { &Mask::Auto };
        let mut ids = encode(hermes::prefill(mask));
        if let Mask::Specified(_) = mask {
            for name in request.allowed_tools() {
                ids.truncate(common_length(&ids, &encode(hermes::call_opening(name) + "\",")));
            }
        }
        ids
    }
}

fn append(pieces: &mut Vec<Piece>, chunk: Rc<Chunk>, source: Source, breakpoint: Option<Lifetime>) {
    pieces.push(Piece { chunk, source, breakpoint, start: pieces.last().map_or(0, Piece::end) });
}

fn common_length(ours: &[u32], theirs: &[u32]) -> usize {
    ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count()
}
