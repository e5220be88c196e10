//! A lesson's page: its text and task, beside the panels that it asks for.

mod answer;
mod exercise;
mod guide;
mod overview;
mod pager;
mod prediction;
mod task;
mod text;

pub use guide::Guide;
use lab_lesson::MESSAGES;
use lab_settings::{Access, EDITOR, Field, Splice};
use lab_trace::Source;
use leptos::prelude::*;
pub use overview::Overview;

use super::banners::Banners;
use super::controls::Knob;
use super::dom::{find, focus};
use super::panels::card;
use super::widgets::Prose;
use crate::address::Entry;
use crate::playground::Playground;
use crate::workshop::Place;

#[component]
pub fn Lesson() -> impl IntoView {
    let playground = Playground::from_context();
    let workshop = playground.workshop;
    let shown = Memo::new(move |_| (workshop.is_presenting(), workshop.place.get()));
    let content = move || match shown.get().1 {
        Some(place) => untrack(|| page(playground, place).into_any()),
        None => {
            let lesson = workshop.frame.get().lesson.and_then(|name| workshop.shelf.lesson(&name));
            not_loaded(lesson.and_then(Result::err)).into_any()
        }
    };
    view! { <main class="lesson" class:playing=playground.is_playing>{content}</main> }
}

/// A lesson that is on its way, or why it will not come.
fn not_loaded(problem: Option<String>) -> impl IntoView {
    let shelf = Playground::from_context().workshop.shelf;
    match problem {
        None => view! { <p class="card loading" role="status">"Loading\u{2026}"</p> }.into_any(),
        Some(problem) => view! {
            <p class="banner" role="alert">
                <Prose text=problem />" "<button on:click=move |_| shelf.try_again()>"Try again"</button>
            </p>
        }
        .into_any(),
    }
}

fn storage_problem() -> impl IntoView {
    let problem = Playground::from_context().workshop.store.problem;
    move || problem.get().map(|text| view! { <p class="banner" role="status">{text}</p> })
}

fn page(playground: Playground, place: Place) -> impl IntoView {
    let (workshop, page) = (playground.workshop, place.page().clone());
    document().set_title(&format!("{} \u{b7} {}", page.title, place.lesson.title));
    request_animation_frame(move || {
        // An embedded page that took the focus would take it from its host.
        if document().has_focus().unwrap_or(false) {
            focus(".reading h2");
        }
        window().scroll_to_with_x_and_y(0.0, 0.0);
        find(".reading").inspect(|text| text.set_scroll_top(0));
        workshop.record(|_| {});
    });
    let (panels, has_panels) = (page.panels.clone(), !page.panels.is_empty());
    let has_stage = Memo::new(move |_| has_panels && workshop.tokens_on_offer().is_none());
    let has_steps = Memo::new(move |_| {
        has_stage.get() && playground.step_count() > 0 && playground.log.inspection.read().is_none()
    });
    let settings = Memo::new(move |_| playground.settings());
    let control = |key: &String| match MESSAGES.into_iter().find(|it| it.0 == key) {
        Some((name, source, label)) => Some(message(playground, name, source, label).into_any()),
        None => Field::named(key).map(|field| view! { <Knob field settings /> }.into_any()),
    };
    let controls = page.controls.iter().chain(&page.locked).map(control).collect_view();
    let has_controls = !page.controls.is_empty() || !page.locked.is_empty();
    let controls =
        view! { <div class="knobs-here" hidden=!has_controls>{controls}</div> }.into_any();
    let language = place.lesson.language.clone();
    view! {
        <div class="card pane" class:alone=move || !has_stage.get()>
            <article class="reading" tabindex=0 aria-label="Lesson">
                <p class="kicker" lang=language.clone() dir="auto">{place.lesson.title.clone()}</p>
                <h2 tabindex=-1 lang=language.clone() dir="auto">{page.title.clone()}</h2>
                {text::prose(&page.text, &language)}
                {task::task(playground, page, language, controls)}
            </article>
            <pager::Pager place />
        </div>
        <div class="stage" class:idle=move || !has_stage.get()>
            {storage_problem()}
            <Banners />
            <Show when=move || has_steps.get()>{panels.iter().copied().map(card).collect_view()}</Show>
        </div>
    }
}

/// The system prompt or the task, to edit from step 1 on.
fn message(
    playground: Playground,
    name: &'static str,
    source: Source,
    label: &'static str,
) -> impl IntoView {
    let workshop = playground.workshop;
    let original = Memo::new(move |_| {
        let detail = playground.detail.get()?;
        Some(detail.opening.iter().find(|it| it.source == source)?.original.clone())
    });
    let text = move || {
        let original = original.get().unwrap_or_default();
        playground
            .address
            .link()
            .edit(1, source)
            .and_then(|it| it.apply(&original))
            .unwrap_or(original)
    };
    let edit = move |event| {
        let Some(original) = original.get() else { return };
        let splice = Splice::between(&original, &event_target_value(&event));
        playground.change(Entry::Gesture(name.into()), |link| link.set_edit(1, source, splice));
    };
    let is_locked =
        move || workshop.access(name).max(workshop.frame.read().access(EDITOR)) != Access::Open;
    view! {
        <div class="field message">
            <label for=name>{label}</label>
            <textarea id=name rows=4 spellcheck="false" readonly=is_locked prop:value=text on:input=edit />
        </div>
    }
}
