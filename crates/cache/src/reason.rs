use std::fmt::{self, Display, Formatter};

use lab_trace::{Cause, Tokens, counted};

use crate::rules::Keyed;

/// A [`Cause`] with the particulars that its explanation needs. A `place` names a block.
#[derive(Clone, Debug)]
pub enum Reason {
    // The text changed.
    Volatile { place: String },
    Rewritten { place: String },
    Removed { place: String },
    WindowSlid { place: String },
    Inserted { place: String },
    KeyOrder { place: String },
    ToolsReordered,
    ToolsChanged { left: Vec<String>, came: Vec<String> },

    // The cache could not serve text that had not changed.
    CachingOff,
    ColdCache,
    OtherServer,
    OtherWorker { last: usize, now: usize },
    Evicted,
    SlotTaken,
    NoBreakpoint,
    BelowMinimum { length: usize, minimum: usize },
    Expired { idle: u64, lifetime: u64 },
    Unmarked { last_breakpoint: usize },
    OutOfReach { lookback: usize },
    Setting { name: &'static str, old: String, new: String, keys: &'static str },
}

impl Reason {
    /// The first setting that differs, if any. `keys` says what it is part of the key of.
    pub fn setting(old: &Keyed, new: &Keyed, keys: &'static str) -> Option<Self> {
        let ((name, old), (_, new)) = old.iter().zip(new).find(|(old, new)| old != new)?;
        let [old, new] = [old, new].map(|it| it.as_deref().unwrap_or("unset").into());
        Some(Self::Setting { name, old, new, keys })
    }

    pub fn place(&self) -> Option<String> {
        match self {
            Self::Volatile { place }
            | Self::Rewritten { place }
            | Self::Removed { place }
            | Self::WindowSlid { place }
            | Self::Inserted { place }
            | Self::KeyOrder { place } => Some(place.clone()),
            Self::ToolsReordered | Self::ToolsChanged { .. } => Some("tools".into()),
            Self::Setting { name, .. } => Some((*name).into()),
            _ => None,
        }
    }

    pub fn cause(&self) -> Cause {
        match self {
            Self::Volatile { .. } => Cause::VolatileValue,
            Self::Rewritten { .. } | Self::Removed { .. } | Self::Inserted { .. } => {
                Cause::HistoryEdited
            }
            Self::WindowSlid { .. } => Cause::WindowSlid,
            Self::KeyOrder { .. } => Cause::KeyOrder,
            Self::ToolsReordered => Cause::ToolsReordered,
            Self::ToolsChanged { .. } => Cause::ToolsChanged,
            Self::CachingOff | Self::NoBreakpoint => Cause::NoBreakpoint,
            Self::ColdCache | Self::OtherServer | Self::OtherWorker { .. } => Cause::OtherWorker,
            Self::Evicted | Self::SlotTaken => Cause::Evicted,
            Self::BelowMinimum { .. } => Cause::BelowMinimum,
            Self::Expired { .. } => Cause::Expired,
            Self::Unmarked { .. } | Self::OutOfReach { .. } => Cause::BreakpointMisplaced,
            Self::Setting { .. } => Cause::SettingChanged,
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Volatile { place } => {
                format!("A short value, such as a clock or an id, changed in {place}.")
            }
            Self::Rewritten { place } => format!("The text of {place} was rewritten."),
            Self::Removed { place } => format!("This request no longer carries {place}."),
            Self::WindowSlid { place } => format!("The oldest steps were dropped, from {place} on."),
            Self::Inserted { place } => format!("This request has {place} in a new place."),
            Self::KeyOrder { place } => {
                format!("The JSON of {place} means the same, but its keys are in another order.")
            }
            Self::ToolsReordered => "The same tools are listed in another order.".into(),
            Self::ToolsChanged { left, came } => {
                let moves = [(left, "removed"), (came, "added")].map(|(names, verb)| {
                    (!names.is_empty()).then(|| format!("{verb} {}", name_a_few(names)))
                });
                match moves.into_iter().flatten().collect::<Vec<_>>().join("; ").as_str() {
                    "" => "A tool's definition changed.".into(),
                    moves => format!("The tool list changed: {moves}."),
                }
            }
            Self::CachingOff => {
                "Prefix caching is off, so every request starts from nothing.".into()
            }
            Self::ColdCache => "A change of cache, or of its limits, means a new server, which starts empty.".into(),
            Self::OtherServer => "This server did not see the earlier steps, or has since been cleared, so it starts from nothing.".into(),
            Self::OtherWorker { last, now } => format!("The last request went to worker {last}, and this one to worker {now}, which had not kept all of it."),
            Self::SlotTaken => "Another session has used this worker's only slot since.".into(),
            Self::Evicted => "The text is unchanged, but the cache had no room to keep it.".into(),
            Self::NoBreakpoint => {
                "This provider stores and reads only at breakpoints, and this request or the last set none.".into()
            }
            Self::BelowMinimum { length, minimum } => format!(
                "The previous request had {} tokens to store, and fewer than {} are not stored.",
                Tokens::from(*length),
                Tokens::from(*minimum),
            ),
            Self::Expired { idle, lifetime } => format!(
                "The entry had not been used for {}, and it lives for {}.",
                counted(*idle, "second"),
                counted(*lifetime, "second"),
            ),
            Self::Unmarked { last_breakpoint } => format!(
                "Breakpoints cover only the first {} tokens of this request or the last. What follows \
                 is not cached, however stable it is.",
                Tokens::from(*last_breakpoint),
            ),
            Self::OutOfReach { lookback } => format!(
                "The entry exists, but a breakpoint looks at only {} and does not reach it.",
                counted(*lookback as u64, "block"),
            ),
            Self::Setting { name, old, new, keys } => format!(
                "`{name}` went from `{old}` to `{new}`. This provider makes it part of the key of {keys}."
            ),
        };
        f.write_str(&sentence)
    }
}

fn name_a_few(names: &[String]) -> String {
    match names {
        [only] => format!("`{only}`"),
        [first, second] => format!("`{first}` and `{second}`"),
        [first, rest @ ..] => format!("`{first}` and {} more", rest.len()),
        [] => String::new(),
    }
}
