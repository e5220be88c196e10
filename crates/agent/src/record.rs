use std::rc::Rc;

use lab_prompt::{Layout, PackedExchange, PackedList, Part, Vocabulary};
use lab_settings::Settings;
use lab_trace::{Author, Check};

use crate::serving::rules;
use crate::world::Files;

/// All that happened at one step. Every figure is worked out from this, and none is kept in it.
pub struct Record {
    pub exchange: PackedExchange,
    /// With the rules and prices of the server that answered.
    pub settings: Settings,
    pub vocabulary: Rc<dyn Vocabulary>,
    /// What the harness allowed, as a sentence, and whether the reply kept to it.
    pub mask: String,
    pub obeyed: bool,
    /// The name of the state machine's phase.
    pub phase: Option<String>,
    /// The word from the harness with which the request ended.
    pub reminder: Option<String>,
    pub author: Author,
    /// After this step's calls.
    pub files: Rc<Files>,
    pub checks: Vec<Check>,
    /// Before this step's edits.
    pub editable: PackedList<Part>,
}

impl Record {
    pub fn layout(&self) -> Layout {
        rules(&self.settings).layout()
    }
}
