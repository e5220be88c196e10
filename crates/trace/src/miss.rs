use serde::{Deserialize, Serialize};

use crate::Source;

/// Why a request paid again for tokens that had been sent before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    pub cause: Cause,
    /// The position, from 0, of the first token that the cache did not serve.
    pub token: usize,
    /// The block that holds that token.
    pub source: Source,
    /// Where the text parts from the previous request's, if that is the cause.
    pub change: Option<Change>,
    /// Plain sentences; text between backticks is a name.
    pub explanation: String,
}

/// The first difference between a request and the one before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub token: usize,
    pub source: Source,
    /// Bytes into the block's own text.
    pub offset: usize,
    pub excerpt: Excerpt,
}

/// The previous request read `lead old trail`; this one reads `lead new trail`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub lead: String,
    pub old: String,
    pub new: String,
    pub trail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    VolatileValue,
    HistoryEdited,
    WindowSlid,
    KeyOrder,
    ToolsReordered,
    ToolsChanged,
    SettingChanged,
    NoBreakpoint,
    BreakpointMisplaced,
    BelowMinimum,
    Expired,
    Evicted,
    OtherWorker,
}

impl Cause {
    /// Its name in JSON and in lessons.
    pub fn key(self) -> &'static str {
        serde_variant::to_variant_name(&self).expect("a plain variant")
    }

    /// A few words for a label.
    pub fn label(self) -> &'static str {
        match self {
            Self::VolatileValue => "a value changed",
            Self::HistoryEdited => "history edited",
            Self::WindowSlid => "oldest steps dropped",
            Self::KeyOrder => "key order changed",
            Self::ToolsReordered => "tools reordered",
            Self::ToolsChanged => "tools changed",
            Self::SettingChanged => "tool_choice changed",
            Self::NoBreakpoint => "caching not asked for",
            Self::BreakpointMisplaced => "breakpoint misplaced",
            Self::BelowMinimum => "too short to cache",
            Self::Expired => "entry expired",
            Self::Evicted => "no room in the cache",
            Self::OtherWorker => "cold cache",
        }
    }

    /// How to tell it from the others.
    pub fn sign(self) -> &'static str {
        match self {
            Self::VolatileValue => "A few digits would differ, in text that is otherwise the same.",
            Self::HistoryEdited => "An old message would read differently, or be missing.",
            Self::WindowSlid => {
                "The oldest steps would be gone, and the prompt would stop growing."
            }
            Self::KeyOrder => "The same JSON would be there, with its keys in another order.",
            Self::ToolsReordered => "The same tools would be there, in another order.",
            Self::ToolsChanged => "The two requests would define different tools.",
            Self::SettingChanged => {
                "The text would be equal, but the mask or the model would differ."
            }
            Self::NoBreakpoint => "No request would ever read a token.",
            Self::BreakpointMisplaced => "Every request would read as far as one fixed breakpoint.",
            Self::BelowMinimum => "Only the shortest prompts would miss.",
            Self::Expired => {
                "The text would be equal, and a long pause would come before each miss."
            }
            Self::Evicted => "Hits would stop growing once the prompt outgrew the cache.",
            Self::OtherWorker => {
                "The text would be equal, and hits would reach as far as some older request."
            }
        }
    }
}

/// A change of settings that addresses a miss.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    /// The run's link with the change made.
    pub link: String,
}
