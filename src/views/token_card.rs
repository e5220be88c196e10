//! The selected step: its figures, what changed, and its tokens.

use lab_trace::{Excerpt, Provenance, Step, percent, ratio};
use leptos::prelude::*;

use super::editor::{Editor, MessageMenu};
use super::glyphs::{Glyphs, visible_text};
use super::widgets::Tag;
use crate::playground::Playground;

#[component]
pub fn TokenCard() -> impl IntoView {
    let playground = Playground::from_context();
    let step = Memo::new(move |_| playground.shown().map(|(step, detail)| (detail.step, step)));
    let title = move || step.get().map(|(number, _)| format!("Step {number}, token by token"));
    let notices = move || {
        let notices = playground.trace.get()?.notices.clone();
        Some(notices.into_iter().map(|text| view! { <p class="notice">{text}</p> }).collect_view())
    };
    view! {
        <section class="card step">
            <div class="heading">
                <h2>{title}</h2>
                <MessageMenu />
            </div>
            {move || step.get().map(|(_, step)| step_figures(&step))}
            <Editor />
            {move || Some(old_beside_new(step.get()?.1.miss?.change?.excerpt))}
            <Glyphs />
            {notices}
        </section>
    }
}

fn step_figures(step: &Step) -> impl IntoView + use<> {
    let usage = step.usage;
    let ratio = usage.input_per_output().map(|value| format!(" ({})", ratio(value)));
    let figure = |value: String, rest: String, provenance: Option<Provenance>| {
        let tag = provenance.map(|provenance| view! { " "<Tag provenance /> });
        view! { <li><strong>{value}</strong>" "{rest}{tag}</li> }
    };
    let in_and_out = format!("in, {} out{}", usage.output, ratio.unwrap_or_default());
    view! {
        <ul class="step-figures">
            {figure(usage.prompt.to_string(), in_and_out, None)}
            {usage.hit_rate().map(|rate| figure(percent(rate), format!("hits ({})", usage.cached), None))}
            {figure(usage.cost.to_string(), format!("({} uncached)", usage.cost_without_cache), Some(step.counts))}
            {figure(usage.wait.to_string(), "wait".into(), Some(Provenance::Estimated))}
        </ul>
    }
}

fn old_beside_new(excerpt: Excerpt) -> impl IntoView {
    let Excerpt { lead, old, new, trail } = excerpt;
    let (lead, trail) = (move || visible_text(&lead), move || visible_text(&trail));
    view! {
        <dl class="versions">
            <div><dt>"Last request"</dt><dd>{lead()}<del>{visible_text(&old)}</del>{trail()}</dd></div>
            <div><dt>"This request"</dt><dd>{lead()}<ins>{visible_text(&new)}</ins>{trail()}</dd></div>
        </dl>
    }
}
