use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use lab_trace::Source;
use xxhash_rust::xxh32::xxh32;

/// A user's change to the text of one block, from `step` on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub step: u32,
    pub source: Source,
    pub splice: Splice,
}

impl Edit {
    /// Reads what follows `edit.` in a key.
    pub(crate) fn parse_source(name: &str) -> Option<Source> {
        if name == "system" {
            return Some(Source::System);
        }
        let (kind, step) = name.split_once('.')?;
        let step = step.parse().ok()?;
        match kind {
            "user" => Some(Source::User(step)),
            "reply" => Some(Source::Reply(step)),
            "result" => Some(Source::Result(step)),
            _ => None,
        }
    }

    pub(crate) fn key(&self) -> String {
        let name = match self.source {
            Source::System => "system".into(),
            Source::Tool | Source::Logged(_) => "tool".into(),
            Source::User(step) => format!("user.{step}"),
            Source::Reply(step) => format!("reply.{step}"),
            Source::Result(step) => format!("result.{step}"),
            Source::Reminder(step) => format!("reminder.{step}"),
        };
        format!("at.{}.edit.{name}", self.step)
    }
}

/// Replaces `removed` characters at character `start` with `inserted`. A link holds this and not
/// the whole new text, so that one changed word in a long page stays a short link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub start: usize,
    pub removed: usize,
    pub inserted: String,
    /// A hash of the old text as far as the splice reaches. Another seed or bulk can put other text
    /// in the same message, which the splice would garble.
    pub check: Option<u32>,
}

impl Splice {
    /// The shortest splice that turns `old` into `new`, if they differ.
    pub fn between(old: &str, new: &str) -> Option<Self> {
        let (was, now): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
        let start = was.iter().zip(&now).take_while(|(a, b)| a == b).count();
        let (was, now) = (&was[start..], &now[start..]);
        let kept = was.iter().rev().zip(now.iter().rev()).take_while(|(a, b)| a == b).count();
        let removed = was.len() - kept;
        (was != now).then(|| Self {
            start,
            removed,
            inserted: now[..now.len() - kept].iter().collect(),
            check: Some(check(old, start + removed)),
        })
    }

    /// `None` if the splice starts past the end of `text`, or was made for another.
    pub fn apply(&self, text: &str) -> Option<String> {
        let end = self.start.saturating_add(self.removed);
        let fits = self.start <= text.chars().count()
            && self.check.is_none_or(|it| it == check(text, end));
        let head = text.chars().take(self.start);
        fits.then(|| head.chain(self.inserted.chars()).chain(text.chars().skip(end)).collect())
    }
}

fn check(text: &str, characters: usize) -> u32 {
    xxh32(text.chars().take(characters).collect::<String>().as_bytes(), 0)
}

impl FromStr for Splice {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (start, rest) = text.split_once(',').ok_or(())?;
        let (span, inserted) = rest.split_once(',').ok_or(())?;
        let (removed, check) =
            span.split_once('_').map_or((span, None), |(n, check)| (n, Some(check)));
        let number = |text: &str| text.trim().parse().map_err(drop);
        Ok(Self {
            start: number(start)?,
            removed: number(removed)?,
            inserted: inserted.into(),
            check: check.map(|hex| u32::from_str_radix(hex, 16)).transpose().map_err(drop)?,
        })
    }
}

impl Display for Splice {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let check = self.check.map(|check| format!("_{check:x}")).unwrap_or_default();
        write!(f, "{},{}{check},{}", self.start, self.removed, self.inserted)
    }
}
