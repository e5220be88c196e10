//! The run's staircase, beside the pinned run's if there is one.

use lab_trace::{Content, TokenState, Tokens, Trace};
use leptos::prelude::*;

use super::compare::{Differences, PinButton};
use super::field::Segmented;
use super::plot::{PROMPT_STATES, Plot, Scale};
use super::widgets::state_class;
use crate::playground::Playground;

#[component]
pub fn Staircase() -> impl IntoView {
    let playground = Playground::from_context();
    let trace = playground.trace;
    let pinned = Signal::derive(move || playground.pinned.get().map(|(_, trace)| trace));
    let is_pinned = Memo::new(move |_| playground.pinned.read().is_some());
    let both = move || [trace.get(), pinned.get()];
    let scale = Memo::new(move |_| Scale::fitting(both().iter().flatten().map(|it| &**it)));
    let parting = Memo::new(move |_| pinned.get()?.parts_from(&*trace.get()?));
    let by_content = RwSignal::new(false);
    let keys = move || match by_content.get() {
        true => Content::ALL.map(|it| (it.name(), it.name())).into(),
        false => cache_keys(&both().iter().flatten().map(|it| &**it).collect::<Vec<_>>()),
    };
    let key = |(class, label): (&'static str, &'static str)| view! { <li><i class=class></i>{label}</li> };
    view! {
        <div class="heading">
            <h2>"Every request of the run"</h2>
            <Segmented
                name="colour"
                legend="Colour by"
                options=vec![
                    ("cache".into(), "What the cache did with each token."),
                    ("content".into(), "What fills the context."),
                ]
                chosen=Signal::derive(move || usize::from(by_content.get()))
                on_choose=Callback::new(move |index| by_content.set(index == 1))
            />
            <Show when=move || playground.workshop.is_in_playground()><PinButton /></Show>
        </div>
        <ul class="legend" class:contents=by_content>{move || keys().into_iter().map(key).collect_view()}</ul>
        <div class:two-plots=is_pinned>
            <Show when=move || is_pinned.get()>
                <div><h3>"Pinned"</h3><Plot trace=pinned scale by_content parting /></div>
            </Show>
            <div><h3 hidden=move || !is_pinned.get()>"Now"</h3><Plot trace scale by_content parting /></div>
        </div>
        <Differences parting />
    }
}

/// The class and the label of each mark that these runs have.
fn cache_keys(traces: &[&Trace]) -> Vec<(&'static str, &'static str)> {
    let any = |test: fn(&Trace) -> bool| traces.iter().any(|trace| test(trace));
    let has_rounding = any(|it| it.total().rounded > Tokens(0));
    let states = PROMPT_STATES.into_iter().filter(|&it| it != TokenState::Rounded || has_rounding);
    let marks = [
        (
            any(|it| it.steps.iter().any(|step| !step.breakpoints.is_empty())),
            ("breakpoint", "breakpoint"),
        ),
        (
            any(|it| it.steps.iter().any(|step| step.reported_read().is_some())),
            ("reported", "reported read"),
        ),
        (any(|it| it.failed_calls() > 0), ("failure", "failed call")),
    ];
    let marks = marks.into_iter().filter_map(|(is_there, key)| is_there.then_some(key));
    states.map(|state| (state_class(state), state.label())).chain(marks).collect()
}
