//! The world after the selected step.

use lab_trace::{Check, Ending, Provenance, counted};
use leptos::prelude::*;

use super::widgets::Tag;
use crate::playground::Playground;

#[component]
pub fn Checks() -> impl IntoView {
    let playground = Playground::from_context();
    let checks = move || {
        let detail = playground.detail.get()?;
        // A lesson asks how the run ended, whatever step it shows.
        let (trace, is_in_lesson) = (playground.trace.get()?, playground.workshop.is_in_lesson());
        let is_last =
            is_in_lesson || detail.step == playground.step_count() && trace.ending != Ending::Open;
        let item = |check: &Check| {
            let (class, verdict) = match check.passed {
                true => ("yes", "Passed: "),
                false if is_last => ("no", "Failed: "),
                false => ("open", "Not yet: "),
            };
            view! { <li class=class><span class="unseen">{verdict}</span>{check.label.clone()}</li> }
        };
        Some(
            if is_in_lesson { &trace.checks } else { &detail.checks }
                .iter()
                .map(item)
                .collect_view(),
        )
    };
    let is_live =
        Memo::new(move |_| playground.shown().is_some_and(|(step, _)| step.live.is_some()));
    let tag = move || {
        view! { <Tag provenance=if is_live.get() { Provenance::Exact } else { Provenance::Mock } /> }
    };
    view! {
        <section class="card">
            <h2>"The task\u{2019}s checks "{tag}</h2>
            <ul class="verdicts">{checks}</ul>
        </section>
    }
}

#[component]
pub fn Files() -> impl IntoView {
    let playground = Playground::from_context();
    let files =
        Memo::new(move |_| playground.detail.get().map(|it| it.files.clone()).unwrap_or_default());
    let paths = move || files.read().iter().map(|file| file.path.clone()).collect::<Vec<_>>();
    // Keyed by path, so that a file stays open while the steps go by.
    let file = move |path: String| {
        let key = path.clone();
        let text = Memo::new(move |_| {
            let files = files.read();
            files
                .iter()
                .find(|file| file.path == key)
                .map(|file| file.text.clone())
                .unwrap_or_default()
        });
        let lines = move || counted(text.read().lines().count() as u64, "line");
        view! {
            <details>
                <summary><code>{path}</code><span>{lines}</span></summary>
                <pre>{text}</pre>
            </details>
        }
    };
    view! {
        <section class="card files">
            <h2>"Workspace"</h2>
            <For each=paths key=String::clone children=file />
            <Show when=move || files.read().is_empty()><p class="help">"No files yet."</p></Show>
        </section>
    }
}
