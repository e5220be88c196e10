//! The old text beside the new.

use lab_prompt::Transcript;
use lab_trace::{Change, Excerpt};

/// Characters of unchanged text on each side.
const CONTEXT: usize = 36;
/// Characters of a difference, beyond which it is cut short.
const LONGEST_DIFFERENCE: usize = 72;

/// Describes the difference that begins in the token at `position`.
pub fn change_at(old: &Transcript, new: &Transcript, position: usize) -> Change {
    let piece = new.piece_at(position);
    // With the next block too, since a difference can lie at the very end of one.
    let text_from_there = |transcript: &Transcript| -> Vec<char> {
        let pieces = transcript.pieces()[new.index_at(position)..].iter().take(2);
        pieces.map(|piece| piece.chunk.text()).collect::<String>().chars().collect()
    };
    let (old_text, new_text) = (text_from_there(old), text_from_there(new));
    let same = old_text.iter().zip(&new_text).take_while(|(a, b)| a == b).count();
    let same_bytes: usize = new_text[..same].iter().map(|c| c.len_utf8()).sum();
    Change {
        token: position,
        source: piece.source,
        offset: same_bytes.saturating_sub(piece.chunk.lead().len()).min(piece.block().text().len()),
        excerpt: excerpt(&new_text[..same], &old_text[same..], &new_text[same..]),
    }
}

fn excerpt(lead: &[char], old: &[char], new: &[char]) -> Excerpt {
    let rejoin = rejoining_point(old, new);
    let (old_end, new_end) = rejoin.unwrap_or((usize::MAX, usize::MAX));
    let difference = |text: &[char], end: usize| {
        let shown = text.iter().take(end.min(LONGEST_DIFFERENCE));
        shown.copied().chain(rejoin.is_none().then_some('…')).collect()
    };
    let lead = rest_of_line(lead.iter().rev());
    Excerpt {
        lead: lead.chars().rev().collect(),
        old: difference(old, old_end),
        new: difference(new, new_end),
        trail: rest_of_line(new.iter().skip(new_end)),
    }
}

fn rest_of_line<'a>(text: impl Iterator<Item = &'a char>) -> String {
    let line = text.take_while(|&&c| c != '\n').take(CONTEXT + 1).enumerate();
    line.map(|(index, &c)| if index == CONTEXT { '…' } else { c }).collect()
}

/// The nearest offsets from which both texts run on alike for a whole context.
fn rejoining_point(old: &[char], new: &[char]) -> Option<(usize, usize)> {
    let stretches = |text| <[char]>::windows(text, CONTEXT).take(LONGEST_DIFFERENCE).enumerate();
    let points = stretches(old).filter_map(|(old_end, stretch)| {
        Some((old_end, stretches(new).position(|(_, other)| other == stretch)?))
    });
    points.min_by_key(|(old_end, new_end)| old_end + new_end)
}
