//! Why the selected step missed, or else where to look or what to try.

use lab_settings::{Access, Clock, Field, Link};
use lab_trace::{Ending, Fix, Miss, Step, Tokens, Trace, Usd, counted};
use leptos::prelude::*;

use super::dom::focus;
use super::widgets::{Notices, Prose, Tag};
use crate::address::Entry;
use crate::playground::Playground;

#[component]
pub fn MissCard() -> impl IntoView {
    let playground = Playground::from_context();
    let has_missed = move || playground.shown().is_some_and(|(step, _)| step.miss.is_some());
    let body = move || {
        let (trace, (step, detail)) = (playground.trace.get()?, playground.shown()?);
        Some(match (&step.miss, trace.worst_miss()) {
            (Some(miss), _) => missed(playground, &step, miss, detail.fix.clone()).into_any(),
            (None, Some(worst)) => missed_elsewhere(playground, &trace, worst).into_any(),
            (None, None) => never_missed(playground, &trace).into_any(),
        })
    };
    // An open editor shows them itself.
    let notices = move || {
        (playground.editing.read().is_none() && !playground.workshop.is_in_lesson()).then(Notices)
    };
    view! { <section class="card why" class:missed=has_missed tabindex=-1>{body}{notices}</section> }
}

/// A button that replaces the card's content, and itself with it.
fn action(label: String, act: impl Fn() + 'static) -> impl IntoView {
    let click = move |_| {
        focus(".why");
        act();
    };
    view! { <button class="primary" on:click=click>{label}</button> }
}

/// A lesson leaves the finding of such changes to the learner.
fn offer(playground: Playground, label: String, link: Link) -> Option<impl IntoView> {
    let is_offered = !playground.workshop.is_in_lesson() && playground.allows(&link);
    is_offered.then(|| {
        action(label, move || {
            let mut link = link.clone();
            link.step = playground.address.link().step;
            playground.show(link);
        })
    })
}

fn missed(
    playground: Playground,
    step: &Step,
    miss: &Miss,
    fix: Option<Fix>,
) -> impl IntoView + use<> {
    let button = fix.and_then(|Fix { label, link }| offer(playground, label, Link::parse(&link).0));
    let wasted = step.usage.wasted;
    let extra =
        if wasted > Usd(0.0) { format!(", {wasted} more than a hit. ") } else { ". ".into() };
    view! {
        <h2>"Why the cache missed"</h2>
        <p><Prose text=&miss.explanation /></p>
        <p>
            <strong class="bad">{counted(step.usage.again.0, "token")}" paid for again"</strong>
            {extra}
            <Tag provenance=step.counts />
        </p>
        {button}
    }
}

fn missed_elsewhere(playground: Playground, trace: &Trace, worst: u32) -> impl IntoView + use<> {
    let misses = counted(trace.misses() as u64, "other step");
    view! {
        <h2>"This step lost nothing"</h2>
        <p>{format!("{misses} paid again for {} tokens.", trace.total().again)}</p>
        {action(format!("Go to step {worst}"), move || playground.select(worst))}
    }
}

fn never_missed(playground: Playground, trace: &Trace) -> impl IntoView + use<> {
    let add_clock = move || {
        let clock = Field::named("clock").expect("a setting");
        playground.set(clock, &Clock::Second.to_string(), Entry::New).expect("a valid value");
    };
    let may_add =
        !playground.workshop.is_in_lesson() && playground.workshop.access("clock") == Access::Open;
    let suggestion = (may_add && trace.ending == Ending::Finished && !trace.is_live()).then(|| {
        view! {
            <p>"One changed token would spoil all that follows it. Try that:"</p>
            {action("Put a clock in the system prompt".into(), add_clock)}
        }
    });
    let computed = match trace.total().rounded {
        Tokens(0) => "only what is new.".into(),
        rounded => {
            format!("what is new, and {rounded} unchanged tokens that had not filled a block.")
        }
    };
    view! {
        <h2>"The cache never broke"</h2>
        <p>"Each request starts with the one before it, so the server computes "{computed}</p>
        {suggestion}
    }
}
