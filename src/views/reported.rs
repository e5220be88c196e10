//! Our prediction beside the server's own figures.

use lab_trace::{Agreement, Enforcement, Live, Provenance, Step, or_unknown};
use leptos::prelude::*;

use super::widgets::Tag;
use crate::playground::Playground;

#[component]
pub fn SideBySide() -> impl IntoView {
    let playground = Playground::from_context();
    move || {
        let (step, _) = playground.shown()?;
        let (Live { reported, cost, .. }, usage) = (step.live.clone()?, step.usage);
        let row = |name: &'static str, predicted: String, reported: String| {
            view! { <tr><th scope="row">{name}</th><td>{predicted}</td><td>{reported}</td></tr> }
        };
        let is_exact = step.counts == Provenance::Exact;
        let has_writes = !step.breakpoints.is_empty();
        let is_billed = usage.cost.0 > 0.0;
        Some(view! {
            <section class="card side-by-side">
                <h2>"Predicted and reported"</h2>
                <table class="counts">
                    <thead>
                        <tr>
                            <td></td>
                            <th>"Ours "<Tag provenance=step.counts /></th>
                            <th>"Theirs "<Tag provenance=Provenance::Reported /></th>
                        </tr>
                    </thead>
                    <tbody>
                        {row("Cache read", usage.cached.to_string(), or_unknown(reported.cached))}
                        {has_writes.then(|| row("Written", usage.written.to_string(), or_unknown(reported.written)))}
                        {(is_exact || reported.prompt.is_none())
                            .then(|| row("Prompt", usage.prompt.to_string(), or_unknown(reported.prompt)))}
                        {is_billed.then(|| row("Cost", usage.cost.to_string(), or_unknown(cost)))}
                    </tbody>
                </table>
                <p>{verdict(step.agreement()?, is_exact)}</p>
            </section>
        })
    }
}

fn verdict(agreement: Agreement, is_exact: bool) -> &'static str {
    match agreement {
        Agreement::Equal => "The reads agree to the token.",
        Agreement::Close => "The reads agree within the error of our estimate.",
        Agreement::Unreported => "The server did not say what it read. That does not mean nothing.",
        Agreement::More => {
            "The server read more. It may still have held this start from an earlier run or attempt."
        }
        Agreement::Less if is_exact => {
            "The server read less, though the prefix was fine. Another request may have used its slot."
        }
        Agreement::Less => {
            "The server read less, though the prefix was fine. It may have missed by itself, or its \
             rules differ from those set."
        }
    }
}

/// What came of the mask, in a few words.
pub fn obedience(live: &Live) -> String {
    match live.enforcement {
        Enforcement::Unmasked => live.enforcement.label().into(),
        it => format!("{}, {}", it.label(), if live.obeyed { "obeyed" } else { "not obeyed" }),
    }
}

#[component]
pub fn AllSteps() -> impl IntoView {
    let playground = Playground::from_context();
    let row = move |(number, step, live): (u32, &Step, &Live)| {
        let agreement = step.agreement().unwrap_or(Agreement::Unreported);
        view! {
            <tr class:selected=move || playground.selected() == number>
                <th scope="row"><button on:click=move |_| playground.select(number)>{number}</button></th>
                <td><code>{step.action().to_owned()}</code></td>
                <td>{or_unknown(live.reported.prompt)}</td>
                <td>{step.usage.cached.to_string()}</td>
                <td>{or_unknown(live.reported.cached)}</td>
                <td class:bad=agreement == Agreement::Less>{agreement.label()}</td>
                <td>{or_unknown(live.reported.prefill)}</td>
                <td class:bad=!live.obeyed>{obedience(live)}</td>
            </tr>
        }
    };
    move || {
        let trace = playground.trace.get().filter(|trace| trace.is_live())?;
        let heads =
            ["Step", "Action", "Prompt", "Predicted", "Reported", "Match", "Prefill", "Mask"];
        Some(view! {
            <section class="card all-steps">
                <h2>"Cache reads of every real step"</h2>
                <div class="wide" tabindex=0 role="group" aria-label="Cache reads">
                    <table class="counts">
                        <thead><tr>{heads.map(|head| view! { <th>{head}</th> })}</tr></thead>
                        <tbody>{trace.live_steps().map(row).collect_view()}</tbody>
                    </table>
                </div>
                <p class="help">
                    "The prediction is "<Tag provenance=trace.counts() />". The other figures are "
                    <Tag provenance=Provenance::Reported />"."
                </p>
            </section>
        })
    }
}
