//! Inside the mock model at the selected step.

use lab_trace::{Author, Choice, Glance};
use leptos::prelude::*;

use super::connect::AskHere;
use super::widgets::{MockCard, Prose, chance};
use crate::playground::Playground;

#[component]
pub fn NextAction() -> impl IntoView {
    let playground = Playground::from_context();
    let body = move || {
        let (step, detail) = playground.shown()?;
        let Author::Mock(decision) = &detail.author else { return None };
        let outcome = if step.failed { ". The call failed." } else { "." };
        Some(view! {
            <p><span class="help">"Aim: "</span>{decision.aim.clone()}{outcome}</p>
            <table class="choices">
                <caption class="help">"Probability before and after the mask"</caption>
                <thead>
                    <tr>
                        <th>"Action"</th>
                        <th class="before">"Before"</th>
                        <th class="after">"After"</th>
                    </tr>
                </thead>
                <tbody>{decision.choices.iter().map(choice).collect_view()}</tbody>
            </table>
            <p class="help"><Prose text=&detail.mask /></p>
        })
    };
    view! { <ForTheMock><MockCard title="Next action">{body}<AskHere /></MockCard></ForTheMock> }
}

/// Shows its children unless a real model answered the selected step.
#[component]
fn ForTheMock(children: ChildrenFn) -> impl IntoView {
    let playground = Playground::from_context();
    let is_mock = move || playground.shown().is_none_or(|(step, _)| step.live.is_none());
    view! { <Show when=is_mock>{children()}</Show> }
}

fn choice(choice: &Choice) -> impl IntoView + use<> {
    let bar = |class: &'static str, probability: Option<f64>| {
        let width = format!("--share:{:.3}", probability.unwrap_or(0.0));
        view! { <td class=class style=width>{probability.map_or_else(|| "masked".into(), chance)}</td> }
    };
    view! {
        <tr class:taken=choice.taken class:masked=choice.after_mask.is_none()>
            <th scope="row" title=choice.preview.clone()>
                <code>{choice.tool.clone().unwrap_or_else(|| "text reply".into())}</code>
                <small>{choice.preview.clone()}</small>
            </th>
            {bar("before", Some(choice.before_mask))}
            {bar("after", choice.after_mask)}
        </tr>
    }
}

#[component]
pub fn Noticed() -> impl IntoView {
    let playground = Playground::from_context();
    let body = move || {
        let detail = playground.detail.get()?;
        let Author::Mock(decision) = &detail.author else { return None };
        let count = format!(
            "Each is a random draw. In all it noticed {} of {} facts and calls.",
            decision.noticed, decision.items
        );
        let blocks = decision.glances.chunk_by(|a, b| a.source == b.source);
        Some(view! {
            {blocks.map(block_of_glances).collect_view()}
            <p class="help">{count}</p>
        })
    };
    view! { <ForTheMock><MockCard title="What it noticed">{body}</MockCard></ForTheMock> }
}

/// Items that stand in one block, and so share their distance and their chance.
fn block_of_glances(glances: &[Glance]) -> impl IntoView + use<> {
    let Glance { source, tokens_after, chance: odds, .. } = glances[0];
    let item = |glance: &Glance| {
        let (class, verdict) =
            if glance.noticed { ("yes", "Noticed: ") } else { ("no", "Missed: ") };
        view! {
            <li class=class title=glance.text.clone()>
                <span class="unseen">{verdict}</span>
                {glance.text.clone()}
            </li>
        }
    };
    view! {
        <div>
            <small title=format!("Last seen in {source}")>
                {format!("{tokens_after} tokens back \u{b7} {} chance to notice", chance(odds))}
            </small>
            <ul class="verdicts quotes">{glances.iter().map(item).collect_view()}</ul>
        </div>
    }
}
