use std::borrow::Cow;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::{Alternative, Control, Edit, Field, Link, Scope};

/// About what a browser accepts in an address.
const LONGEST_LINK: usize = 2_000_000;
const MOST_KEYS: usize = 5000;

/// A part of a link that could not be used. Each names its key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("`{key:.60}` is not a setting")]
    UnknownKey { key: String },
    #[error("`{key:.60}` cannot be \"{value:.60}\": expected {expected}")]
    BadValue { key: String, value: String, expected: String },
    #[error("`{key:.60}` needs a step from 1 and a setting, as in at.12.mask")]
    BadStep { key: String },
    #[error("`{key:.60}` cannot change during a run")]
    FixedForTheRun { key: String },
    #[error("`{key:.60}` should end in edit.system, edit.user.N, edit.reply.N or edit.result.N")]
    BadEditTarget { key: String },
    #[error("the link is too long: the limits are {LONGEST_LINK} bytes and {MOST_KEYS} keys")]
    TooLong,
}

impl Link {
    /// Reads a query string, or a whole address with one as its fragment. What can be used is;
    /// the rest is reported. Of two values for one key the later wins.
    pub fn parse(text: &str) -> (Self, Vec<Problem>) {
        Self::default().with(text)
    }

    /// This link, with what `text` says added as [`Link::parse`] would read it.
    pub fn with(&self, text: &str) -> (Self, Vec<Problem>) {
        let mut link = self.clone();
        if text.len() > LONGEST_LINK || text.matches('&').count() >= MOST_KEYS {
            return (link, vec![Problem::TooLong]);
        }
        let problems =
            pairs(text).filter_map(|(key, value)| link.read(&key, &value).err()).collect();
        (link, problems)
    }

    /// Whether `text` gives this key a value, be it the default.
    pub fn names(text: &str, key: &str) -> bool {
        pairs(text).any(|(named, _)| split_step(&named) == Some((1, key)))
    }

    fn read(&mut self, key: &str, value: &str) -> Result<(), Problem> {
        match key {
            "step" => {
                let step: NonZeroU32 = read_value(key, value.trim(), "a step number from 1")?;
                self.step = Some(step.get());
            }
            "kept" => self.kept = Some(read_value(key, value.trim(), "the number of a run")?),
            "scope" => {
                let scope: Scope = read_choice(key, value.trim(), Scope::ALTERNATIVES)?;
                self.from_step = scope == Scope::Step;
            }
            _ if self.frame.read(key, value.trim())? => {}
            _ => self.read_for_run(key, value)?,
        }
        Ok(())
    }

    fn read_for_run(&mut self, key: &str, value: &str) -> Result<(), Problem> {
        let (step, name) = split_step(key).ok_or_else(|| Problem::BadStep { key: key.into() })?;
        if let Some(target) = name.strip_prefix("edit.") {
            let source = Edit::parse_source(target)
                .ok_or_else(|| Problem::BadEditTarget { key: key.into() })?;
            let splice = read_value(key, value, "START,REMOVED,TEXT, as in 0,3,Hello")?;
            self.set_edit(step, source, Some(splice));
            return Ok(());
        }
        let field = Field::named(name).ok_or_else(|| Problem::UnknownKey { key: key.into() })?;
        self.insert(step, field, value)
    }
}

/// Each key in lower case, with its value.
fn pairs(text: &str) -> impl Iterator<Item = (String, Cow<'_, str>)> {
    // A value, such as an edit, can hold an address of its own.
    let is_address = |start: &str| start.split_once('=').is_none_or(|(key, _)| key.contains("://"));
    let query = text
        .split_once('#')
        .filter(|(start, _)| is_address(start))
        .map_or(text, |(_, fragment)| fragment);
    let query = query.trim().trim_start_matches(['\u{feff}', '?']);
    form_urlencoded::parse(query.as_bytes())
        .map(|(key, value)| (key.trim().to_ascii_lowercase(), value))
}

/// `at.12.mask` is `mask` from step 12; a plain key holds from step 1.
fn split_step(key: &str) -> Option<(u32, &str)> {
    let Some(rest) = key.strip_prefix("at.") else { return Some((1, key)) };
    let (step, name) = rest.split_once('.')?;
    Some((step.parse::<NonZeroU32>().ok()?.get(), name))
}

pub(crate) fn read_choice<T: FromStr>(
    key: &str,
    value: &str,
    all: &'static [Alternative],
) -> Result<T, Problem> {
    read_value(key, value, &Control::Choice(all).expected())
}

pub(crate) fn read_value<T: FromStr>(key: &str, value: &str, expected: &str) -> Result<T, Problem> {
    value.parse().map_err(|_| Problem::BadValue {
        key: key.into(),
        value: value.into(),
        expected: expected.into(),
    })
}
