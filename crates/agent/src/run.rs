use std::rc::Rc;

use lab_prompt::{Mask, Part, Transcript};
use lab_settings::Link;
use lab_trace::{Decision, Detail, File, Message, Query, Trace};

use crate::phases::Phase;
use crate::scenario::Scenario;
use crate::world::Files;
use crate::{fix, token_view};

/// A finished run: its figures, and what is needed to look into any step.
pub struct Run {
    pub trace: Trace,
    pub(crate) link: Link,
    pub(crate) scenario: &'static Scenario,
    /// One for each of the trace's steps.
    pub(crate) records: Vec<Record>,
}

pub struct Record {
    pub transcript: Rc<Transcript>,
    pub mask: Mask,
    pub phase: &'static Phase,
    pub decision: Decision,
    /// Before this step's edits.
    pub editable: Vec<Part>,
    /// After this step's call.
    pub files: Rc<Files>,
}

impl Run {
    pub fn transcripts(&self) -> impl Iterator<Item = &Transcript> {
        self.records.iter().map(|record| &*record.transcript)
    }

    /// A step past the end means the last. `None` if the run has no steps.
    pub fn detail(&self, query: &Query) -> Option<Detail> {
        let wanted = query.step.or_else(|| self.trace.worst_miss()).unwrap_or(u32::MAX);
        let number = wanted.min(self.records.len() as u32);
        let step = self.trace.step(number)?;
        let record = &self.records[number as usize - 1];
        let file =
            |(path, text): (&String, &Rc<str>)| File { path: path.clone(), text: text.to_string() };
        let edited = record.editable.iter().find(|part| Some(part.source) == query.editing);
        Some(Detail {
            step: number,
            sections: token_view::sections(&record.transcript, step, &query.unfolded),
            mask: record.describe_mask(),
            decision: record.decision.clone(),
            files: record.files.iter().map(file).collect(),
            checks: self.scenario.judge(&record.files),
            fix: step.miss.as_ref().and_then(|miss| fix::suggest(&self.link, number, miss)),
            editable: record.editable.iter().map(|part| part.source).collect(),
            message: edited
                .map(|it| Message { source: it.source, original: it.block.text().into() }),
        })
    }
}

impl Record {
    fn describe_mask(&self) -> String {
        match &self.mask {
            Mask::Auto => "No mask: any call, or text.".into(),
            Mask::Reply => "The user has just written, so the mask allows only text.".into(),
            Mask::Required => "The mask allows any defined tool, and no text.".into(),
            Mask::Specified(prefix) if *prefix == self.phase.prefix => format!(
                "In the \u{201c}{}\u{201d} phase the mask allows names that start with `{prefix}`.",
                self.phase.name
            ),
            Mask::Specified(prefix) => format!("The mask allows names that start with `{prefix}`."),
        }
    }
}
