//! What a learner has done, and the JSON in which it is stored and exported.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Starts the name of a lesson that was opened from a file.
pub const OWN: &str = "file:";
const FORMAT: &str = "context-lab-progress";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// By the lesson's name, then the page's. What no lesson of today names is kept too.
    pub lessons: BTreeMap<String, BTreeMap<String, Attempt>>,
    /// The Markdown of each lesson that was opened from a file.
    pub files: BTreeMap<String, String>,
}

/// A page that was opened has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// The last one given.
    pub answer: Option<String>,
    /// An exercise was passed, or a prediction tried.
    pub solved: bool,
    /// The solution was asked for.
    pub shown: bool,
    pub hints: usize,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ProgressError {
    #[error("it is not a file of progress from Context Lab")]
    Foreign,
    #[error("it is from a newer release of Context Lab. Reload to update")]
    Newer,
    #[error("it is damaged: {0}")]
    Damaged(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct File<T> {
    format: String,
    version: u32,
    progress: T,
}

impl Progress {
    pub fn from_json(text: &str) -> Result<Self, ProgressError> {
        let damaged = |error: serde_json::Error| ProgressError::Damaged(error.to_string());
        let text = text.trim_start_matches('\u{feff}');
        if !text.contains(FORMAT) {
            return Err(ProgressError::Foreign);
        }
        let head: File<serde::de::IgnoredAny> = serde_json::from_str(text).map_err(damaged)?;
        match (&*head.format, head.version) {
            (FORMAT, VERSION) => {
                Ok(serde_json::from_str::<File<Self>>(text).map_err(damaged)?.progress)
            }
            (FORMAT, VERSION..) => Err(ProgressError::Newer),
            _ => Err(ProgressError::Foreign),
        }
    }

    pub fn to_json(&self) -> String {
        let file = File { format: FORMAT.into(), version: VERSION, progress: self };
        serde_json::to_string(&file).expect("plain data")
    }

    pub fn attempt(&self, lesson: &str, page: &str) -> Option<&Attempt> {
        self.lessons.get(lesson)?.get(page)
    }

    pub fn attempt_mut(&mut self, lesson: &str, page: &str) -> &mut Attempt {
        self.lessons.entry(lesson.into()).or_default().entry(page.into()).or_default()
    }

    /// Adds what `other` has. Nothing that was solved here becomes unsolved, and no lesson is replaced.
    pub fn merge(&mut self, mut other: Self) {
        let mut renamed = vec![];
        for (old_name, source) in other.files {
            let mut name = old_name.clone();
            while self.files.get(&name).is_some_and(|ours| *ours != source) {
                name += " (imported)";
            }
            let attempts = other.lessons.remove(&format!("{OWN}{old_name}"));
            renamed.extend(attempts.map(|attempts| (format!("{OWN}{name}"), attempts)));
            self.files.insert(name, source);
        }
        for (lesson, pages) in other.lessons.into_iter().chain(renamed) {
            for (page, theirs) in pages {
                let ours = self.attempt_mut(&lesson, &page);
                if ours.answer.is_none() || theirs.solved && !ours.solved {
                    ours.answer = theirs.answer;
                }
                ours.solved |= theirs.solved;
                ours.shown |= theirs.shown;
                ours.hints = ours.hints.max(theirs.hints);
            }
        }
    }
}
