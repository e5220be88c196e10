//! The run's totals, each beside what it was before the last change.

use lab_trace::{Provenance, Seconds, Tokens, Trace, Usd, counted, or_unknown, percent, ratio};
use leptos::prelude::*;

use super::widgets::figure_card;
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
        note: |trace| format!("{} with no cache", trace.total().cost_without_cache),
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

/// For a run with a real model. They cover its steps alone.
static LIVE_FIGURES: [Figure; 5] = [
    Figure {
        name: "Predicted",
        provenance: None,
        value: |trace| trace.live_total().hit_rate(),
        format: |rate, _| percent(rate),
        note: |trace| {
            format!("hit rate in {}", counted(trace.live_steps().count() as u64, "real step"))
        },
        more_is_better: Some(true),
    },
    Figure {
        name: "Hit rate",
        provenance: Some(Provenance::Reported),
        value: |trace| {
            trace.reported_reads().map(|it| it.0).sum::<Tokens>().over(reported_prompts(trace))
        },
        format: |rate, _| percent(rate),
        note: |trace| match (trace.reported_reads().count(), trace.live_steps().count()) {
            (0, _) => "the server does not say".into(),
            (some, all) if some < all => format!("in the {some} of {all} that say"),
            _ => format!("{} tokens in", reported_prompts(trace)),
        },
        more_is_better: Some(true),
    },
    Figure {
        name: "Cost",
        provenance: Some(Provenance::Reported),
        value: |trace| trace.live_sum(|live| live.cost).map(|cost| cost.0),
        format: |cost, _| Usd(cost).to_string(),
        note: |trace| format!("{} predicted", trace.live_total().cost),
        more_is_better: Some(false),
    },
    Figure {
        name: "Wait",
        provenance: Some(Provenance::Reported),
        value: |trace| trace.live_sum(|live| Some(live.first_token.0)),
        format: |wait, _| Seconds(wait).to_string(),
        note: |_| "for first tokens".into(),
        more_is_better: Some(false),
    },
    Figure { provenance: Some(Provenance::Exact), ..FIGURES[4] },
];

fn reported_prompts(trace: &Trace) -> Tokens {
    trace.reported_reads().map(|(_, prompt)| prompt).sum()
}

#[component]
pub fn Figures() -> impl IntoView {
    let playground = Playground::from_context();
    let cards = move || {
        let (trace, before) = (playground.trace.get()?, playground.baseline());
        let figures = if trace.is_live() { &LIVE_FIGURES } else { &FIGURES };
        Some(figures.iter().map(|figure| figure.card(&trace, before.as_deref())).collect_view())
    };
    view! { <section class="figures" aria-label="Totals">{cards}</section> }
}

impl Figure {
    fn text(&self, trace: &Trace) -> String {
        or_unknown((self.value)(trace).map(|value| (self.format)(value, trace)))
    }

    fn card(&self, trace: &Trace, before: Option<&Trace>) -> impl IntoView + use<> {
        let is_known = |it: &Trace| !it.steps.is_empty() && (self.value)(it).is_some();
        let change = before.filter(|it| is_known(it) && is_known(trace)).map(|before| {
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
        let provenance = self.provenance.unwrap_or(trace.counts());
        figure_card(self.name, provenance, self.text(trace), change.into_any(), (self.note)(trace))
    }
}
