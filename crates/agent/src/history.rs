use std::rc::Rc;

use lab_prompt::{Block, Kind, Part};
use lab_settings::{Errors, Splice};
use lab_trace::Source;

/// The messages that the next request will carry.
#[derive(Default)]
pub struct History {
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub part: Part,
    /// Set on both a failed call and its result.
    pub failed: bool,
    /// For a result: the first argument of its call, such as a URL or a path.
    pub origin: String,
    /// For a result that has several templates: itself in each.
    pub forms: Vec<Rc<Block>>,
    /// It was truncated or offloaded.
    pub is_compacted: bool,
}

impl History {
    pub fn push(&mut self, part: Part, failed: bool) {
        self.entries.push(Entry::new(part, failed));
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.entries.iter().map(|entry| &entry.part)
    }

    /// Of a turn with several blocks, the last.
    pub fn editable(&self) -> impl Iterator<Item = &Part> {
        let turns = self.entries.chunk_by(|a, b| a.part.source == b.part.source);
        let last_parts = turns.filter_map(|turn| Some(&turn.last()?.part));
        last_parts.filter(|part| !matches!(part.source, Source::Reminder(_)))
    }

    pub fn successful_results(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| entry.is_success()).map(|entry| entry.part.block.text())
    }

    /// Whether the user has written since the task, and has had no answer yet.
    pub fn awaits_answer(&self) -> bool {
        let mut sources = self.entries.iter().map(|entry| entry.part.source);
        matches!(sources.rfind(|it| !matches!(it, Source::Reminder(_))), Some(Source::User(2..)))
    }

    /// `erase-later` waits for two successes: the recovery, and the step that shows that it helped.
    pub fn erase_failures(&mut self, policy: Errors) {
        let before = match policy {
            Errors::Keep => return,
            Errors::Erase => u32::MAX,
            Errors::EraseLater => {
                let mut successes =
                    self.entries.iter().rev().filter(|it| it.is_success()).filter_map(Entry::step);
                let latest = successes.next();
                successes.find(|&step| Some(step) < latest).unwrap_or(0)
            }
        };
        self.entries.retain(|entry| !entry.failed || entry.step() >= Some(before));
    }

    pub fn edit(&mut self, source: Source, splice: &Splice) {
        if let Some(entry) = self.entries.iter_mut().rfind(|it| it.part.source == source)
            && let Some(text) = splice.apply(entry.part.block.text())
        {
            entry.rewrite(Block::new(entry.part.block.kind(), text));
        }
    }
}

impl Entry {
    pub fn new(part: Part, failed: bool) -> Self {
        Self { part, failed, origin: String::new(), forms: vec![], is_compacted: false }
    }

    /// The step that it belongs to. A user's message belongs to none.
    pub fn step(&self) -> Option<u32> {
        match self.part.source {
            Source::Reply(step) | Source::Result(step) | Source::Reminder(step) => Some(step),
            Source::System | Source::Tool | Source::User(_) | Source::Logged(_) => None,
        }
    }

    pub fn rewrite(&mut self, block: Rc<Block>) {
        self.part.block = block;
        self.forms.clear();
    }

    fn is_success(&self) -> bool {
        !self.failed && self.part.block.kind() == Kind::Result
    }
}
