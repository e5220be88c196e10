use lab_prompt::{Block, Kind, Part};
use lab_settings::{Errors, Splice};
use lab_trace::Source;

/// The messages that the next request will carry.
#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
}

struct Entry {
    part: Part,
    /// Set on both a failed call and its result.
    failed: bool,
}

impl History {
    pub fn push(&mut self, part: Part, failed: bool) {
        self.entries.push(Entry { part, failed });
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.entries.iter().map(|entry| &entry.part)
    }

    pub fn successful_results(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| entry.is_success()).map(|entry| entry.part.block.text())
    }

    /// Whether the user has written since the task, and has had no answer yet.
    pub fn awaits_answer(&self) -> bool {
        matches!(self.entries.as_slice(), [_, .., last] if last.part.block.kind() == Kind::User)
    }

    /// `erase-later` waits for two successes: the recovery, and the step that shows that it helped.
    pub fn erase_failures(&mut self, policy: Errors) {
        let mut successes = self.entries.iter().enumerate().rev().filter(|(_, e)| e.is_success());
        let end = match policy {
            Errors::Keep => return,
            Errors::Erase => self.entries.len(),
            Errors::EraseLater => successes.nth(1).map_or(0, |(index, _)| index),
        };
        self.entries.extract_if(..end, |entry| entry.failed).for_each(drop);
    }

    pub fn edit(&mut self, source: Source, splice: &Splice) {
        for Entry { part, .. } in
            self.entries.iter_mut().filter(|entry| entry.part.source == source)
        {
            if let Some(text) = splice.apply(part.block.text()) {
                part.block = Block::new(part.block.kind(), text);
            }
        }
    }
}

impl Entry {
    fn is_success(&self) -> bool {
        !self.failed && self.part.block.kind() == Kind::Result
    }
}
