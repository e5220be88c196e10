//! A page's task: answer, check, hints, and then the reason why.

use lab_lesson::{Attempt, Page, Task, Verdict};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};

use super::answer::{goals, input, remarks};
use super::text::prose;
use crate::playground::Playground;
use crate::views::widgets::{find, focus};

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

fn show_telling_run(playground: Playground, page: &Page) {
    if let Some(link) = page.telling_run() {
        playground.show(link);
    }
}

/// Where the text scrolls by itself, the run beside it must stay where it is.
fn bring_into_view(selector: &str, position: ScrollLogicalPosition) {
    let (top, options) = (window().scroll_y().unwrap_or(0.0), ScrollIntoViewOptions::new());
    options.set_block(position);
    find(selector).inspect(|it| it.scroll_into_view_with_scroll_into_view_options(&options));
    if find(".pane").is_some_and(|pane| is_sticky(&pane) == Some(true)) {
        window().scroll_to_with_x_and_y(0.0, top);
    }
}

fn is_sticky(element: &Element) -> Option<bool> {
    Some(
        window().get_computed_style(element).ok()??.get_property_value("position").ok()?
            == "sticky",
    )
}

fn judge(playground: Playground, page: StoredValue<Page>, answer: &str) -> Option<Verdict> {
    page.read_value().judge(answer, &|subject| playground.engine.survey(subject))
}

/// Kept as the attempt's answer.
fn draft(playground: Playground) -> RwSignal<String> {
    let workshop = playground.workshop;
    let draft = RwSignal::new(workshop.attempt.get_untracked().answer.unwrap_or_default());
    let keep = move |text: &String| {
        workshop.record(|it| it.answer = Some(text.clone()).filter(|it| !it.is_empty()));
    };
    Effect::watch(move || draft.get(), move |text, _, _| keep(text), false);
    draft
}

fn button(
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

fn hint_button(playground: Playground, page: StoredValue<Page>) -> AnyView {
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

fn start_again(
    playground: Playground,
    page: StoredValue<Page>,
    forget: impl Fn() + 'static,
) -> AnyView {
    let workshop = playground.workshop;
    let has_moved =
        move || playground.address.link().run_only() != page.read_value().link().run_only();
    button(
        "Start again",
        move || workshop.is_revealed() || has_moved(),
        move || {
            forget();
            playground.show(page.read_value().link());
            workshop.record(|attempt| *attempt = Attempt::default());
        },
    )
}

fn prediction(
    playground: Playground,
    page: StoredValue<Page>,
    task: &Task,
    controls: AnyView,
) -> AnyView {
    let (workshop, guess) = (playground.workshop, draft(playground));
    let tried = page.read_value().telling_run().unwrap_or_default().run_only();
    let is_tried = Memo::new(move |_| playground.address.link().run_only() == tried);
    Effect::new(move || {
        if is_tried.get() && !guess.read_untracked().is_empty() {
            workshop.record(|attempt| attempt.solved = true);
        }
    });
    let outcome = move || {
        let Some(Verdict(mut all)) = judge(playground, page, &guess.read()) else {
            return at_work();
        };
        let verdict = match (guess.read().is_empty(), all[0].passed.take()) {
            (true, _) => "",
            (_, Some(true)) => "You guessed right.",
            _ => "Not what you guessed.",
        };
        view! { <strong>{verdict}</strong>{remarks(Verdict(all))} }.into_any()
    };
    let try_it = move |event: SubmitEvent| {
        event.prevent_default();
        workshop.record(|attempt| attempt.solved = true);
        show_telling_run(playground, &page.read_value());
    };
    let is_unguessed = move || guess.read().is_empty() && !workshop.is_revealed();
    let changes = page.read_value().telling_changes().join("; ");
    view! {
        <form class="task-form" on:submit=try_it>
            {input(playground, task, guess)}
            <div class="row">
                <button class:primary=move || !is_tried.get() disabled=is_unguessed>"Try it"</button>
                {hint_button(playground, page)}
                {start_again(playground, page, move || guess.set(String::new()))}
                <small>{move || if is_unguessed() { "Guess first.".into() } else { changes.clone() }}</small>
            </div>
        </form>
        <div class="outcome" role="status" tabindex=-1><Show when=move || workshop.is_revealed()>{outcome}</Show></div>
        {controls}
    }
    .into_any()
}

fn exercise(
    playground: Playground,
    page: StoredValue<Page>,
    task: &Task,
    controls: AnyView,
) -> AnyView {
    let (workshop, draft) = (playground.workshop, draft(playground));
    let goal = if let Task::Goal(goal) = task { Some(goal.clone()) } else { None };
    let has_goal = goal.is_some();
    let place = workshop.place.get_untracked();
    Effect::new(move || {
        let link = playground.address.link();
        if has_goal && link.frame.is_whole && workshop.place.get() == place {
            draft.set(link.run_only().to_string());
        }
    });
    let checked = RwSignal::new(None::<String>);
    let solution = move || page.read_value().solution(&|subject| playground.engine.survey(subject));
    // Outer `None`: nothing to say. Inner `None`: the engine is at work.
    let verdict = Memo::new(move |_| {
        let answer = match (checked.get(), workshop.is_revealed()) {
            (Some(answer), _) => Some(answer),
            (None, true) => solution(),
            (None, false) => return None,
        };
        Some(answer.and_then(|answer| judge(playground, page, &answer)))
    });
    Effect::new(move || {
        let Some(verdict) = verdict.get().flatten().filter(|_| checked.read().is_some()) else {
            return;
        };
        if verdict.passed() && !untrack(|| workshop.is_revealed()) {
            workshop.record(|attempt| attempt.solved = true);
            if !has_goal {
                untrack(|| show_telling_run(playground, &page.read_value()));
            }
        }
        request_animation_frame(|| bring_into_view(".outcome", ScrollLogicalPosition::Nearest));
    });
    Effect::watch(
        move || workshop.attempt.read().shown,
        move |now, before, _| {
            if Some(now) != before {
                checked.set(None);
            }
        },
        false,
    );
    let outcome = move || match verdict.get() {
        None => goal.as_ref().map(goals).into_any(),
        Some(None) => at_work(),
        Some(Some(verdict)) => {
            let title = match (checked.get(), verdict.passed()) {
                (None, _) if workshop.attempt.read().solved => "You solved this.",
                (None, _) => "The solution.",
                (Some(answer), _) if answer != *draft.read() => "At your last check:",
                (_, true) => "Solved.",
                (_, false) => "Not yet.",
            };
            view! { <strong>{title}</strong>{remarks(verdict)} }.into_any()
        }
    };
    let check = move |event: SubmitEvent| {
        event.prevent_default();
        checked.set(Some(draft.get()));
    };
    let forget = move || (checked.set(None), draft.set(String::new())).0;
    let is_closed = move || !has_goal && workshop.is_revealed();
    view! {
        {controls}
        <form class="task-form" on:submit=check>
            {input(playground, task, draft)}
            <div class="outcome" role="status" tabindex=-1>{outcome}</div>
            <div class="row">
                <button class="primary" aria-disabled=move || is_closed().to_string() type=move || if is_closed() { "button" } else { "submit" }>"Check"</button>
                {hint_button(playground, page)}
                {button("Show solution", move || !workshop.is_revealed(), move || reveal(playground, &page.read_value()))}
                {start_again(playground, page, forget)}
            </div>
        </form>
    }
    .into_any()
}

fn at_work() -> AnyView {
    view! { <p class="help">"Running\u{2026}"</p> }.into_any()
}
