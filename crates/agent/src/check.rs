use lab_trace::Check;
use serde::Deserialize;

use crate::world::Files;

/// A statement about one file, which must exist.
#[derive(Debug, Deserialize)]
pub struct Condition {
    file: String,
    #[serde(default)]
    has: Vec<String>,
    #[serde(default)]
    lacks: Vec<String>,
    /// Those of these that it has, two at least, first occur in this order.
    #[serde(default)]
    order: Vec<String>,
    /// It has just so many.
    lines: Option<usize>,
}

impl Condition {
    pub fn holds(&self, files: &Files) -> bool {
        files.get(&self.file).is_some_and(|text| {
            let places: Vec<_> = self.order.iter().filter_map(|phrase| text.find(phrase)).collect();
            self.has.iter().all(|phrase| text.contains(phrase))
                && !self.lacks.iter().any(|phrase| text.contains(phrase))
                && (self.order.is_empty() || places.len() > 1 && places.is_sorted())
                && self.lines.is_none_or(|lines| text.lines().count() == lines)
        })
    }
}

/// A part of what it means to have done the task.
#[derive(Debug, Deserialize)]
pub struct NamedCheck {
    label: String,
    #[serde(flatten)]
    condition: Condition,
}

impl NamedCheck {
    pub fn judge(&self, files: &Files) -> Check {
        Check { label: self.label.clone(), passed: self.condition.holds(files) }
    }
}
