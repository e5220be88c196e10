//! The state machine that picks a group of tools, with the selected step's phase lit.

use lab_settings::{MaskMode, ScenarioName, Tools};
use lab_trace::{Phase, or_unknown};
use leptos::prelude::*;

use crate::playground::Playground;

/// In the drawing's own units.
const WIDTH: usize = 280;
const BOX: (usize, usize) = (196, 26);
const PITCH: usize = 42;

#[component]
pub fn StateMachine() -> impl IntoView {
    let playground = Playground::from_context();
    let settings = Memo::new(move |_| playground.address.link().settings_at(playground.selected()));
    let role = Memo::new(move |_| {
        let settings = settings.read();
        match (settings.tools, settings.mask) {
            (Tools::Dynamic, _) => Some("Only the lit phase\u{2019}s tools are defined."),
            (_, MaskMode::Specified) if settings.prefix.is_empty() => {
                Some("The mask allows the lit phase\u{2019}s tools.")
            }
            _ => (settings.scenario == ScenarioName::Sprawl)
                .then_some("Nothing uses it yet: mask by group, or load tools by phase."),
        }
    });
    let phases = Memo::new(move |_| {
        let mut phases = playground.trace.get().map(|it| it.phases.clone()).unwrap_or_default();
        let settings = settings.read();
        for (index, phase) in phases
            .iter_mut()
            .enumerate()
            .filter(|_| settings.tools == Tools::Fixed && settings.mask == MaskMode::Specified)
        {
            settings.phase_mask(index).inspect(|&mask| phase.prefix = mask.into());
        }
        phases
    });
    let current = Memo::new(move |_| playground.detail.get()?.phase.clone());
    move || {
        let role = role.get()?;
        Some(view! {
            <section class="card">
                <h2>"State machine"</h2>
                {move || drawing(&phases.read(), current)}
                <p class="help">{role}" It moves on what the calls return."</p>
            </section>
        })
    }
}

fn drawing(phases: &[Phase], current: Memo<Option<String>>) -> impl IntoView + use<> {
    let node = |(index, phase): (usize, &Phase)| {
        let name = phase.name.clone();
        let tools = match &*phase.prefix {
            "auto" => "no mask".into(),
            "" | "required" => "any tool".into(),
            prefix => format!("{prefix}\u{2026}"),
        };
        view! {
            <g class:lit=move || current.read().as_ref() == Some(&name) transform=format!("translate(1 {})", index * PITCH + 1)>
                <rect width=BOX.0 height=BOX.1 rx=7 />
                <text x=9 y=17>{phase.name.clone()}</text>
                <text x=BOX.0 - 9 y=17 class="group">{tools}</text>
            </g>
        }
    };
    let edges = phases
        .iter()
        .enumerate()
        .flat_map(|(from, phase)| phase.next.iter().map(move |it| (from, it)));
    let edge = |(from, (seen, to)): (usize, &(String, usize))| {
        view! { <path d=arrow(from, *to)><title>{format!("On \u{201c}{seen}\u{201d}")}</title></path> }
    };
    let summary = move || format!("The current phase is {}", or_unknown(current.get()));
    view! {
        <svg class="machine" role="img" aria-label=summary viewBox=format!("0 0 {WIDTH} {}", phases.len() * PITCH + BOX.1 + 2 - PITCH)>
            {edges.map(edge).collect_view()}
            {phases.iter().enumerate().map(node).collect_view()}
        </svg>
    }
}

/// Straight to a neighbour, and round the right side to any other.
fn arrow(from: usize, to: usize) -> String {
    let (top, gap) = (|index: usize| index * PITCH + 1, PITCH - BOX.1 - 2);
    match to.abs_diff(from) {
        1 if to > from => format!("M60 {}v{gap}m-4-5l4 5l4-5", top(from) + BOX.1),
        1 => format!("M90 {}v-{gap}m-4 5l4-5l4 5", top(from)),
        distance => {
            let (side, far) = (BOX.0 + 3, (BOX.0 + 22 * distance).min(WIDTH + 15));
            let (start, end) = (top(from) + BOX.1 * 2 / 3, top(to) + BOX.1 / 3);
            format!("M{} {start}C{far} {start} {far} {end} {side} {end}m5-4l-5 4l5 4", side - 2)
        }
    }
}
