use std::rc::Rc;

use crate::hermes::{ASSISTANT, Frame};
use crate::{Block, Kind, Marker, Vocabulary};

/// A block in its frame, tokenised.
#[derive(Debug)]
pub struct Chunk {
    pub block: Rc<Block>,
    pub ids: Box<[u32]>,
    frame: Frame,
}

impl Chunk {
    pub(crate) fn new(block: Rc<Block>, frame: Frame, vocabulary: &dyn Vocabulary) -> Self {
        let (Frame { opens, closes, .. }, (lead, tail)) = (frame, frame.around(block.kind()));
        let text = [lead.as_str(), block.text(), tail, if closes { "" } else { "\n" }];
        let mut ids = if opens { vocabulary.marker(Marker::TurnStart) } else { vec![] };
        ids.extend(vocabulary.encode(&text.concat()));
        if closes {
            ids.extend(vocabulary.marker(Marker::TurnEnd));
            ids.extend(vocabulary.encode("\n"));
        }
        Self { block, ids: ids.into(), frame }
    }

    /// A reply's turn in the very tokens that a server drew, which need not be the usual spelling.
    pub(crate) fn verbatim(mut ids: Vec<u32>, vocabulary: &dyn Vocabulary) -> Self {
        let turn = vocabulary.decode(&ids);
        let text = turn.split_once(ASSISTANT).map_or(&*turn, |(_, text)| text);
        let closed = text.strip_suffix(Marker::TurnEnd.text());
        let mut frame = Frame::within_turn(0, 1);
        frame.closes = closed.is_some();
        ids.extend(vocabulary.encode("\n"));
        Self { block: Block::new(Kind::Text, closed.unwrap_or(text)), ids: ids.into(), frame }
    }

    /// The template's text before the block's own.
    pub fn lead(&self) -> String {
        let marker = if self.frame.opens { Marker::TurnStart.text() } else { "" };
        [marker, &self.frame.around(self.block.kind()).0].concat()
    }

    /// The template's text after the block's own.
    pub fn tail(&self) -> String {
        let marker = if self.frame.closes { Marker::TurnEnd.text() } else { "" };
        [self.frame.around(self.block.kind()).1, marker, "\n"].concat()
    }

    pub fn text(&self) -> String {
        self.lead() + self.block.text() + &self.tail()
    }
}
