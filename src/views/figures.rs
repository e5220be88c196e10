//! The run's totals, each beside what it was before the last change.

use lab_trace::{Provenance, Seconds, Trace, Usd, counted, percent, ratio};
use leptos::prelude::*;

use super::widgets::Tag;
use crate::playground::Playground;

struct Figure {
    name: &'static str,
    /// `None` if it is as exact as the token counts.
    provenance: Option<Provenance>,
    value: fn(&Trace) -> Option<f64>,
    format: fn(f64, &Trace) -> String,
    note: fn(&Trace) -> String,
    /// `None` if neither direction is better.
    more_is_better: Option<bool>,
}

static FIGURES: [Figure; 5] = [
    Figure {
        name: "Hit rate",
        provenance: None,
        value: |trace| trace.total().hit_rate(),
        format: |rate, _| percent(rate),
        note: |trace| format!("{} tokens in", trace.total().prompt),
        more_is_better: Some(true),
    },
    Figure {
        name: "Cost",
        provenance: None,
        value: |trace| Some(trace.total().cost.0),
        format: |cost, _| Usd(cost).to_string(),
        note: |trace| format!("{} uncached", trace.total().cost_without_cache),
        more_is_better: Some(false),
    },
    Figure {
        name: "Wait",
        provenance: Some(Provenance::Estimated),
        value: |trace| Some(trace.total().wait.0),
        format: |wait, _| Seconds(wait).to_string(),
        note: |_| "for first tokens".into(),
        more_is_better: Some(false),
    },
    Figure {
        name: "In:out",
        provenance: None,
        value: |trace| trace.total().input_per_output(),
        format: |value, _| ratio(value),
        note: |trace| format!("over {}", counted(trace.steps.len() as u64, "step")),
        more_is_better: None,
    },
    Figure {
        name: "Checks",
        provenance: Some(Provenance::Mock),
        value: |trace| Some(trace.checks_passed() as f64),
        format: |passed, trace| format!("{passed} of {}", trace.checks.len()),
        note: |trace| counted(trace.failed_calls() as u64, "failed call"),
        more_is_better: Some(true),
    },
];

#[component]
pub fn Figures() -> impl IntoView {
    let playground = Playground::from_context();
    let cards = move || {
        let (trace, before) = (playground.trace.get()?, playground.before.get());
        Some(FIGURES.iter().map(|figure| figure.card(&trace, before.as_deref())).collect_view())
    };
    view! { <section class="figures" aria-label="Totals">{cards}</section> }
}

impl Figure {
    fn text(&self, trace: &Trace) -> String {
        (self.value)(trace).map_or_else(|| "unknown".into(), |value| (self.format)(value, trace))
    }

    fn card(&self, trace: &Trace, before: Option<&Trace>) -> impl IntoView + use<> {
        let change = before.filter(|it| !it.steps.is_empty()).map(|before| {
            let has_risen = (self.value)(trace) > (self.value)(before);
            let verdict =
                self.more_is_better.map(|more| if more == has_risen { "good" } else { "bad" });
            let (class, text) = match (self.text(before), has_risen) {
                (old, _) if old == self.text(trace) => (None, "no change".into()),
                (old, true) => (verdict, format!("\u{25b2} from {old}")),
                (old, false) => (verdict, format!("\u{25bc} from {old}")),
            };
            view! { <p class="change"><span class=class>{text}</span></p> }
        });
        view! {
            <div class="card figure">
                <h2>{self.name}" "<Tag provenance=self.provenance.unwrap_or(trace.counts()) /></h2>
                <strong>{self.text(trace)}</strong>
                {change}
                <p>{(self.note)(trace)}</p>
            </div>
        }
    }
}
