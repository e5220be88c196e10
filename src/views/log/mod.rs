//! The user's own log: its findings, beside the same staircase and tokens as any run.

mod findings;
mod intake;
mod requests;

use lab_settings::Panel;
use lab_trace::{Inspection, Provenance, Trace, counted, or_unknown, percent};
use leptos::prelude::*;
pub use requests::request_figures;

use super::banners::EngineFailure;
use super::panels::card;
use super::widgets::figure_card;
use crate::playground::Playground;

#[component]
pub fn LogScreen() -> impl IntoView {
    let playground = Playground::from_context();
    let log = playground.log;
    document().set_title("Your log \u{b7} Context Lab");
    let is_choosing = RwSignal::new(false);
    Effect::watch(move || log.source.track(), move |_, _, _| is_choosing.set(false), false);
    let has_results = Memo::new(move |_| {
        log.inspection.read().is_some() && log.reading.read().is_none() && !is_choosing.get()
    });
    let has_text = Memo::new(move |_| log.inspection.read().as_ref().is_some_and(|it| it.has_text));
    let totals = move || Some(totals(&*playground.trace.get()?, &*log.inspection.get()?));
    let problem =
        move || log.problem.get().map(|text| view! { <p class="banner" role="alert">{text}</p> });
    view! {
        <main class="log" class:sheet=move || !has_results.get() class:playing=playground.is_playing>
            <EngineFailure />
            {problem}
            <Show when=move || has_results.get() fallback=move || view! { <intake::Intake is_choosing /> }>
                <findings::Findings is_choosing />
                <div class="centre">
                    <section class="figures" aria-label="Totals">{totals}</section>
                    {card(Panel::Staircase)}
                    <Show when=move || has_text.get()>{card(Panel::Tokens)}</Show>
                    <requests::Requests />
                </div>
            </Show>
        </main>
    }
}

fn totals(trace: &Trace, inspection: &Inspection) -> AnyView {
    let (total, counts) = (trace.total(), trace.counts());
    let figure =
        |name, provenance, value, note| figure_card(name, provenance, value, ().into_any(), note);
    let reporting = trace.steps.iter().filter_map(|step| step.reported_read()).count();
    let reported = match reporting {
        0 => "not in this log".into(),
        all if all == trace.steps.len() => "by the provider".into(),
        some => format!("in the {some} requests that say"),
    };
    let all = counted(trace.steps.len() as u64, "request");
    let predicted =
        match trace.steps.iter().filter_map(|step| step.logged.as_ref()?.predicted).count() {
            some if some < trace.steps.len() => format!("hit rate in {some} of {all}"),
            _ => format!("hit rate in {all}"),
        };
    let cost = match (inspection.cost, inspection.cost_at_home) {
        (_, Some(at_home)) => format!("{at_home} as logged"),
        (Some(_), _) => format!("for {} tokens", total.prompt),
        (None, _) => "choose whose prices to use".into(),
    };
    let wasted = inspection
        .cost
        .map_or_else(|| "tokens".into(), |_| format!("tokens, {} more than hits", total.wasted));
    [
        figure(
            "Predicted",
            Provenance::Estimated,
            or_unknown(inspection.predicted_hit_rate.map(percent)),
            predicted,
        ),
        figure(
            "Hit rate",
            Provenance::Reported,
            or_unknown(inspection.reported_hit_rate.map(percent)),
            reported,
        ),
        figure("Paid for again", counts, total.again.to_string(), wasted),
        figure("Input cost", counts, or_unknown(inspection.cost), cost),
    ]
    .into_any()
}
