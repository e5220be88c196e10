use std::sync::LazyLock;

use tokenizers::{EncodeOptions, Tokenizer};

use crate::hermes::{TURN_END, TURN_START};

/// SmolLM2's vocabulary, which build.rs fetches and checks.
pub const TOKENIZER_JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/tokenizer.json"));

/// A byte-level BPE tokenizer with ChatML's two markers.
pub struct Vocabulary {
    tokenizer: Tokenizer,
    pub(crate) turn_start: u32,
    pub(crate) turn_end: u32,
}

impl Vocabulary {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Vocabulary> = LazyLock::new(|| {
            let tokenizer = tokenizers::from_str(TOKENIZER_JSON).expect("a checked vocabulary");
            let id = |marker| tokenizer.token_to_id(marker).expect("a ChatML vocabulary");
            Vocabulary { turn_start: id(TURN_START), turn_end: id(TURN_END), tokenizer }
        });
        &BUILT_IN
    }

    /// Text stays text: a typed `<|im_end|>` is spelled out and ends no turn.
    pub(crate) fn encode(&self, text: &str) -> impl Iterator<Item = u32> + use<> {
        let options = EncodeOptions::no_specials().with_encode_special_tokens(true);
        let mut tokens = Vec::with_capacity(text.len() / 3);
        self.tokenizer.encode_into(text, &options, &mut tokens).expect("BPE encodes any text");
        tokens.into_iter().map(u32::from)
    }

    /// A token's bytes, which may be only a part of a character.
    pub(crate) fn bytes(&self, id: u32) -> Vec<u8> {
        self.tokenizer.id_to_token(id).unwrap_or_default().chars().map(byte_spelled_as).collect()
    }

    pub(crate) fn decode(&self, ids: &[u32]) -> String {
        let bytes: Vec<u8> = ids.iter().flat_map(|&id| self.bytes(id)).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// Byte-level vocabularies spell a printable byte as itself, and the others, in order, from U+0100.
/// The library keeps this table private.
fn byte_spelled_as(letter: char) -> u8 {
    match u32::from(letter) {
        code @ ..0x100 => code as u8,
        code @ ..=0x120 => (code - 0x100) as u8,
        code @ ..=0x142 => (code - 0x121 + 0x7f) as u8,
        _ => 0xad,
    }
}
