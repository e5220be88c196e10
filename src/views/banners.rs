use leptos::prelude::*;

use super::widgets::Prose;
use crate::playground::Playground;

/// What stands between the user and a normal run.
#[component]
pub fn Banners() -> impl IntoView {
    let playground = Playground::from_context();
    let has_failed = playground.engine.has_failed;
    let problems = move || {
        let problems = playground.address.problems.get();
        let item = |problem: &_| view! { <li><Prose text=format!("{problem}.") /></li> };
        let items = problems.iter().take(10).map(item).collect_view();
        (!problems.is_empty()).then(|| {
            view! {
                <div class="banner" role="alert">
                    <strong>"Part of this link was left out."</strong>
                    <ul>{items}</ul>
                </div>
            }
        })
    };
    let stopped = move || {
        let reason = playground.trace.get()?.ending.reason()?;
        Some(view! {
            <p class="banner" role="alert">
                <strong>"The run was stopped. "</strong>
                <Prose text=reason />
            </p>
        })
    };
    view! {
        <EngineFailure />
        {problems}
        {stopped}
        <Show when=move || playground.trace.read().is_none() && !has_failed.get()>
            <p class="card loading" role="status">"Loading the tokenizer\u{2026}"</p>
        </Show>
    }
}

#[component]
pub fn EngineFailure() -> impl IntoView {
    let playground = Playground::from_context();
    view! {
        <Show when=move || playground.engine.has_failed.get()>
            <p class="banner" role="alert">
                <strong>"The engine did not load, or it keeps stopping. "</strong>
                "Your work is safe. "
                <button on:click=move |_| playground.refresh()>"Try again"</button>
            </p>
        </Show>
    }
}
