//! libFuzzer on the target that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

use lab_fuzz::{Check, TARGETS, mutate_json};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static CHECK: LazyLock<Check> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.0 == name).expect("FUZZ_TARGET names a target").1
});

fuzz_target!(|bytes: &[u8]| CHECK(bytes));

fuzz_mutator!(|bytes: &mut [u8], size: usize, room: usize, seed: u32| {
    let changed = seed.is_multiple_of(2).then(|| mutate_json(&bytes[..size], seed)).flatten();
    match changed.filter(|text| text.len() <= room) {
        Some(text) => {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(bytes, size, room),
    }
});
