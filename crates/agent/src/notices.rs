//! Says so where a link does less than it seems to.

use lab_mock::Mock;
use lab_prompt::{Block, Part};
use lab_settings::{CacheName, Edit, Link, MaskMode, ScenarioName, Variation};
use lab_trace::Source;

use crate::play::Question;

const LONGEST_QUOTE: usize = 120;

/// `editable` holds the texts as they stand before the edit.
pub fn about_edit(edit: &Edit, editable: &[Part]) -> Option<String> {
    let &Edit { step, source, ref splice } = edit;
    let Some(Part { block, .. }) = editable.iter().find(|part| part.source == source) else {
        return Some(format!("Step {step} does not carry {source}, so that edit was skipped."));
    };
    if splice.apply(block.text()).is_none() {
        return Some(format!(
            "The edit at step {step} was made for other text than {source} now holds, so it was skipped."
        ));
    }
    let first_sent = match source {
        Source::System | Source::Tool | Source::Logged(_) => 1,
        Source::User(step) | Source::Reminder(step) => step,
        Source::Reply(step) | Source::Result(step) => step + 1,
    };
    (first_sent == step).then(|| {
        format!(
            "No request before step {step} carried {source}, so editing it pays for nothing again."
        )
    })
}

/// Where the mock cannot follow the edits made at the question's step.
pub fn about_reading(link: &Link, question: &Question, mock: &Mock) -> Vec<String> {
    let unread = |&Edit { step, source, ref splice }: &Edit| {
        let block = &question.editable.iter().find(|part| part.source == source)?.block;
        let edited = Block::new(block.kind(), splice.apply(block.text())?);
        let (before, after) = (mock.understood(block), mock.understood(&edited));
        match before.iter().find(|phrase| !after.contains(phrase)) {
            _ if after.iter().any(|phrase| !before.contains(phrase)) => None,
            Some(phrase) => Some(format!(
                "From step {step} the mock no longer finds \u{201c}{:.LONGEST_QUOTE$}\u{201d} in {source}. \
                 It knows only fixed phrases, and cannot follow other wording.",
                phrase.trim()
            )),
            None => Some(format!(
                "The mock does not understand the edit to {source} at step {step}: it knows only fixed \
                 phrases. The tokens and the cache do follow the edit."
            )),
        }
    };
    link.edits().iter().filter(|edit| edit.step == question.step).filter_map(unread).collect()
}

pub fn about_link(link: &Link, last_step: u32) -> impl Iterator<Item = String> {
    let changes = link.changes().iter().map(|change| change.step);
    let steps = changes.chain(link.edits().iter().map(|edit| edit.step));
    let unreached = steps.filter(|&step| step > last_step).min();
    let unreached = unreached
        .map(|step| format!("The link changes step {step}, but the run made no such request."));

    let mut settings = (1..=last_step).map(|step| link.settings_at(step));
    let asks_for_a_group = settings.any(|it| {
        matches!(it.cache, CacheName::Anthropic | CacheName::DeepSeek)
            && it.mask == MaskMode::Specified
    });
    let group = asks_for_a_group.then(|| {
        "This provider can force any tool or one tool, but not a group. The mock is held to the \
         group here, which a real request could not do this way."
            .into()
    });
    let first = link.settings_at(1);
    let variation = (first.variation != Variation::On && first.scenario != ScenarioName::Resumes)
        .then(|| "Only the results of the resumes scenario have several templates, so variation changes nothing here.".into());
    unreached.into_iter().chain(group).chain(variation)
}
