use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Call, Check, Decision, Fix, Source, TokenState};

/// Everything about one step that is too big to send for all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub step: u32,
    /// The prompt and the output, from first token to last.
    pub sections: Vec<Section>,
    /// What the mask allowed, as a sentence.
    pub mask: String,
    /// The name of the state machine's phase.
    pub phase: Option<String>,
    pub author: Author,
    /// The workspace and the task's checks after this step.
    pub files: Vec<File>,
    pub checks: Vec<Check>,
    pub fix: Option<Fix>,
    /// The step from which an edit acts: this one, or the next of a run that is on record.
    pub edit_step: u32,
    /// The blocks that a user may edit.
    pub editable: Vec<Source>,
    /// The one of them that the query asked for.
    pub message: Option<Message>,
    /// The system prompt and the task, as step 1 finds them.
    pub opening: Vec<Message>,
}

impl Detail {
    /// Each that is shown, with the label of its block.
    pub fn glyphs(&self) -> impl Iterator<Item = (&String, &Glyph)> {
        let shown = self.sections.iter().filter_map(|section| match section {
            Section::Shown { label, glyphs, .. } => Some((label, glyphs)),
            Section::Folded(_) => None,
        });
        shown.flat_map(|(label, glyphs)| glyphs.iter().map(move |glyph| (label, glyph)))
    }
}

/// Who wrote a step's reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Author {
    Mock(Decision),
    Real(Box<Call>),
    /// Whoever answered a logged request.
    Logged,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Section {
    /// Tokens of one block, all on screen. There is one at least.
    Shown {
        source: Source,
        label: String,
        glyphs: Vec<Glyph>,
    },
    Folded(Fold),
}

/// A token, or the several tokens that spell one character.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Glyph {
    pub text: String,
    /// Of the first token, from 0.
    pub position: usize,
    pub ids: Vec<u32>,
    /// Of the last token.
    pub state: TokenState,
    /// Written by the chat template, not part of the block's own text.
    pub template: bool,
}

impl Glyph {
    pub fn positions(&self) -> Range<usize> {
        self.position..self.position + self.ids.len()
    }
}

/// Tokens in one state that are left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fold {
    pub tokens: Range<usize>,
    pub state: TokenState,
    /// Names the blocks inside.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub text: String,
}

/// A block as the editor shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub source: Source,
    /// Its text before any edit made at this step.
    pub original: String,
}
