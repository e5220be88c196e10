//! The parser of lessons, apart from the page so that a first visit need not load it.

use wasm_bindgen::prelude::wasm_bindgen;

/// `Result<Lesson, String>`, in postcard's encoding.
#[wasm_bindgen]
pub fn read_lesson(file: &[u8]) -> Vec<u8> {
    let lesson = lab_lesson::read(file).map_err(|error| error.to_string());
    postcard::to_allocvec(&lesson).expect("plain data")
}

/// UTF-8, or UTF-16 with its mark, as editors and shells save them.
#[wasm_bindgen]
pub fn read_text(file: &[u8]) -> String {
    encoding_rs::UTF_8.decode(file).0.into()
}

fn main() {}
