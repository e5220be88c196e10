use std::collections::BTreeMap;

use memchr::memmem::Finder;
use serde::Deserialize;

/// What stands in a pattern's holes, by name.
pub type Values = BTreeMap<String, String>;

/// In bytes. Bounds the work for each place where a pattern might start.
const LONGEST_VALUE: usize = 400;

/// Text with `{named}` holes, which can be both found and filled in. Other braces are plain text.
///
/// A hole matches within one line, as far as the text that follows it, or else to the line's end.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    opening: String,
    finder: Box<Finder<'static>>,
    /// Each hole's name, and the text after it.
    holes: Vec<(String, String)>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
        };
        let mut pieces = source.split('{');
        let mut opening = pieces.next().unwrap_or_default().to_owned();
        let mut holes: Vec<(String, String)> = vec![];
        for piece in pieces {
            match piece.split_once('}').filter(|(name, _)| is_name(name)) {
                Some((name, text)) => holes.push((name.into(), text.into())),
                None => {
                    let last = holes.last_mut().map(|(_, text)| text);
                    last.unwrap_or(&mut opening).extend(["{", piece]);
                }
            }
        }
        Self { finder: Box::new(Finder::new(&opening).into_owned()), opening, holes }
    }
}

impl Pattern {
    /// Each match, as its text and its values. The pattern must not open with a hole.
    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Values)> {
        let starts = self.finder.find_iter(text.as_bytes());
        starts.filter_map(|start| self.match_start(text.get(start..)?))
    }

    /// The values, if the pattern matches all of `text`.
    pub fn match_all_of(&self, text: &str) -> Option<Values> {
        self.match_start(text).filter(|(matched, _)| *matched == text).map(|(_, values)| values)
    }

    fn match_start<'a>(&self, text: &'a str) -> Option<(&'a str, Values)> {
        let mut rest = text.strip_prefix(&self.opening)?;
        let mut values = Values::new();
        for (name, after) in &self.holes {
            let near = &rest[..rest.floor_char_boundary(LONGEST_VALUE + after.len())];
            let line = near.find('\n').unwrap_or(near.len());
            let length = if after.is_empty() { line } else { near.find(after)? };
            if length == 0 || length > line {
                return None;
            }
            values.insert(name.clone(), rest[..length].into());
            rest = &rest[length + after.len()..];
        }
        Some((&text[..text.len() - rest.len()], values))
    }

    /// A hole for which `value` has nothing stays as it is written.
    pub fn fill_with<T: AsRef<str>>(&self, mut value: impl FnMut(&str) -> Option<T>) -> String {
        let mut text = self.opening.clone();
        for (name, after) in &self.holes {
            match value(name) {
                Some(value) => text += value.as_ref(),
                None => text.extend(["{", name, "}"]),
            }
            text += after;
        }
        text
    }

    pub fn fill(&self, values: &Values) -> String {
        self.fill_with(|name| values.get(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_found_fills_the_pattern_again() {
        let pattern = Pattern::from(r#"{"a": {n}} costs {price}"#.to_owned());
        let text = "x {\"a\": 茶} costs 4 €\n{\"a\": broken\n} costs 5";
        let found: Vec<_> = pattern.find_all(text).collect();
        let [(quote, values)] = found.as_slice() else { panic!("{found:?}") };
        assert_eq!((values["n"].as_str(), values["price"].as_str()), ("茶", "4 €"));
        assert_eq!(pattern.fill(values), *quote);
    }
}
