use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use lab_trace::Source;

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
            Source::Tool => "tool".into(),
            Source::User(step) => format!("user.{step}"),
            Source::Reply(step) => format!("reply.{step}"),
            Source::Result(step) => format!("result.{step}"),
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
}

impl Splice {
    /// The shortest splice that turns `old` into `new`, if they differ.
    pub fn between(old: &str, new: &str) -> Option<Self> {
        let (old, new): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
        let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[start..], &new[start..]);
        let kept = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        (old != new).then(|| Self {
            start,
            removed: old.len() - kept,
            inserted: new[..new.len() - kept].iter().collect(),
        })
    }

    /// Positions past the end of `text` mean its end.
    pub fn apply(&self, text: &str) -> String {
        let head = text.chars().take(self.start);
        let tail = text.chars().skip(self.start.saturating_add(self.removed));
        head.chain(self.inserted.chars()).chain(tail).collect()
    }
}

impl FromStr for Splice {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut fields = text.splitn(3, ',');
        let mut number = || fields.next().and_then(|n| n.trim().parse().ok()).ok_or(());
        let (start, removed) = (number()?, number()?);
        Ok(Self { start, removed, inserted: fields.next().ok_or(())?.into() })
    }
}

impl Display for Splice {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{},{},{}", self.start, self.removed, self.inserted)
    }
}
