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
    /// The block or the setting that the cause lies in, if it lies in one.
    pub place: Option<String>,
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

impl Excerpt {
    /// The old text and the new, quoted and on one line each.
    pub fn lines(&self) -> [String; 2] {
        let line =
            |(when, middle)| format!("{when} {:?}", format!("{}{middle}{}", self.lead, self.trail));
        [("was", &self.old), ("now", &self.new)].map(line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    ProviderMiss,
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
            Self::SettingChanged => "a setting changed",
            Self::NoBreakpoint => "caching not asked for",
            Self::BreakpointMisplaced => "breakpoint misplaced",
            Self::BelowMinimum => "too short to cache",
            Self::Expired => "entry expired",
            Self::Evicted => "no room in the cache",
            Self::OtherWorker => "cold cache",
            Self::ProviderMiss => "on the provider\u{2019}s side",
        }
    }

    /// The lesson that teaches it, and its page.
    pub fn lesson(self) -> (&'static str, &'static str) {
        match self {
            Self::VolatileValue => ("prefix", "clock"),
            Self::KeyOrder => ("prefix", "fault"),
            Self::HistoryEdited => ("files", "batch"),
            Self::WindowSlid => ("files", "fault"),
            Self::ToolsReordered | Self::ToolsChanged => ("mask", "remove"),
            Self::SettingChanged => ("mask", "code"),
            Self::NoBreakpoint | Self::BreakpointMisplaced | Self::BelowMinimum | Self::Expired => {
                ("prefix", "breakpoints")
            }
            Self::Evicted | Self::OtherWorker | Self::ProviderMiss => ("prefix", "code"),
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
            Self::ProviderMiss => {
                "Nothing would be wrong with the request, and only the reported read would be short."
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
