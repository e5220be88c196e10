//! The selected step: its figures, what changed, and its tokens.

use lab_trace::{Excerpt, Provenance, Step, percent, ratio};
use leptos::prelude::*;

use super::editor::{Editor, MessageMenu};
use super::glyphs::Glyphs;
use super::log::request_figures;
use super::sections::visible_text;
use super::widgets::figure_item;
use crate::playground::Playground;

#[component]
pub fn TokenCard() -> impl IntoView {
    let playground = Playground::from_context();
    let step = Memo::new(move |_| playground.shown().map(|(step, detail)| (detail.step, step)));
    let title = move || {
        step.get().map(|(number, step)| {
            format!(
                "{} {number}, token by token",
                if step.logged.is_some() { "Request" } else { "Step" }
            )
        })
    };
    view! {
        <section class="card step">
            <div class="heading">
                <h2>{title}</h2>
                <MessageMenu />
            </div>
            {move || step.get().map(|(_, step)| step.logged.as_ref().map_or_else(|| step_figures(&step).into_any(), |it| request_figures(&step, it)))}
            <Editor />
            {move || Some(old_beside_new(step.get()?.1.miss?.change?.excerpt))}
            <Glyphs />
        </section>
    }
}

fn step_figures(step: &Step) -> impl IntoView + use<> {
    let usage = step.usage;
    let [hits, ratio] = [usage.hit_rate().map(percent), usage.input_per_output().map(ratio)]
        .map(Option::unwrap_or_default);
    let (wait, wait_is) = match &step.live {
        Some(live) => (live.first_token, Provenance::Reported),
        None => (usage.wait, Provenance::Estimated),
    };
    let is_scaled = step.live.is_some() && step.counts == Provenance::Estimated;
    let scaled = "The tokens below are our own template and vocabulary. The counts above are scaled to \
                  the totals that the server reported.";
    view! {
        <ul class="step-figures">
            {figure_item(format!("{hits} hits"), step.counts, format!("{} from cache", usage.cached))}
            {figure_item(usage.cost.to_string(), step.counts, format!("{} with no cache", usage.cost_without_cache))}
            {figure_item(wait.to_string(), wait_is, "to first token".into())}
            {figure_item(ratio, step.counts, format!("{} in, {} out", usage.prompt, usage.output))}
        </ul>
        {is_scaled.then(|| view! { <p class="help">{scaled}</p> })}
    }
}

fn old_beside_new(excerpt: Excerpt) -> impl IntoView {
    let Excerpt { lead, old, new, trail } = excerpt;
    let version = |name: &'static str, middle: AnyView| {
        view! { <div><dt>{name}</dt><dd>{visible_text(&lead)}{middle}{visible_text(&trail)}</dd></div> }
    };
    view! {
        <dl class="versions">
            {version("Last request", view! { <del>{visible_text(&old)}</del> }.into_any())}
            {version("This request", view! { <ins>{visible_text(&new)}</ins> }.into_any())}
        </dl>
    }
}
