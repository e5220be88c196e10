use std::ops::Range;
use std::rc::Rc;

use lab_trace::Source;

use crate::{Block, Chunk, Lifetime, Vocabulary};

/// A chunk at its position in a transcript.
#[derive(Clone, Debug)]
pub struct Piece {
    pub chunk: Rc<Chunk>,
    pub source: Source,
    pub breakpoint: Option<Lifetime>,
    /// The position of its first token.
    pub start: usize,
}

impl Piece {
    pub fn end(&self) -> usize {
        self.start + self.chunk.ids.len()
    }

    pub fn block(&self) -> &Block {
        &self.chunk.block
    }

    /// Names the block for a reader.
    pub fn label(&self) -> String {
        match (self.source, self.block().tool_name()) {
            (Source::Tool, Some(name)) => format!("the definition of {name}"),
            (source, _) => source.to_string(),
        }
    }
}

/// By the identity of its chunk.
impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.chunk, &other.chunk)
            && (self.source, self.breakpoint, self.start)
                == (other.source, other.breakpoint, other.start)
    }
}

/// The tokens of one exchange: the prompt, then the output.
#[derive(Clone)]
pub struct Transcript {
    /// The request's blocks, then the reply's turn, which begins in the prompt, with the prefill.
    pub(crate) pieces: Vec<Piece>,
    /// How many of the pieces are the request's.
    pub(crate) context: usize,
    pub(crate) prompt_len: usize,
    pub(crate) vocabulary: Rc<dyn Vocabulary>,
}

impl Transcript {
    /// The request's blocks, and then the reply.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The request's blocks alone.
    pub fn context(&self) -> &[Piece] {
        &self.pieces[..self.context]
    }

    /// Where the prefill starts.
    pub fn context_len(&self) -> usize {
        self.pieces[self.context].start
    }

    pub fn prompt_len(&self) -> usize {
        self.prompt_len
    }

    /// The model stops at its end marker; the newline after it comes with the next request.
    pub fn end(&self) -> usize {
        self.pieces[self.pieces.len() - 1].end() - 1
    }

    /// The index of the piece that holds this position.
    pub fn index_at(&self, position: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= position) - 1
    }

    pub fn piece_at(&self, position: usize) -> &Piece {
        &self.pieces[self.index_at(position)]
    }

    /// The pieces that hold the tokens in `range`.
    pub fn pieces_in(&self, range: Range<usize>) -> &[Piece] {
        let pieces = &self.pieces[self.index_at(range.start)..];
        &pieces[..pieces.partition_point(|piece| piece.start < range.end)]
    }

    pub fn ids(&self, range: Range<usize>) -> impl Iterator<Item = u32> {
        ids_in(&self.pieces, range)
    }

    pub fn prompt_text(&self) -> String {
        let context: String = self.context().iter().map(|piece| piece.chunk.text()).collect();
        let prefill: Vec<u32> = self.ids(self.context_len()..self.prompt_len).collect();
        context + &self.vocabulary.decode(&prefill)
    }

    /// The first position in `range` at which `other` differs or this one ends; else the range's end.
    /// `other` holds all of the range. A chunk that both share is skipped whole.
    pub fn first_difference(&self, other: &[Piece], range: Range<usize>) -> usize {
        let Range { mut start, end } = range.start..range.end.min(self.end());
        for (ours, theirs) in slices(&self.pieces, start..end).zip(slices(other, start..end)) {
            if !std::ptr::eq(ours, theirs) {
                let pairs = self.ids(start..end).zip(ids_in(other, start..end));
                return start + pairs.take_while(|(ours, theirs)| ours == theirs).count();
            }
            start += ours.len();
        }
        start
    }
}

pub fn ids_in(pieces: &[Piece], range: Range<usize>) -> impl Iterator<Item = u32> {
    slices(pieces, range).flatten().copied()
}

/// The ids in `range`, as one slice for each piece.
fn slices(pieces: &[Piece], range: Range<usize>) -> impl Iterator<Item = &[u32]> {
    let first = pieces.partition_point(|piece| piece.start <= range.start).saturating_sub(1);
    pieces[first..].iter().take_while(move |piece| piece.start < range.end).map(move |piece| {
        let end = range.end.min(piece.end()) - piece.start;
        &piece.chunk.ids[range.start.saturating_sub(piece.start).min(end)..end]
    })
}
