//! Play, step and scrub.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;

use super::dom::{free_key, make_room_for_tokens};
use crate::playground::Playground;

/// Long enough for the sweep and the typing in tokens.css, and a moment to read.
const TIME_PER_STEP: Duration = Duration::from_millis(2600);

#[component]
pub fn Transport() -> impl IntoView {
    let playground = Playground::from_context();
    let is_playing = playground.is_playing;
    let is_at_end = move || playground.selected() >= playground.step_count();
    let go_to = move |step: u32| {
        is_playing.set(false);
        playground.select(step);
    };
    let step_by = move |offset: i32| go_to(playground.selected().saturating_add_signed(offset));
    let toggle = move |_| {
        if !is_playing.get() {
            playground.select(if is_at_end() { 1 } else { playground.selected() });
            make_room_for_tokens(".run");
        }
        is_playing.update(|is_playing| *is_playing = !*is_playing);
    };

    Effect::new(move || {
        let advance = move || match is_at_end() {
            true => is_playing.set(false),
            false => playground.select(playground.selected() + 1),
        };
        let timer = is_playing.get().then(|| set_interval_with_handle(advance, TIME_PER_STEP).ok());
        on_cleanup(move || timer.flatten().iter().for_each(IntervalHandle::clear));
    });
    let arrows = window_event_listener(ev::keydown, move |event| {
        match free_key(&event).unwrap_or_default().as_str() {
            _ if playground.workshop.is_presenting_lesson() => {}
            "PageUp" | "PageDown" if playground.workshop.is_presenting() => {
                event.prevent_default();
                step_by(if event.key() == "PageUp" { -1 } else { 1 });
            }
            "ArrowLeft" => step_by(-1),
            "ArrowRight" => step_by(1),
            _ => {}
        }
    });
    on_cleanup(move || arrows.remove());

    // The range's end must be set before its value, or the browser clamps the value to the old end.
    let scrubber = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        let (count, selected) = (playground.step_count(), playground.selected());
        if let Some(input) = scrubber.get() {
            input.set_max(&count.to_string());
            input.set_value(&selected.to_string());
        }
    });
    let stepper = move |name: &'static str, sign: &'static str, offset: i32| {
        view! { <button aria-label=name on:click=move |_| step_by(offset)>{sign}</button> }
    };
    let position = move || {
        format!(
            "{} {} of {}",
            if playground.log.inspection.read().is_some() { "Request" } else { "Step" },
            playground.selected(),
            playground.step_count()
        )
    };
    view! {
        <div class="transport">
            <button class="primary" on:click=toggle>
                {move || if is_playing.get() { "Pause" } else { "Play" }}
            </button>
            {stepper("Previous step", "\u{2039}", -1)}
            {stepper("Next step", "\u{203a}", 1)}
            <span>{position}</span>
            <input
                type="range"
                aria-label="Step"
                min=1
                node_ref=scrubber
                on:input=move |event| go_to(event_target_value(&event).parse().unwrap_or(1))
            />
        </div>
    }
}
