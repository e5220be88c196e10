//! The job at work, or how it ended, and the way on.

use lab_protocol::{Order, Task};
use lab_trace::{Author, Usd};
use leptos::prelude::*;

use super::dom::{focus, focus_in_view};
use super::widgets::Message;
use crate::live::{Offer, Reach};
use crate::playground::Playground;

#[component]
pub fn Progress() -> impl IntoView {
    let live = Playground::from_context().live;
    let problem =
        move || live.problem.get().map(|text| view! { <p class="banner" role="alert">{text}</p> });
    // On a phone, the button that began the job can be far below.
    let is_working = Memo::new(move |_| live.is_working());
    Effect::watch(
        move || is_working.get(),
        |_, _, _| request_animation_frame(|| focus_in_view(".progress")),
        false,
    );
    view! {
        {problem}
        <Show when=move || is_working.get() fallback=|| (Halted(), OnRecord())>
            <AtWork />
        </Show>
    }
}

#[component]
fn AtWork() -> impl IntoView {
    let live = Playground::from_context().live;
    let status = Memo::new(move |_| live.work.read().as_ref().map(|work| work.status.clone()));
    view! {
        <section class="card progress working" tabindex=-1>
            <p role="status">{status}</p>
            <button class="primary" on:click=move |_| live.order(Order::Stop)>"Stop"</button>
            <code><bdi>{move || live.work.read().as_ref().map(|work| work.reply_tail.clone())}</bdi></code>
        </section>
    }
}

#[component]
fn Halted() -> impl IntoView {
    let live = Playground::from_context().live;
    move || {
        let work = live.work.get()?;
        let (spent, Some(reason)) = work.end? else { return None };
        let kept = work.run.or(work.job.kept);
        let resume = move |_| {
            let run = work.run.and_then(|id| live.runs.read().get(&id).cloned());
            if live.shown.get().map(|run| run.id) != kept {
                live.show(kept);
            }
            live.offer.set(Some(match (work.job.task, run) {
                (Task::Probe(..), _) => Offer { step: work.job.step, reach: Reach::Probe },
                (Task::Steps(1), _) => Offer { step: work.job.step, reach: Reach::OneStep },
                (_, run) => Offer {
                    step: run.map_or(work.job.step, |it| it.steps + 1),
                    reach: Reach::Onward,
                },
            }));
        };
        Some(view! {
            <section class="banner progress" role="alert" tabindex=-1>
                <p>
                    <Message text=reason />
                    <small class="quoted">{cost(spent)}{kept.map(|_| "The run so far is kept.")}</small>
                </p>
                <button class="primary" on:click=resume>"Resume\u{2026}"</button>
                <button on:click=move |_| live.work.set(None)>"Dismiss"</button>
            </section>
        })
    }
}

/// Says what a run on record is, since the controls treat it differently.
#[component]
fn OnRecord() -> impl IntoView {
    let playground = Playground::from_context();
    let live = playground.live;
    move || {
        let (run, work) = (live.shown.get()?, live.work.get());
        let is_halted = work.as_ref().is_some_and(|it| matches!(it.end, Some((_, Some(_)))));
        let outcome = work.filter(|it| it.run == Some(run.id) && !is_halted).and_then(|work| {
            let is_capped = run.can_go_on && matches!(work.job.task, Task::Steps(2..));
            Some(format!(
                "{}{}",
                if is_capped { "It reached the step cap. " } else { "" },
                cost(work.end?.0)
            ))
        });
        let origin = playground.detail.get().map(|detail| match &detail.author {
            Author::Real(call) => format!("{}, {}. ", call.model, call.date),
            Author::Mock(_) => "The mock wrote this step. ".into(),
            Author::Logged => String::new(),
        });
        let step = run.steps + 1;
        let hint = match run.can_go_on && playground.address.link().from_step {
            true => format!("Settings and edits now apply from step {step}."),
            false => {
                "This run is fixed: changing a setting shows the mock\u{2019}s run instead.".into()
            }
        };
        let back = move |_| {
            focus("nav select");
            live.show(None);
        };
        let go_on = move |_| live.offer.set(Some(Offer { step, reach: Reach::Onward }));
        Some(view! {
            <section class="card progress" tabindex=-1>
                <p role="status"><strong>{origin}</strong>{outcome}{hint}</p>
                {(run.can_go_on && !is_halted).then(|| view! { <button class="primary" on:click=go_on>"Carry on\u{2026}"</button> })}
                <button on:click=back>"Back to the mock"</button>
            </section>
        })
    }
}

fn cost(spent: Usd) -> String {
    if spent > Usd(0.0) { format!("That cost at most {spent}. ") } else { String::new() }
}
