//! Why the selected step missed, or else where to look or what to try.

use lab_settings::{Clock, Field, Link};
use lab_trace::{Fix, Miss, Step, Trace, Usd, counted};
use leptos::prelude::*;

use super::widgets::{Prose, Tag};
use crate::address::Entry;
use crate::playground::Playground;

#[component]
pub fn MissCard() -> impl IntoView {
    let playground = Playground::from_context();
    move || {
        let (trace, (step, detail)) = (playground.trace.get()?, playground.shown()?);
        Some(match (&step.miss, trace.worst_miss()) {
            (Some(miss), _) => missed(playground, &step, miss, detail.fix.clone()).into_any(),
            (None, Some(worst)) => missed_elsewhere(playground, &trace, worst).into_any(),
            (None, None) => never_missed(playground).into_any(),
        })
    }
}

fn missed(
    playground: Playground,
    step: &Step,
    miss: &Miss,
    fix: Option<Fix>,
) -> impl IntoView + use<> {
    let button = fix.map(|Fix { label, link }| {
        let apply = move |_| {
            let mut fixed = Link::parse(&link).0;
            fixed.theme = playground.address.link().theme;
            playground.editing.set(None);
            playground.address.go(fixed, Entry::New);
        };
        view! { <button class="primary" on:click=apply>{label}</button> }
    });
    let wasted = step.usage.wasted;
    let extra =
        if wasted > Usd(0.0) { format!(", {wasted} more than a hit. ") } else { ". ".into() };
    view! {
        <section class="card why missed">
            <h2>"Why the cache missed"</h2>
            <p><Prose text=&miss.explanation /></p>
            <p>
                <strong class="bad">{counted(step.usage.again.0, "token")}" paid for again"</strong>
                {extra}
                <Tag provenance=step.counts />
            </p>
            {button}
        </section>
    }
}

fn missed_elsewhere(playground: Playground, trace: &Trace, worst: u32) -> impl IntoView + use<> {
    let misses = counted(trace.misses() as u64, "other step");
    view! {
        <section class="card why">
            <h2>"This step lost nothing"</h2>
            <p>{format!("{misses} paid again for {} tokens.", trace.total().again)}</p>
            <button on:click=move |_| playground.select(worst)>{format!("Go to step {worst}")}</button>
        </section>
    }
}

fn never_missed(playground: Playground) -> impl IntoView {
    let add_clock = move |_| {
        let clock = Field::named("clock").expect("a setting");
        playground.set(clock, &Clock::Second.to_string(), Entry::New).expect("a valid value");
    };
    view! {
        <section class="card why">
            <h2>"Nothing was paid for twice"</h2>
            <p>"Each request starts with the one before it, so the server computes only what is new."</p>
            <p>"One changed token would spoil all that follows it. Try that:"</p>
            <button class="primary" on:click=add_clock>"Put a clock in the system prompt"</button>
        </section>
    }
}
