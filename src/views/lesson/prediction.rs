//! Guess, then try. A wrong guess costs nothing.

use lab_lesson::{Page, Task, Verdict};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::answer::{input, remarks};
use super::task::{at_work, draft, hint_button, judge, show_telling_run, start_again};
use crate::playground::Playground;

pub fn prediction(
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
