//! Text with its short changing values (times, counts, ids) left out.

use xxhash_rust::xxh3::xxh3_64;

const CALENDAR: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April May \
    June July August September October November December Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr Jun Jul Aug Sep \
    Oct Nov Dec AM PM";

/// Equal for texts that differ only in such values.
pub fn shape(text: &str) -> u64 {
    let mut kept = Vec::with_capacity(text.len());
    // A hyphen binds, so that a UUID is one value even if a part of it has no digit.
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    for piece in text.as_bytes().split_inclusive(|byte| !is_in_word(byte)) {
        let (word, end) =
            piece.split_at(piece.len() - usize::from(!is_in_word(&piece[piece.len() - 1])));
        kept.extend_from_slice(if is_value(word) { end } else { piece });
    }
    xxh3_64(&kept)
}

fn is_value(word: &[u8]) -> bool {
    let is_name = || {
        matches!(word.first(), Some(b'A' | b'D' | b'F' | b'J' | b'M'..=b'P' | b'S' | b'T' | b'W'))
    };
    word.iter().any(u8::is_ascii_digit)
        || is_name() && CALENDAR.as_bytes().split(|&it| it == b' ').any(|name| name == word)
}
