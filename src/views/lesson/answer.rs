//! The ways to give an answer, and what is said of one.

use lab_lesson::{Bound, Goal, Remark, Task, Verdict};
use lab_trace::Glyph;
use leptos::prelude::*;

use crate::playground::Playground;
use crate::views::sections::visible_text;
use crate::views::widgets::{Prose, Tag};

/// Writes the learner's answer to `draft`. A goal's answer is the run itself.
pub fn input(playground: Playground, task: &Task, draft: RwSignal<String>) -> AnyView {
    let workshop = playground.workshop;
    let radio = move |answer: String, label: AnyView| {
        let value = answer.clone();
        view! {
            <label class="option">
                <input type="radio" name="answer" value=answer prop:checked=move || *draft.read() == value
                    on:change=move |event| draft.set(event_target_value(&event)) />
                {label}
            </label>
        }
    };
    let group = move |class: &'static str, legend: &'static str, radios: AnyView| {
        view! { <fieldset class=class disabled=move || workshop.is_revealed()><legend>{legend}</legend>{radios}</fieldset> }.into_any()
    };
    match *task {
        Task::Predict { .. } | Task::Cause { .. } => {
            let radios = task.options().into_iter().map(|(answer, label)| radio(answer, label.into_any()));
            let legend = if matches!(task, Task::Cause { .. }) { "The cause" } else { "Your guess" };
            group("options", legend, radios.collect_view().into_any())
        }
        Task::Token { shown, .. } => {
            let glyphs = Memo::new(move |_| {
                let detail = playground.detail.get();
                let glyphs = detail.iter().flat_map(|detail| detail.glyphs()).map(|(_, glyph)| glyph);
                glyphs.take_while(|glyph| glyph.position < shown).cloned().collect::<Vec<_>>()
            });
            let token = move |glyph: Glyph| {
                let name = format!("token {}", glyph.position);
                let label = view! { {visible_text(&glyph.text)}<span class="unseen">", "{name}</span> };
                radio(glyph.position.to_string(), label.into_any())
            };
            let radios = move || glyphs.get().into_iter().map(token).collect_view();
            let picker = move || group("picker block", "The start of the request", radios.into_any());
            view! { <Show when=move || !workshop.is_revealed()>{picker()}</Show> }.into_any()
        }
        Task::Estimate { ref figure, .. } => view! {
            <div class="field box">
                <label for="answer">{figure.measure.names().0}{figure.measure.is_money().then_some(", in dollars")}</label>
                <input id="answer" inputmode="decimal" autocomplete="off" prop:value=draft
                    on:input=move |event| draft.set(event_target_value(&event)) />
            </div>
        }
        .into_any(),
        Task::Goal(_) => ().into_any(),
    }
}

pub fn goals(goal: &Goal) -> AnyView {
    let bound = |bound: &Bound| format!("{}: {}", bound.measure.names().0, bound.text());
    let goals = goal.bounds.iter().map(bound).chain(goal.says.iter().map(|it| it.0.clone()));
    let runs = (goal.seeds > 1).then(
        || view! { <li class="help">{format!("Judged by the mean of {} runs.", goal.seeds)}</li> },
    );
    view! { <ul class="verdicts">{goals.map(|it| view! { <li class="open">{it}</li> }).collect_view()}{runs}</ul> }.into_any()
}

pub fn remarks(verdict: Verdict) -> AnyView {
    let remark = |Remark { passed, text, provenance }| {
        let (class, said) = match passed {
            Some(true) => ("yes", "Right: "),
            Some(false) => ("no", "Not yet: "),
            None => ("clue", ""),
        };
        let tag = provenance.map(|provenance| view! { " "<Tag provenance /> });
        view! { <li class=class><span class="unseen">{said}</span><Prose text />{tag}</li> }
    };
    view! { <ul class="verdicts">{verdict.0.into_iter().map(remark).collect_view()}</ul> }
        .into_any()
}
