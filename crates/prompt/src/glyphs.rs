//! Tokens as readable text.

use std::ops::Range;

use lab_trace::{Glyph, TokenState};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Piece, Transcript};

/// In tokens. More than the longest emoji takes.
const NEAR: usize = 28;

impl Transcript {
    /// The nearest position at or before `position` that splits no character or emoji.
    pub fn glyph_start(&self, position: usize) -> usize {
        self.glyphs_up_to(position).last().map_or(position, |glyph| glyph.position)
    }

    /// The start of the line that holds `position` if that is near, or else of its glyph.
    pub fn line_start(&self, position: usize) -> usize {
        let glyphs = self.glyphs_up_to(position);
        let ends_line =
            |glyph: &&Glyph| glyph.text.ends_with('\n') && glyph.positions().end <= position;
        match (glyphs.iter().rfind(ends_line), self.piece_at(position).start) {
            (Some(newline), _) => newline.positions().end,
            (None, start) if position - start <= NEAR => start,
            (None, _) => self.glyph_start(position),
        }
    }

    /// The last few glyphs of a block that start at or before `position`.
    fn glyphs_up_to(&self, position: usize) -> Vec<Glyph> {
        let piece = self.piece_at(position);
        let near = position.saturating_sub(NEAR).max(piece.start)..piece.end().min(position + NEAR);
        let mut glyphs = self.glyphs(piece, near, |_| TokenState::New);
        glyphs.retain(|glyph| glyph.position <= position);
        glyphs
    }

    /// The tokens in `range`, which lies within `piece`. Those that spell one character, or one
    /// emoji of several characters, stay together.
    pub fn glyphs(
        &self,
        piece: &Piece,
        range: Range<usize>,
        state_at: impl Fn(usize) -> TokenState,
    ) -> Vec<Glyph> {
        let ids: Vec<u32> = self.ids(range.clone()).collect();
        let characters: Vec<(usize, String)> = ids
            .chunk_by(|_, &next| self.vocabulary.bytes(next).first().is_some_and(is_continuation))
            .map(|group| (group.len(), self.vocabulary.decode(group)))
            .collect();
        let text: String = characters.iter().map(|(_, text)| text.as_str()).collect();
        let boundaries: Vec<usize> = text.grapheme_indices(true).map(|(at, _)| at).collect();
        let own = self.own_tokens(piece);

        let mut glyphs: Vec<Glyph> = Vec::new();
        let (mut byte, mut position) = (0, range.start);
        for (count, text) in characters {
            if glyphs.is_empty() || boundaries.binary_search(&byte).is_ok() {
                let (state, template) = (state_at(position), !own.contains(&position));
                glyphs.push(Glyph { text: String::new(), position, ids: vec![], state, template });
            }
            let glyph = glyphs.last_mut().expect("just pushed");
            glyph.ids.extend(&ids[position - range.start..][..count]);
            glyph.text += &text;
            (byte, position) = (byte + text.len(), position + count);
            glyph.state = state_at(position - 1);
        }
        glyphs
    }

    /// The piece's positions without the tokens that lie wholly in the template's text.
    fn own_tokens(&self, piece: &Piece) -> Range<usize> {
        let within = |ids: &mut dyn Iterator<Item = &u32>, text: String| {
            let mut left = Some(text.len());
            ids.take_while(|&&id| {
                left = left.and_then(|left| left.checked_sub(self.vocabulary.bytes(id).len()));
                left.is_some()
            })
            .count()
        };
        let ids = &piece.chunk.ids;
        piece.start + within(&mut ids.iter(), piece.chunk.lead())
            ..piece.end() - within(&mut ids.iter().rev(), piece.chunk.tail())
    }
}

fn is_continuation(byte: &u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}
