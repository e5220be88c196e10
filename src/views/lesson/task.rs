//! A page's task: its hints and its reason why, and what predictions and exercises share.

use lab_lesson::{Attempt, Page, Task, Verdict};
use leptos::prelude::*;
use web_sys::ScrollLogicalPosition;

use super::exercise::exercise;
use super::prediction::prediction;
use super::text::prose;
use crate::playground::Playground;
use crate::views::dom::{bring_into_view, focus};

pub fn task(playground: Playground, page: Page, language: String, controls: AnyView) -> AnyView {
    let workshop = playground.workshop;
    let (task, why) = (page.task.clone(), page.why.clone());
    let (page, language) = (StoredValue::new(page), StoredValue::new(language));
    let has_task = task.is_some();
    let why = move || {
        let why = why.as_ref().map(|why| prose(why, &language.read_value()));
        why.map(|why| view! { <section class="reason" tabindex=-1><h3>"Why"</h3>{why}</section> })
    };
    Effect::watch(
        move || workshop.is_revealed(),
        |&now, before, _| {
            if now && before == Some(&false) {
                request_animation_frame(|| {
                    bring_into_view(".outcome", ScrollLogicalPosition::Start);
                });
            }
        },
        false,
    );
    let body = match task {
        None => controls,
        Some(task @ Task::Predict { .. }) => prediction(playground, page, &task, controls),
        Some(task) => exercise(playground, page, &task, controls),
    };
    let given = Memo::new(move |_| workshop.attempt.read().hints);
    let hints = move || {
        let hint = |text| view! { <aside class="hint"><b>"Hint"</b>{prose(text, &language.read_value())}</aside> };
        page.read_value().hints.iter().take(given.get()).map(hint).collect_view()
    };
    view! {
        {body}
        <div class="hints" aria-live="polite" hidden=move || workshop.is_revealed()>{hints}</div>
        <Show when=move || !has_task || workshop.is_revealed()>{why()}</Show>
    }
    .into_any()
}

/// Gives the answer away, and shows its run.
pub fn reveal(playground: Playground, page: &Page) {
    playground.workshop.record(|attempt| attempt.shown = true);
    show_telling_run(playground, page);
}

pub fn show_telling_run(playground: Playground, page: &Page) {
    if let Some(link) = page.telling_run() {
        playground.show(link);
    }
}

pub fn judge(playground: Playground, page: StoredValue<Page>, answer: &str) -> Option<Verdict> {
    page.read_value().judge(answer, &|subject| playground.engine.survey(subject))
}

/// Kept as the attempt's answer.
pub fn draft(playground: Playground) -> RwSignal<String> {
    let workshop = playground.workshop;
    let draft = RwSignal::new(workshop.attempt.get_untracked().answer.unwrap_or_default());
    let keep = move |text: &String| {
        workshop.record(|it| it.answer = Some(text.clone()).filter(|it| !it.is_empty()));
    };
    Effect::watch(move || draft.get(), move |text, _, _| keep(text), false);
    draft
}

pub fn button(
    label: &'static str,
    is_offered: impl Fn() -> bool + Send + Sync + 'static,
    act: impl Fn() + 'static,
) -> AnyView {
    let click = move |_| {
        // This button may be about to go.
        focus(".outcome");
        act();
    };
    view! { <button type="button" hidden=move || !is_offered() on:click=click>{label}</button> }
        .into_any()
}

pub fn hint_button(playground: Playground, page: StoredValue<Page>) -> AnyView {
    let workshop = playground.workshop;
    let has_more = move || {
        !workshop.is_revealed() && workshop.attempt.read().hints < page.read_value().hints.len()
    };
    button("Hint", has_more, move || {
        workshop.record(|attempt| attempt.hints += 1);
        request_animation_frame(|| {
            bring_into_view(".hint:last-of-type", ScrollLogicalPosition::Nearest);
        });
    })
}

pub fn start_again(
    playground: Playground,
    page: StoredValue<Page>,
    forget: impl Fn() + Copy + 'static,
) -> AnyView {
    let workshop = playground.workshop;
    let has_moved =
        move || playground.address.link().run_only() != page.read_value().link().run_only();
    let restart = move || {
        forget();
        playground.show(page.read_value().link());
        workshop.record(|attempt| *attempt = Attempt::default());
    };
    // Once there is a mark to lose, the button says so.
    let is_solved = move || workshop.attempt.read().solved;
    let again = button(
        "Start again",
        move || !is_solved() && (workshop.is_revealed() || has_moved()),
        restart,
    );
    (again, button("Forget my answer", is_solved, restart)).into_any()
}

pub fn at_work() -> AnyView {
    view! { <p class="help">"Running\u{2026}"</p> }.into_any()
}
