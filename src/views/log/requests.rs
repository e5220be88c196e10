//! Each request's predicted cache read, beside the reported one.

use lab_trace::{Logged, Provenance, Step, Tokens, or_unknown, percent};
use leptos::prelude::*;

use crate::playground::Playground;
use crate::views::widgets::{Prose, figure_item};

/// The table holds the selected request's page of this many.
const ROWS: u32 = 100;

fn rate(read: Option<Tokens>, step: &Step) -> String {
    or_unknown(step.hit_rate(read).map(percent))
}

pub fn request_figures(step: &Step, logged: &Logged) -> AnyView {
    let hits = |read: Option<Tokens>, provenance| {
        figure_item(
            rate(read, step),
            provenance,
            read.map_or_else(|| "hit rate".into(), |read| format!("{read} from cache")),
        )
    };
    let counts =
        if logged.is_prompt_reported { Provenance::Reported } else { Provenance::Estimated };
    let place = logged
        .continues
        .map_or_else(|| "starts a conversation".into(), |it| format!("continues request {it}"));
    view! {
        <ul class="step-figures">
            {hits(logged.predicted, Provenance::Estimated)}
            {hits(logged.reported, Provenance::Reported)}
            {figure_item(format!("{} in", step.usage.prompt), counts, place)}
        </ul>
        {step.miss.as_ref().map(|miss| view! { <p><Prose text=&miss.explanation /></p> })}
    }
    .into_any()
}

#[component]
pub fn Requests() -> impl IntoView {
    let playground = Playground::from_context();
    let skipped = Memo::new(move |_| (playground.selected() - 1) / ROWS * ROWS);
    let row = move |(number, step): (u32, &Step)| {
        let logged = step.logged.as_ref()?;
        Some(view! {
            <tr class:selected=move || playground.selected() == number>
                <th scope="row"><button on:click=move |_| playground.select(number)>{number}</button></th>
                <td>{logged.model.clone()}</td>
                <td>{logged.continues}</td>
                <td>{logged.seconds.map(|it| format!("{it:.0} s"))}</td>
                <td>{step.usage.prompt.to_string()}</td>
                <td>{rate(logged.predicted, step)}</td>
                <td>{rate(logged.reported, step)}</td>
                <td class="bad">{step.cause().map(|it| it.label())}</td>
            </tr>
        })
    };
    let rows = move || {
        let trace = playground.trace.get()?;
        Some(
            trace
                .numbered_steps()
                .skip(skipped.get() as usize)
                .take(ROWS as usize)
                .map(row)
                .collect_view(),
        )
    };
    let turn = move |label: &'static str, first: Option<u32>| {
        let first = first.filter(|&first| first <= playground.step_count())?;
        Some(view! { <button on:click=move |_| playground.select(first)>{label}</button> })
    };
    let heads =
        ["Request", "Model", "Continues", "Time", "Prompt", "Predicted", "Reported", "Miss"];
    view! {
        <section class="card all-steps">
            <div class="heading">
                <h2>"Hit rate of every request"</h2>
                <div class="row">
                    {move || turn("Earlier", skipped.get().checked_sub(ROWS - 1))}
                    {move || turn("Later", Some(skipped.get() + ROWS + 1))}
                </div>
            </div>
            <div class="wide" tabindex=0 role="group" aria-label="Requests">
                <table class="counts">
                    <thead><tr>{heads.map(|head| view! { <th>{head}</th> })}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </section>
    }
}
