//! Answer, and have the engine check it.

use lab_lesson::{Page, Task};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use web_sys::ScrollLogicalPosition;

use super::answer::{goals, input, remarks};
use super::task::{
    at_work, button, draft, hint_button, judge, reveal, show_telling_run, start_again,
};
use crate::playground::Playground;
use crate::views::dom::bring_into_view;

pub fn exercise(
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
    let forget = move || {
        checked.set(None);
        draft.set(String::new());
    };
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
