use std::rc::Rc;

use crate::hermes::{Frame, TURN_END, TURN_START};
use crate::{Block, Vocabulary};

/// A block in its frame, tokenised.
#[derive(Debug)]
pub struct Chunk {
    pub block: Rc<Block>,
    pub ids: Box<[u32]>,
    frame: Frame,
}

impl Chunk {
    pub(crate) fn new(block: Rc<Block>, frame: Frame, vocabulary: &Vocabulary) -> Self {
        let mut ids = Vec::from_iter(frame.opens.then_some(vocabulary.turn_start));
        ids.extend(vocabulary.encode(&[frame.lead, block.text(), frame.tail].concat()));
        if frame.closes {
            ids.push(vocabulary.turn_end);
            ids.extend(vocabulary.encode("\n"));
        }
        Self { block, ids: ids.into(), frame }
    }

    /// The template's text before the block's own.
    pub fn lead(&self) -> String {
        [if self.frame.opens { TURN_START } else { "" }, self.frame.lead].concat()
    }

    /// The template's text after the block's own.
    pub fn tail(&self) -> String {
        let closing: &[&str] = if self.frame.closes { &[TURN_END, "\n"] } else { &[] };
        self.frame.tail.to_owned() + &closing.concat()
    }

    pub fn text(&self) -> String {
        self.lead() + self.block.text() + &self.tail()
    }
}
