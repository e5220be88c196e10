//! A real model's probabilities for each token of its reply.

use lab_trace::{Author, Candidate, Odds, Provenance, or_unknown};
use leptos::prelude::*;

use super::sections::visible_text;
use super::widgets::{Tag, chance};
use crate::playground::Playground;

/// A token is marked where the mask removed more probability than this.
const NOTABLE: f32 = 0.1;

#[component]
pub fn TokenOdds() -> impl IntoView {
    let playground = Playground::from_context();
    let all = Memo::new(move |_| match &playground.detail.get()?.author {
        Author::Real(call) if !call.odds.is_empty() => Some(call.odds.clone()),
        _ => None,
    });
    move || all.get().map(card)
}

fn card(all: Vec<Odds>) -> impl IntoView {
    let most_masked =
        (0..all.len()).rev().max_by(|&a, &b| all[a].removed().total_cmp(&all[b].removed()));
    let chosen = RwSignal::new(most_masked.filter(|&it| all[it].removed() > NOTABLE).unwrap_or(0));
    let token = |(index, odds): (usize, &Odds)| {
        view! {
            <label class:steered=(odds.removed() > NOTABLE)>
                <input
                    type="radio"
                    name="place"
                    aria-label=format!("Token {}: {}", index + 1, odds.taken())
                    checked=index == chosen.get_untracked()
                    on:change=move |_| chosen.set(index)
                />
                {visible_text(odds.taken())}
            </label>
        }
    };
    let tokens = all.iter().enumerate().map(token).collect_view();
    let has_mask = all.iter().any(|odds| odds.removed() > NOTABLE);
    let rows = move || all[chosen.get()].candidates.iter().map(candidate).collect_view();
    view! {
        <section class="card odds">
            <h2>"The reply, and what else it might have been "<Tag provenance=Provenance::Reported /></h2>
            <fieldset>
                <legend class="help">
                    "Pick a token."
                    {has_mask.then_some(" Under the marked ones, the mask removed more than a tenth of the probability.")}
                </legend>
                <div class="drawn">{tokens}</div>
            </fieldset>
            <table class="choices">
                <thead><tr><th>"Likeliest tokens"</th><th class="before">"Before the mask"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </section>
    }
}

fn candidate(candidate: &Candidate) -> impl IntoView + use<> {
    let probability = candidate.probability.map(f64::from);
    view! {
        <tr class:taken=candidate.taken class:masked=candidate.masked>
            <th scope="row">
                <code>{visible_text(&candidate.text)}</code>
                {candidate.masked.then(|| view! { <small>"masked"</small> })}
            </th>
            <td class="before" style=format!("--share:{:.3}", probability.unwrap_or(0.0))>
                {or_unknown(probability.map(chance))}
            </td>
        </tr>
    }
}
