//! llama-server with one slot and no host cache (`-np 1 --cache-ram 0`).
//!
//! The slot holds the last prompt and its output, short of the last token, which was drawn but never
//! fed back. A request reads what it has in common with them.

use std::rc::Rc;

use lab_prompt::Transcript;

use super::{Cache, Earlier, Lookup, Sent, Task};
use crate::reason::Reason;

pub struct LlamaCpp {
    slot: Option<Rc<Transcript>>,
    capacity: usize,
}

impl LlamaCpp {
    pub fn new(capacity: usize) -> Self {
        Self { slot: None, capacity }
    }
}

impl Cache for LlamaCpp {
    fn serve(&mut self, sent: &Sent, earlier: Option<Earlier>) -> Lookup {
        let last = self.slot.replace(sent.transcript.clone());
        let is_taken = last.is_none();
        let held = last.map_or(0, |last| {
            sent.transcript.first_difference(last.pieces(), 0..self.capacity.min(last.end() - 1))
        });
        let mut lookup = Lookup::of_tokens(held, 1, sent, earlier);
        if is_taken && lookup.obstacle.is_some() {
            lookup.obstacle = Some(Reason::SlotTaken);
        }
        lookup
    }

    fn host(&mut self, _: Task, _: usize) {
        self.slot = None;
    }
}
