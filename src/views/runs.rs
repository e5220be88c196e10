//! Which run is shown, and the ways to another.

use lab_protocol::{Kept, Order};
use lab_trace::counted;
use leptos::html::Select;
use leptos::prelude::*;

use super::widgets::FileButton;
use crate::live::{Offer, Reach};
use crate::playground::Playground;

/// The files of content/recordings, each with the name that it holds.
const RECORDINGS: [(&str, &str); 6] = [
    ("stable.json", "Stable prefix"),
    ("clock.json", "Clock in the prompt"),
    ("auto.json", "Mask: auto"),
    ("required.json", "Mask: required"),
    ("specified.json", "Mask: specified"),
    ("probe.json", "Probe: error kept or erased"),
];

#[component]
pub fn RunBar() -> impl IntoView {
    let playground = Playground::from_context();
    let live = playground.live;
    let menu = NodeRef::<Select>::new();
    let recording_of = |run: &Kept| RECORDINGS.iter().find(|it| it.1 == run.name).map(|it| it.0);
    Effect::new(move || {
        // A recording that failed to load must not stay selected.
        live.runs.track();
        live.problem.track();
        let value = |run: Kept| recording_of(&run).map_or_else(|| run.id.to_string(), String::from);
        let value = live.shown.get().map(value).unwrap_or_default();
        request_animation_frame(move || {
            menu.get_untracked().iter().for_each(|it| it.set_value(&value));
        });
    });
    let choose = move |event| {
        let value = event_target_value(&event);
        let loaded = live.runs.get().into_values().find(|run| recording_of(run) == Some(&value));
        playground.editing.set(None);
        match loaded {
            None if value.ends_with(".json") => live.order(Order::OpenRecording(value)),
            _ => live.show(loaded.map(|run| run.id).or(value.parse().ok())),
        }
    };
    let own_runs = move || {
        let option = |Kept { id, name, steps, real_steps, .. }| {
            let real =
                (real_steps > 0).then(|| format!(", {}", counted(real_steps.into(), "real step")));
            view! { <option value=id data-steps=steps>{format!("{id}. {name}")}{real}</option> }
        };
        live.runs
            .get()
            .into_values()
            .filter(|run| recording_of(run).is_none())
            .map(option)
            .collect_view()
    };
    let recording = |(file, name)| view! { <option value=file>{name}</option> };
    let offer = move |_| {
        live.offer.set(Some(Offer { step: playground.selected(), reach: Reach::WholeRun }));
    };
    let open = Callback::new(move |file| match file {
        Ok((file_name, bytes)) => live.order(Order::Open { file_name, bytes }),
        Err(problem) => live.problem.set(Some(problem)),
    });
    view! {
        <nav aria-label="Runs">
            <select aria-label="Run" node_ref=menu on:change=choose>
                <option value="">"Mock model"</option>
                {own_runs}
                <optgroup label="Recordings of SmolLM2-360M">{RECORDINGS.map(recording)}</optgroup>
            </select>
            <button disabled=move || live.is_working() on:click=offer>"Real model\u{2026}"</button>
            <button title="Save this run as a file" on:click=move |_| live.save()>"Save"</button>
            <FileButton label="Open" on_read=open />
        </nav>
    }
}
