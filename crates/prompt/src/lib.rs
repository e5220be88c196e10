//! Requests, their Hermes rendering, and tokens that know their source.
//!
//! A [`Request`] is a list of [`Block`]s. A [`Renderer`] frames each block with the chat template
//! and tokenises it once, as a [`Chunk`]; a [`Transcript`] is the list of chunks for one exchange.

mod block;
mod chunk;
mod glyphs;
mod hermes;
mod json;
mod packed;
mod renderer;
mod request;
mod transcript;
mod values;
mod vocabulary;

pub use block::{Block, Kind, Received};
pub use chunk::Chunk;
pub use hermes::{Layout, Marker, call_text, parse_reply};
pub use json::sort_keys;
pub use packed::{PackedExchange, PackedList, PackedTranscript};
pub use renderer::{Prompt, Renderer};
pub use request::{Exchange, Lifetime, Mask, Part, Request};
pub use transcript::{Piece, Transcript, ids_in};
pub use values::shape;
pub use vocabulary::{Bpe, TOKENIZER_JSON, Vocabulary};
